import { Button } from "@radix-ui/themes";
import { LogOut } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { toast } from "sonner";
import { type ApiError, api, serverUrl } from "../api";

const CHECK_MS = 3000;

/** Says so when the session has ended. The login opens in another tab, so that nothing typed here is lost. */
export function SessionNotice({ children }: { children?: ReactNode }) {
  const [hasEnded, setEnded] = useState(false);
  useEffect(() => {
    const check = () =>
      api("get", "/session").then(
        () => setEnded(false),
        (error: ApiError) => setEnded(error.status === 401),
      );
    check();
    const timer = setInterval(() => document.hidden || check(), CHECK_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <>
      {hasEnded && (
        <div className="notice session-ended" data-accent-color="amber" role="alert">
          <span>Your session has ended. {children}</span>
          <Button asChild size="1" variant="surface" highContrast>
            <a href={serverUrl("/login")} target="_blank" rel="noreferrer">
              Log in again in a new tab
            </a>
          </Button>
        </div>
      )}
    </>
  );
}

export function LogoutButton() {
  const leave = () => location.assign(serverUrl("/login"));
  const logOut = () =>
    api("delete", "/session").then(leave, (error: ApiError) =>
      error.status === 401 ? leave() : toast.error(`${error.message}, so you are still logged in.`),
    );
  return (
    <Button variant="ghost" color="gray" onClick={logOut}>
      <LogOut size={16} /> <span>Log out</span>
    </Button>
  );
}
