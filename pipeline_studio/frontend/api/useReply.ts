import { useEffect, useEffectEvent, useState } from "react";
import type { ApiError } from ".";

const RETRY_MS = 2000;

/**
 * The latest reply to a request that changes nothing. It is sent `pauseMs` after `key` changes, and again while the
 * server is away. A null key sends nothing.
 */
export function useReply<T>(key: string | null, send: (signal: AbortSignal) => Promise<T>, pauseMs = 0) {
  const [state, setState] = useState<{ reply?: T; error?: ApiError; key?: string }>({});
  const sendLatest = useEffectEvent(send);

  useEffect(() => {
    if (key === null) return;
    const outdated = new AbortController();
    const attempt = () =>
      sendLatest(outdated.signal).then(
        (reply) => outdated.signal.aborted || setState({ reply, key }),
        (error: ApiError) => {
          if (outdated.signal.aborted) return;
          setState((before) => ({ ...before, error }));
          if (error.isPassing) timer = setTimeout(attempt, RETRY_MS);
        },
      );
    let timer = setTimeout(attempt, pauseMs);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [key, pauseMs]);

  return {
    reply: state.reply,
    error: state.error,
    isCurrent: state.key === key,
    setReply: (reply: T) => setState({ reply, key: key ?? undefined }),
  };
}
