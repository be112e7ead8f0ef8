// The models that have been uploaded, and the two ways to lose one.
import { DEFAULT_RIG, type RigSummary, type StageInfo, type StageSettingsPatch } from "../../stage/protocol.ts";
import { byId, element, setText } from "../dom.ts";
import { getJson, request, rigPath, send, stagePath } from "../service.ts";
import { confirmLoss } from "./confirm.ts";
import { attempt } from "./toast.ts";

/** The patch that puts `replacement` wherever the stage wears a rig. Empty if it does not. */
function replacing({ rig, rigByPerson }: StageInfo, name: string, replacement: string | null): StageSettingsPatch {
  const wearers = Object.keys(rigByPerson).filter((id) => rigByPerson[id] === name);
  return {
    ...rig === name && { rig: replacement },
    ...wearers.length > 0 && { rigByPerson: Object.fromEntries(wearers.map((id) => [id, replacement])) },
  };
}

async function deleteModel(name: string): Promise<void> {
  const wearing = async (): Promise<StageInfo | undefined> => {
    const stage = await getJson<StageInfo>(stagePath);
    return stage.rig === name || Object.values(stage.rigByPerson).includes(name) ? stage : undefined;
  };
  const before = await wearing();
  const worn = before?.rig === name ? ` The stage will wear the ${DEFAULT_RIG}.` : before ? " It is being worn." : "";
  const detail = `Its file and its bone map are removed from the service for good.${worn}`;
  if (!await confirmLoss({ title: `Delete “${name}”?`, detail, action: "Delete" })) return;
  const stage = await wearing();
  if (stage) await send("PATCH", stagePath, replacing(stage, name, null));
  await send("DELETE", rigPath(name)).catch(async (error) => {
    if (error.code === "unknown-rig") return;
    // A scene or another stage needs it, so it goes back on.
    if (stage) await send("PATCH", stagePath, replacing(stage, name, name));
    throw error;
  });
}

export async function isSameFile(a: Blob, b: Blob): Promise<boolean> {
  if (a.size !== b.size) return false;
  const [these, those] = await Promise.all([a, b].map(async (blob) => new Uint8Array(await blob.arrayBuffer())));
  return these.every((byte, i) => byte === those[i]);
}

/** Asks, if uploading `file` under this name would put an end to another. */
export async function mayReplace(name: string, file: File): Promise<boolean> {
  const model = (await getJson<{ rigs: RigSummary[] }>("/v1/rigs")).rigs.find((rig) => rig.name === name)?.model;
  if (!model || await isSameFile(file, await (await request(model.url)).blob())) return true;
  const detail =
    "The service has a different file of that name. Corrections to its bones are kept where they still fit.";
  return await confirmLoss({ title: `Replace “${name}”?`, detail, action: "Replace" });
}

let listed = "";

/** `relist` asks the service for the rigs again. */
export function showModels(rigs: readonly RigSummary[], relist: () => unknown): void {
  const names = rigs.filter(({ model }) => model).map(({ name }) => name);
  if (listed === (listed = JSON.stringify(names))) return;
  const row = (name: string): HTMLElement => {
    const onclick = ({ detail: clicks }: MouseEvent): unknown =>
      clicks > 1 || attempt(() => deleteModel(name)).then(relist);
    const button = element("button", { ariaLabel: `Delete ${name}`, onclick }, "Delete");
    return element("li", { className: "row" }, element("span", { className: "name", title: name }, name), button);
  };
  byId("models").hidden = names.length === 0;
  byId("models").ontoggle = relist;
  setText(byId("models-title"), `Your models (${names.length})`);
  byId("model-list").replaceChildren(...names.map(row));
}
