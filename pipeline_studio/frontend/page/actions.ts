// Every change that a page makes goes through here: once at a time, over HTTP, and after the server's questions.
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { toast } from "sonner";
import type { ApiError, CallOptions } from "../api";
import { ask } from "./QuestionDialog";

const CHANGED = "pipeline-studio-changed";
const SLOW_MS = 1500;

export type Send<T> = (options: CallOptions) => Promise<T>;

/** Calls `listener` after each action of this tab. */
export function useAfterActions(listener: () => void) {
  const notify = useEffectEvent(listener);
  useEffect(() => {
    const onChange = () => notify();
    addEventListener(CHANGED, onChange);
    return () => removeEventListener(CHANGED, onChange);
  }, []);
}

/** Resolves with undefined if the user cancels. Only work that says what it is `working` on can be cancelled. */
async function perform<T>(send: Send<T>, working?: string): Promise<T | undefined> {
  const answers: Record<string, string> = {};
  const page = location.pathname;
  for (;;) {
    const cancelled = new AbortController();
    const id = `working-${Math.random()}`;
    const cancel = working ? { label: "Cancel", onClick: () => cancelled.abort() } : undefined;
    const timer = setTimeout(() => toast.loading(`${working || "Working"}…`, { id, action: cancel }), SLOW_MS);
    const outcome = await send({ answers, signal: cancelled.signal }).then(
      (reply) => ({ reply }),
      (error: ApiError) => error,
    );
    clearTimeout(timer);
    toast.dismiss(id);
    if ("reply" in outcome) return outcome.reply;
    if (cancelled.signal.aborted) return;
    if (!outcome.question) throw outcome;
    const answer = location.pathname === page ? await ask(outcome.question) : undefined;
    if (answer === undefined) return;
    answers[outcome.question.topic] = answer;
  }
}

export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const isRunning = useRef(false); // state would be a render too late for a double click

  async function run<T>(send: Send<T>, working?: string): Promise<T | undefined> {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    try {
      return await perform(send, working);
    } finally {
      isRunning.current = false;
      setBusy(false);
      dispatchEvent(new Event(CHANGED));
    }
  }

  return { isBusy, run };
}

export const showError = (error: Error) => void toast.error(`${error.message}.`, { duration: 10_000 });
