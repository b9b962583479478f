import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { useLocation } from "react-router";
import { useAfterActions } from "./actions";

const TICK_MS = 3000;
const GIVE_UP_MS = 30_000;

interface Props {
  /** The address that the children were read for; empty if the server has no view. */
  shownUrl: string;
  answered: number;
  /** Between refreshes; 0 for none. */
  milliseconds: number;
  /** A change of it refreshes the view. */
  refreshKey: string;
  ignoresQuery?: boolean;
  /** Then a view for another query is not shown either. */
  isExact?: boolean;
  onLoad: (url: string, request: number) => void;
  children: ReactNode;
}

/** Asks the page's state for a view of this address, keeps it current, and shows no other address's view. */
export function Live({ shownUrl, answered, milliseconds, refreshKey, ignoresQuery, isExact, onLoad, children }: Props) {
  const { pathname, search } = useLocation();
  const url = ignoresQuery ? pathname : pathname + search;
  const asked = useRef(0);

  function load() {
    asked.current = Date.now();
    onLoad(url, asked.current);
  }

  const onChange = useEffectEvent((_reason: string) => load());
  useEffect(() => onChange(`${url} ${refreshKey}`), [url, refreshKey]);
  useAfterActions(load);

  const onTick = useEffectEvent(() => {
    const waited = Date.now() - asked.current;
    const timeout = shownUrl ? GIVE_UP_MS : TICK_MS;
    if (!document.hidden && (answered === asked.current ? milliseconds : waited > timeout)) load();
  });
  useEffect(() => {
    const timer = setInterval(onTick, milliseconds || TICK_MS);
    return () => clearInterval(timer);
  }, [milliseconds]);

  // While the server has no view, as after its restart, the children stay mounted and keep what was typed.
  if (shownUrl && (isExact ? shownUrl !== url : shownUrl.split("?")[0] !== pathname)) return null;
  return (
    <div className="live" hidden={!shownUrl}>
      {children}
    </div>
  );
}
