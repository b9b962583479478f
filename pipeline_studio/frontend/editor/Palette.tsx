import { DRAGGED_TYPE } from "./Canvas";
import { TypeIcon } from "./NodeCard";
import type { NodeType } from "./types";

export function Palette({ kinds, onAdd }: { kinds: NodeType[]; onAdd: (type: string) => void }) {
  return (
    <div className="palette" role="toolbar" aria-label="Add a node">
      <span className="muted small">Drag or click to add</span>
      {kinds.map((kind) => (
        <button
          key={kind.type}
          title={kind.help}
          draggable
          onDragStart={(event) => event.dataTransfer.setData(DRAGGED_TYPE, kind.type)}
          onClick={() => onAdd(kind.type)}
        >
          <TypeIcon kind={kind} />
          {kind.label}
        </button>
      ))}
    </div>
  );
}
