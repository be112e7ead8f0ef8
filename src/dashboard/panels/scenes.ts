// Choosing, opening and saving a scene, and the way that it is shown.
import type { SceneInput } from "../../stage/scene/schema.ts";
import { putScene, type SceneController } from "../scene-controller.ts";
import { byId, type Choice, download, messageOf, setChoices, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import type { Viewport } from "../scene/viewport.ts";
import { getJson } from "../service.ts";
import { attempt } from "./toast.ts";

/** The choice for a scene that is not an example. No example's name has a slash. */
const OTHER = "/other";

export async function openScene(file: File): Promise<void> {
  try {
    const scene = await new Response(file).json();
    if (scene === null) throw new Error("It holds only null: choose a scene's JSON.");
    await putScene(scene);
  } catch (error) {
    const { describeWrongFile, JUDGED_BYTES } = await import("../../text/file-kind.ts");
    const head = new Uint8Array(await file.slice(0, JUDGED_BYTES).arrayBuffer());
    throw new Error(`${file.name} was not opened. ${describeWrongFile(head, "scene") ?? messageOf(error)}`);
  }
}

export function setUpScenes(feed: FeedClient, controller: SceneController, viewport: Viewport): void {
  const choice = byId<HTMLSelectElement>("scene-choice"), view = byId<HTMLSelectElement>("scene-view");
  const [save, restart] = ["scene-download", "scene-restart"].map((id) => byId<HTMLButtonElement>(id));
  let examples: { name: string; scene: SceneInput }[] = [];

  function render(): void {
    const source = controller.scene?.source, text = JSON.stringify(source);
    const example = examples.find(({ scene }) => JSON.stringify(scene) === text);
    const choices = examples.map(({ name, scene }): Choice => [name, scene.title ?? name]);
    if (source && !example) {
      const edited = examples.some(({ scene }) => scene.title === source.title) ? " (edited)" : "";
      choices.push([OTHER, (source.title ?? "Untitled scene") + edited]);
    }
    setChoices(choice, [["", "Plain capture"], ...choices], source ? example?.name ?? OTHER : "");
    setText(byId("scene-about"), source?.description ?? "");
    byId("scene-about").hidden = !source?.description;
    save.disabled = restart.disabled = !source;
    view.value = viewport.flat ? "cutout" : "3d";
  }

  choice.onchange = async () => {
    const scene = examples.find(({ name }) => name === choice.value)?.scene ?? null;
    if (choice.value === OTHER || !await attempt(() => putScene(scene), "Setting the stage…")) render();
  };
  view.onchange = () => viewport.flat = view.value === "cutout";
  save.onclick = () => {
    const scene = controller.sceneWithCommands,
      name = scene.title?.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "scene";
    download(new Blob([JSON.stringify(scene, null, 2), "\n"], { type: "application/json" }), `${name}.json`);
  };
  // A stage that is sent the scene it already has carries on with it.
  restart.onclick = () => {
    const { source } = controller.scene!;
    attempt(() => putScene(null).then(() => putScene(source)));
  };

  controller.on("scene", render);
  feed.on("connection", async ({ state }) => {
    if (state !== "open" || examples.length > 0) return;
    examples = (await getJson<{ scenes: typeof examples }>("/v1/scenes").catch(() => undefined))?.scenes ?? [];
    render();
  });
}
