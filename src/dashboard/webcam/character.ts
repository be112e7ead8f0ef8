// The few of the stage's settings that someone at a webcam wants first. The dashboard has the rest.
import type { StageSettings, StageSettingsPatch } from "../../stage/protocol.ts";
import { byId, setChoices } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { attempt } from "../toast.ts";
import { listRigs, patchStage } from "../service.ts";

export function setUpCharacter(feed: FeedClient): void {
  const rig = byId<HTMLSelectElement>("rig"), mirror = byId<HTMLInputElement>("mirror");
  let settings: StageSettings | undefined, rigs: string[] = [];

  function render(): void {
    if (!settings) return;
    setChoices(rig, [...new Set([...rigs, settings.rig])].map((name) => [name, name]), settings.rig);
    mirror.checked = settings.mirror;
    // Only the preview is flipped, to agree with the avatar. The tracker sees the picture as it is.
    byId("preview").classList.toggle("mirrored", settings.mirror);
  }

  async function change(patch: StageSettingsPatch): Promise<void> {
    if (!await attempt(() => patchStage(patch))) render();
  }

  rig.onchange = () => change({ rig: rig.value });
  mirror.onchange = () => change({ mirror: mirror.checked });
  feed.on("cast", async (cast) => {
    settings = cast.settings;
    render();
    const listed = await listRigs().catch(() => undefined);
    rigs = listed?.map(({ name }) => name) ?? rigs;
    render();
  });
}
