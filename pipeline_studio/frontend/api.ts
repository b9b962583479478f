// Calls to web/api. Integers keep every digit on the way in and out.
import { isInteger, parse, stringify } from "lossless-json";
import env from "$/env.json";
import { getBackendURL } from "$/utils/state";

export class ApiError extends Error {
  /** The status is 0 when the server could not be reached. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

const readNumber = (text: string) =>
  isInteger(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);

export const fromJson = (text: string): any => parse(text, null, readNumber);
export const toJson = (value: unknown, indent?: number): string => stringify(value, null, indent) ?? "";
export const apiUrl = (path: string): string => new URL(path, getBackendURL(env.PING)).href;
const loginUrl = (): string => apiUrl(`/login?next=${encodeURIComponent(location.pathname + location.search)}`);

let wasAdmitted = false;

export async function call<T>(method: string, path: string, body?: unknown, options: RequestInit = {}): Promise<T> {
  const content =
    body instanceof File
      ? { body }
      : { body: toJson(body) || undefined, headers: { "Content-Type": "application/json" } };
  let response: Response, text: string;
  try {
    response = await fetch(apiUrl(`/api${path}`), { method, credentials: "include", ...content, ...options });
    text = await response.text();
  } catch {
    throw new ApiError("The server cannot be reached", 0);
  }
  wasAdmitted ||= response.ok;
  if (response.ok) return fromJson(text);
  // Under `reflex run`, pages load without passing the gate. Later on, leaving could lose what was typed.
  if (response.status === 401 && !wasAdmitted) location.assign(loginUrl());
  const isExplained = response.headers.get("Content-Type") === "application/json";
  throw new ApiError(
    (isExplained && fromJson(text).error) || `The server failed (${response.status})`,
    response.status,
  );
}
