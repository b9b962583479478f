// A source's first jobs, a field a row, with a tick for each field that makes the id.
import { Badge, Checkbox, Table } from "@radix-ui/themes";
import type { Schemas } from "../api";

interface Props {
  preview: Schemas["Preview"];
  isBusy?: boolean;
  onPick: (paths: string[]) => void;
}

export function PreviewTable({ preview: { fields = [], can_pick_ids }, isBusy, onPick }: Props) {
  const toggle = (path: string) =>
    onPick(fields.filter((field) => field.is_id !== (field.path === path)).map((field) => field.path));
  return (
    <div className="field">
      <strong className="small">First jobs</strong>
      {can_pick_ids && <p className="help">Tick the field, or the fields together, that tell one job from another.</p>}
      <Table.Root size="1" variant="surface" layout="fixed" style={{ height: fields.length > 6 ? 250 : undefined }}>
        <Table.Header>
          <Table.Row>
            <Table.ColumnHeaderCell width="36%">Field</Table.ColumnHeaderCell>
            {fields[0].values.map((_, index) => (
              <Table.ColumnHeaderCell key={index}>Job {index + 1}</Table.ColumnHeaderCell>
            ))}
          </Table.Row>
        </Table.Header>
        <Table.Body>
          {fields.map(({ path, values, is_id, is_unique }) => (
            <Table.Row key={path}>
              <Table.RowHeaderCell>
                <label className="switch" title={path}>
                  {can_pick_ids && (
                    <Checkbox aria-label={path} checked={is_id} onCheckedChange={() => isBusy || toggle(path)} />
                  )}
                  <span className="clipped">{path}</span>
                  {can_pick_ids && is_unique && <Badge color="gray">unique</Badge>}
                </label>
              </Table.RowHeaderCell>
              {values.map((value, index) => (
                <Table.Cell key={index} className="clipped" title={value}>
                  {value}
                </Table.Cell>
              ))}
            </Table.Row>
          ))}
        </Table.Body>
      </Table.Root>
    </div>
  );
}
