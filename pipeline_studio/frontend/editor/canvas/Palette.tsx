import { Keyboard, Maximize, Network, Redo2, Undo2 } from "lucide-react";
import { ToolButton } from "../../ToolButton";
import type { NodeType } from "../types";
import type { Commands } from "../useCommands";
import type { Draft } from "../useHistory";
import { DRAGGED_TYPE } from "./Canvas";
import { TypeIcon } from "./NodeCard";

export function Palette({ kinds, draft, commands }: { kinds: NodeType[]; draft: Draft; commands: Commands }) {
  const tools: [string, typeof Undo2, () => unknown, boolean][] = [
    ["Undo", Undo2, draft.undo, draft.canUndo],
    ["Redo", Redo2, draft.redo, draft.canRedo],
    ["Tidy the layout", Network, commands.layOut, true],
    ["Fit to view", Maximize, commands.fit, true],
    ["Shortcuts", Keyboard, () => commands.setHelpOpen(true), true],
  ];
  return (
    <div className="canvas-bar">
      <fieldset className="palette" aria-label="Add a node">
        {kinds.map((kind) => (
          <button
            type="button"
            key={kind.type}
            title={`${kind.help} Click to add it, or drag it onto the canvas or an edge.`}
            draggable
            onDragStart={(event) => event.dataTransfer.setData(DRAGGED_TYPE, kind.type)}
            onClick={() => commands.add(kind.type)}
          >
            <TypeIcon kind={kind} />
            {kind.label}
          </button>
        ))}
      </fieldset>
      {tools.map(([label, Icon, onClick, isEnabled]) => (
        <ToolButton key={label} label={label} icon={Icon} disabled={!isEnabled} onClick={onClick} />
      ))}
    </div>
  );
}
