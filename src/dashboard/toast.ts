// The toast, which shows work in progress and errors.
import { byId, messageOf } from "./dom.ts";
import { NO_ANSWER } from "./service.ts";

let latest = 0;

function show(text: string, kind: "busy" | "error"): number {
  byId("toast-text").textContent = text;
  byId("toast").className = kind;
  byId("toast").hidden = false;
  byId("toast-close").onclick = (): boolean => byId("toast").hidden = true;
  return ++latest;
}

/** An error stays until it is dismissed or other work starts. */
export function showError(error: unknown): void {
  show(messageOf(error), "error");
}

/** Takes down an error that says that the service did not answer. Call it once the service has. */
export function withdrawNoAnswer(): void {
  if (byId("toast-text").textContent!.includes(NO_ANSWER)) byId("toast").hidden = true;
}

/** Runs what a control asked for, showing `label` meanwhile. Resolves with whether it worked. */
export async function attempt(work: () => unknown, label?: string): Promise<boolean> {
  const mine = label ? show(label, "busy") : undefined;
  try {
    await work();
    if (mine === latest) byId("toast").hidden = true;
    else withdrawNoAnswer();
    return true;
  } catch (error) {
    showError(error);
    return false;
  }
}
