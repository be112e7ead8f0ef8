// The models that have been uploaded, each with a button that deletes it.
import { DEFAULT_RIG, type RigSummary, type StageInfo, type StageSettingsPatch } from "../../stage/protocol.ts";
import { ChangeDetector } from "../change-detector.ts";
import { confirmLoss } from "../confirm.ts";
import { byId, element, setText, singleClick } from "../dom.ts";
import { getJson, patchStage, rigPath, send, stagePath } from "../service.ts";
import { attempt } from "../toast.ts";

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
  if (stage) await patchStage(replacing(stage, name, null));
  await send("DELETE", rigPath(name)).catch(async (error) => {
    if (error.code === "unknown-rig") return;
    // A scene or another stage needs it, so it goes back on.
    if (stage) await patchStage(replacing(stage, name, name));
    throw error;
  });
}

const modelRows = new ChangeDetector();

/** `relist` asks the service for the rigs again. */
export function showModels(rigs: readonly RigSummary[], relist: () => unknown): void {
  const names = rigs.filter(({ model }) => model).map(({ name }) => name);
  if (!modelRows.hasChanged(names)) return;
  const row = (name: string): HTMLElement => {
    const onclick = singleClick(() => attempt(() => deleteModel(name)).then(relist));
    const button = element("button", { ariaLabel: `Delete ${name}`, onclick }, "Delete");
    return element("li", { className: "row" }, element("span", { className: "name", title: name }, name), button);
  };
  byId("models").hidden = names.length === 0;
  byId("models").ontoggle = relist;
  setText(byId("models-title"), `Your models (${names.length})`);
  byId("model-list").replaceChildren(...names.map(row));
}
