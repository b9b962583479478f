import { json } from "@codemirror/lang-json";
import { liquid } from "@codemirror/lang-liquid";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import CodeMirror, { EditorView, type Extension } from "@uiw/react-codemirror";
import { useCallback, useContext, useMemo, useRef } from "react";
import { ColorModeContext } from "$/utils/context";

const LANGUAGES = { json: json(), liquid: liquid(), text: [] };
const COLORS = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.propertyName, color: "var(--indigo-11)" },
    { tag: tags.string, color: "var(--gray-12)" },
    { tag: [tags.number, tags.bool, tags.null], color: "var(--teal-11)" },
    { tag: [tags.keyword, tags.tagName, tags.function(tags.variableName)], color: "var(--purple-11)" },
    { tag: tags.variableName, color: "var(--indigo-11)" },
    { tag: [tags.comment, tags.brace], color: "var(--gray-11)" },
  ]),
);
const THEMES = { light: EditorView.theme({}), dark: EditorView.theme({}, { dark: true }) };
const SETUP = {
  foldGutter: false,
  highlightActiveLine: false,
  highlightActiveLineGutter: false,
  closeBrackets: false,
  autocompletion: false,
};

interface Props {
  value: string;
  language: keyof typeof LANGUAGES;
  label: string;
  /** Without it the text is read-only. */
  onChange?: (text: string) => void;
  placeholder?: string;
  extensions?: Extension;
  onReady?: (view: EditorView) => void;
}

export function CodeEditor({ value, language, label, onChange, placeholder, extensions, onReady }: Props) {
  const { resolvedColorMode } = useContext(ColorModeContext);
  // A new `onChange` would reconfigure the editor, and so close its suggestions.
  const latest = useRef(onChange);
  latest.current = onChange;
  const onEdit = useCallback((text: string) => latest.current?.(text), []);
  const isEditable = Boolean(onChange);
  const all = useMemo(
    () => [
      LANGUAGES[language],
      COLORS,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      extensions ?? [],
    ],
    [language, label, extensions],
  );
  return (
    <CodeMirror
      className={`code ${onChange ? "editable" : ""} ${language}`}
      value={value}
      onChange={isEditable ? onEdit : undefined}
      onCreateEditor={onReady}
      readOnly={!onChange}
      placeholder={placeholder}
      theme={THEMES[resolvedColorMode as keyof typeof THEMES]}
      indentWithTab={false}
      basicSetup={SETUP}
      extensions={all}
    />
  );
}
