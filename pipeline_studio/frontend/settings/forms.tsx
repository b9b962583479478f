import { toast } from "sonner";
import { api } from "../api";
import { ApiForm } from "../form/ApiForm";

function SettingsForm({ of, submitLabel, testLabel }: { of: "ai" | "alerts"; submitLabel: string; testLabel: string }) {
  return (
    <ApiForm
      name={of}
      load={(options) => api("get", `/settings/${of}`, options)}
      save={(body, options) => api("put", `/settings/${of}`, { body, ...options })}
      test={(body, options) => api("post", `/settings/${of}/check`, { body, ...options })}
      onSaved={() => toast.success("Saved.")}
      {...{ submitLabel, testLabel }}
    />
  );
}

export const AiForm = () => <SettingsForm of="ai" submitLabel="Save settings" testLabel="Test the key" />;
export const AlertsForm = () => <SettingsForm of="alerts" submitLabel="Save alerts" testLabel="Send a test alert" />;
