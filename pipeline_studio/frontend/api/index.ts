// Calls to /api/v1, typed by the generated schema. Integers keep every digit on the way in and out.
import { isInteger, parse, stringify } from "lossless-json";
import env from "$/env.json";
import { getBackendURL } from "$/utils/state";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export class ApiError extends Error {
  /** The status is 0 when the server could not be reached. */
  constructor(
    message: string,
    readonly status: number,
    readonly question?: Schemas["Question"],
  ) {
    super(message);
  }

  /** Whether the same request may work later. It may also have been carried out already. */
  get isPassing() {
    return this.status === 0 || this.status === 401 || this.status >= 500;
  }
}

const readNumber = (text: string) =>
  isInteger(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);

export const fromJson = <T = unknown>(text: string) => parse(text, null, readNumber) as T;
export const toJson = (value: unknown, indent?: number): string => stringify(value, null, indent) ?? "";
export const serverUrl = (path: string): string => new URL(path, getBackendURL(env.PING)).href;

export interface CallOptions {
  signal?: AbortSignal;
  keepalive?: boolean;
  /** To the server's questions, by topic. */
  answers?: Record<string, string>;
}

export interface Call extends CallOptions {
  /** Those that the route names go into it; the others make the query. */
  params?: object;
  body?: unknown;
}

let hadSession = false;

/** For a route that is only known as the page runs. Prefer `api`. */
export async function call(method: string, route: string, { params, body, answers, ...options }: Call = {}) {
  const values = new Map(Object.entries(params ?? {}).filter(([, value]) => value !== undefined));
  const path = route.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values.get(name);
    values.delete(name);
    return encodeURIComponent(value);
  });
  const query = values.size ? `?${new URLSearchParams([...values])}` : "";
  const isFile = body instanceof File;
  const headers = {
    "X-Answers": String(new URLSearchParams({ from: "dashboard", ...answers })),
    "Content-Type": isFile ? "application/octet-stream" : "application/json",
  };
  let response: Response, text: string;
  try {
    const content = isFile ? body : toJson(body) || undefined;
    const request = { method: method.toUpperCase(), credentials: "include" as const, headers, body: content };
    response = await fetch(serverUrl(`/api/v1${path}${query}`), { ...request, ...options });
    text = await response.text();
  } catch {
    throw new ApiError("The server cannot be reached", 0);
  }
  hadSession ||= response.ok;
  if (response.ok) return text ? fromJson(text) : null;
  // Under `reflex run`, pages load without passing the gate. Later on, leaving could lose what was typed.
  if (response.status === 401 && !hadSession) {
    location.assign(serverUrl(`/login?next=${encodeURIComponent(location.pathname + location.search)}`));
  }
  const isExplained = response.headers.get("Content-Type") === "application/json";
  const reply = isExplained ? fromJson<Partial<Schemas["Error"]>>(text) : {};
  const message = reply.error || `The server failed (${response.status})`;
  throw new ApiError(message, response.status, reply.question ?? undefined);
}

type Method = "get" | "post" | "put" | "delete";
type Route<M extends Method> = { [P in keyof paths]: paths[P] extends Record<M, object> ? P : never }[keyof paths];
type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : null;
type OrNone<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
type Params<Op> = Op extends { parameters: { path?: infer P; query?: infer Q } } ? OrNone<P> & OrNone<Q> : never;
type Sent<Op> = Op extends { requestBody?: infer B } ? Json<NonNullable<B>> | File : never;
type Reply<Op> = Op extends { responses: infer R } ? Json<R[keyof R & (200 | 201 | 202 | 204)]> : never;

export const api = call as <M extends Method, P extends Route<M>>(
  method: M,
  route: P,
  options?: CallOptions & { params?: Params<paths[P][M]> & object; body?: Sent<paths[P][M]> },
) => Promise<Reply<paths[P][M]>>;
