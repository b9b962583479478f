// The one dialog in which the server's questions are asked. Every page has it.
import "@fontsource-variable/inter/index.css";
import { AlertDialog, Button } from "@radix-ui/themes";
import { type MouseEvent, useEffect, useState } from "react";
import type { Schemas } from "../api";
import { Summary } from "./Summary";

interface Asked {
  question: Schemas["Question"];
  resolve: (answer?: string) => void;
}

let show: ((asked: Asked) => void) | undefined;

/** Resolves with the chosen answer's value, or with undefined on Cancel. */
export const ask = (question: Asked["question"]) =>
  new Promise<string | undefined>((resolve) => (show ? show({ question, resolve }) : resolve(undefined)));

/** The second click of a double click may land on whatever the first one brought under the pointer. */
export const isRepeatClick = (event: MouseEvent) => event.detail > 1;

export function QuestionDialog() {
  const [asked, setAsked] = useState<Asked>();
  useEffect(() => {
    show = setAsked;
    return () => {
      show = undefined;
    };
  }, []);
  useEffect(() => () => asked?.resolve(), [asked]); // a question that leaves the screen unanswered is cancelled
  if (!asked) return null;

  const { title, text, summary, answers } = asked.question;
  const answering = (value?: string) => (event: MouseEvent) => {
    if (isRepeatClick(event)) return;
    asked.resolve(value);
    setAsked(undefined);
  };
  return (
    <AlertDialog.Root open onOpenChange={() => setAsked(undefined)}>
      <AlertDialog.Content maxWidth={Object.keys(summary.figures).length ? "620px" : "480px"}>
        <AlertDialog.Title>{title}</AlertDialog.Title>
        <div className="stack tight">
          <AlertDialog.Description size="2">{text}</AlertDialog.Description>
          <Summary summary={summary} />
        </div>
        <div className="dialog-actions">
          <AlertDialog.Cancel onClick={(event) => isRepeatClick(event) && event.preventDefault()}>
            <Button variant="soft" color="gray">
              {answers.length ? "Cancel" : "Close"}
            </Button>
          </AlertDialog.Cancel>
          {answers.map(({ label, value, is_destructive }, index) => (
            <Button
              key={value}
              variant={index === answers.length - 1 ? "solid" : "soft"}
              color={is_destructive ? "red" : undefined}
              onClick={answering(value)}
            >
              {label}
            </Button>
          ))}
        </div>
      </AlertDialog.Content>
    </AlertDialog.Root>
  );
}
