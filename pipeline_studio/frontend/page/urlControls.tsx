// Controls whose value lives in the page's address, so that it survives a reload, Back and a shared link.
import { Dialog, SegmentedControl, TextField } from "@radix-ui/themes";
import { Search } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Link, useNavigate, useSearchParams } from "react-router";
import { Sheet } from "../Sheet";

const PAUSE_MS = 150;

/** A parameter's values, and a function that replaces them. That also goes back to the first page of results. */
export function useParam(name: string) {
  const [query] = useSearchParams();
  const navigate = useNavigate();
  function set(...values: string[]) {
    const changed = new URLSearchParams(location.search);
    changed.delete(name);
    changed.delete("page");
    for (const value of values.filter(Boolean)) changed.append(name, value);
    navigate({ search: String(changed) }, { replace: true, preventScrollReset: true });
  }
  return [query.getAll(name), set] as const;
}

export function UrlSearchBox(props: { param: string; label: string; placeholder: string; isMain?: boolean }) {
  const [[value = ""], set] = useParam(props.param);
  const [typed, setTyped] = useState<string>(); // until the address has it
  const apply = useEffectEvent(set);
  useEffect(() => {
    if (typed === undefined) return;
    if (typed === value) return setTyped(undefined);
    const timer = setTimeout(() => apply(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, value]);
  return (
    <TextField.Root
      className="search-box"
      size={props.isMain ? "3" : "2"}
      aria-label={props.label}
      placeholder={props.placeholder}
      value={typed ?? value}
      onChange={(event) => setTyped(event.target.value)}
    >
      <TextField.Slot>
        <Search size={15} />
      </TextField.Slot>
    </TextField.Root>
  );
}

/** `options` has the labels by value. The empty value is the default. */
export function UrlChoice(props: { param: string; label: string; options: Record<string, string>; asTabs?: boolean }) {
  const [[value = ""], set] = useParam(props.param);
  const options = Object.entries(props.options);
  if (!props.asTabs) {
    return (
      <select aria-label={props.label} value={value} onChange={(event) => set(event.target.value)}>
        {options.map(([each, label]) => (
          <option key={each} value={each}>
            {label}
          </option>
        ))}
      </select>
    );
  }
  return (
    <SegmentedControl.Root aria-label={props.label} value={`=${value}`} onValueChange={(tab) => set(tab.slice(1))}>
      {options.map(([each, label]) => (
        <SegmentedControl.Item key={each} value={`=${each}`}>
          {label}
        </SegmentedControl.Item>
      ))}
    </SegmentedControl.Root>
  );
}

export function UrlCheckbox({ param, value }: { param: string; value: string }) {
  const [values, set] = useParam(param);
  const [clicked, setClicked] = useState<boolean>(); // until the address has it
  const isOn = values.includes(value);
  if (clicked === isOn) setClicked(undefined);
  function onChange(checked: boolean) {
    const others = new URLSearchParams(location.search).getAll(param).filter((each) => each !== value);
    setClicked(checked);
    set(...others, checked ? value : "");
  }
  return <input type="checkbox" checked={clicked ?? isOn} onChange={(event) => onChange(event.target.checked)} />;
}

/** To this page with another query. The page does not scroll. */
export function UrlLink({ href, children }: { href: string; children: ReactNode }) {
  return (
    <Link to={href} replace preventScrollReset className="text-button small">
      {children}
    </Link>
  );
}

/** Open while the address has the parameter. */
export function UrlDialog(props: { param: string; heading: string; description: string; children: ReactNode }) {
  const [values, set] = useParam(props.param);
  return (
    <Dialog.Root open={values.length > 0} onOpenChange={() => set()}>
      <Dialog.Content maxWidth="760px">
        <Sheet title={props.heading} description={props.description} close="Close">
          {props.children}
        </Sheet>
      </Dialog.Content>
    </Dialog.Root>
  );
}
