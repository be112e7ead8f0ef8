// One character's tracks: what each is playing, and the controls that cue and adjust the chosen one.
import { type CommandInput, GAIT, LIVE, SCENE_LIMITS, type SceneState, SIX_TRACKS } from "../../stage/scene/schema.ts";
import { latestOnly, type SceneController } from "../scene-controller.ts";
import { byId, type Choice, element, setChoices, setText } from "../dom.ts";
import { attempt } from "./toast.ts";

type Track = SceneState["players"][number]["tracks"][number];

const MASKS = {
  upperBody: "Upper body",
  lowerBody: "Lower body",
  neck: "Head and neck",
  leftShoulder: "Left arm",
  rightShoulder: "Right arm",
  leftUpperLeg: "Left leg",
  rightUpperLeg: "Right leg",
} as const;
const UNITS = { height: "", alpha: "", speed: "×", fade: " s" };

const trackLabel = (track: number, preset: boolean): string =>
  preset && SIX_TRACKS[track] ? `${track} ${SIX_TRACKS[track].replace(/[A-Z]/, " $&").toLowerCase()}` : String(track);

function summary({ playing, queued }: Track): string {
  const now = playing.map(({ clip }) => clip).join(" → ") || "empty";
  return queued.length > 0 ? `${now}, then ${queued[0] ?? "empty"}` : now;
}

export function setUpMixer(controller: SceneController): void {
  const [player, track, clip, mask, blend] = ["player", "track", "clip", "mask", "blend"]
    .map((name) => byId<HTMLSelectElement>(`mixer-${name}`));
  const [height, alpha, speed, fade, loop] = ["height", "alpha", "speed", "fade", "loop"]
    .map((name) => byId<HTMLInputElement>(`mixer-${name}`));
  const list = byId("mixer-tracks");
  /** Whether the controls have yet to take the chosen track's values. After that they are the user's. */
  let stale = true, adjustedMs = -Infinity;

  const chosen = (): SceneState["players"][number] | undefined =>
    controller.state?.players.find(({ id }) => id === player.value);
  const playing = (): Track["playing"][number] | undefined =>
    chosen()?.tracks.find((each) => String(each.track) === track.value)?.playing.at(-1);
  const target = (): { id: string; track: number } => ({ id: player.value, track: Number(track.value) });
  const sendCommand = (command: CommandInput): Promise<boolean> => attempt(() => controller.command(command));

  function showValues(): void {
    for (const [name, unit] of Object.entries(UNITS)) {
      setText(byId(`mixer-${name}-value`), byId<HTMLInputElement>(`mixer-${name}`).valueAsNumber.toFixed(2) + unit);
    }
  }

  /** A scene may hold a value beyond a slider's usual range. */
  function slideTo(slider: HTMLInputElement, value: number): void {
    slider.min = String(Math.min(Number(slider.min), Math.floor(2 * value) / 2));
    slider.max = String(Math.max(Number(slider.max), value));
    slider.valueAsNumber = value;
  }

  function choose(index: string): void {
    track.value = index;
    stale = true;
    render();
  }

  /** Rows are kept and rewritten, so that a click or the focus is not lost to an update. */
  function renderTracks(tracks: readonly Track[], preset: boolean): void {
    while (list.children.length > tracks.length) list.lastChild!.remove();
    while (list.children.length < tracks.length) {
      list.append(
        element(
          "li",
          {},
          element("button", {}, element("small"), element("span", { className: "name" }), element("small")),
        ),
      );
    }
    tracks.toReversed().forEach((each, i) => {
      const row = list.children[i].firstChild as HTMLElement, top = each.playing.at(-1);
      const texts = [trackLabel(each.track, preset), summary(each), top ? top.alpha.toFixed(2) : ""];
      texts.forEach((text, cell) => setText(row.children[cell] as HTMLElement, text));
      const length = controller.scene!.clips.find(({ name }) => name === top?.clip)?.duration;
      const done = !top ? 0 : !length ? 1 : top.loop ? top.time / length % 1 : Math.min(top.time / length, 1);
      row.style.setProperty("--done", `${100 * done}%`);
      row.ariaPressed = String(String(each.track) === track.value);
      row.onclick = () => choose(String(each.track));
    });
  }

  function render(): void {
    const { scene } = controller, state = chosen();
    if (!scene || !state) return;
    const preset = [...scene.spec.characters, ...scene.spec.crowds].some((spec) => spec.id === state.id && spec.preset);
    const indices = [...Array(SCENE_LIMITS.tracks).keys()].slice(preset ? 1 : 0);
    const usual = preset ? SIX_TRACKS.indexOf("main") : 0, kept = track.value && indices.includes(Number(track.value));
    setChoices(track, indices.map((i) => [String(i), trackLabel(i, preset)]), kept ? track.value : String(usual));
    renderTracks(state.tracks, preset);

    const now = playing();
    if (stale) {
      if (now) [clip.value, blend.value, loop.checked] = [now.clip, now.blend, now.loop];
      slideTo(alpha, now?.alpha ?? 1);
      slideTo(speed, now?.speed ?? 1);
      mask.value = "";
    }
    if (stale || performance.now() - adjustedMs > 1000) slideTo(height, state.height);
    stale = false;
    showValues();
  }

  function cue(verb: "play" | "queue"): void {
    sendCommand({
      do: verb,
      ...target(),
      clip: clip.value,
      loop: loop.checked,
      alpha: alpha.valueAsNumber,
      speed: speed.valueAsNumber,
      fade: fade.valueAsNumber,
      blend: blend.value as "replace" | "additive",
      mask: mask.value as keyof typeof MASKS || undefined,
    });
  }

  const setHeight = latestOnly(sendCommand);
  height.oninput = () => {
    adjustedMs = performance.now();
    // From the start, so that it outlasts a loop or a seek, unless the script changes this height too.
    const scripted = controller.scene!.spec.commands.some((command) =>
      command.id === player.value && command.do === "set" && command.height !== undefined && command.at
    );
    setHeight({ do: "set", id: player.value, height: height.valueAsNumber, ...!scripted && { at: 0 } });
  };
  for (const [name, slider] of Object.entries({ alpha, speed })) {
    const set = latestOnly(sendCommand);
    slider.oninput = () => playing() && set({ do: "set", ...target(), [name]: slider.valueAsNumber });
  }
  byId("mixer").addEventListener("input", showValues);
  player.addEventListener("change", () => choose(""));
  track.onchange = () => choose(track.value);
  byId("mixer-play").onclick = () => cue("play");
  byId("mixer-queue").onclick = () => cue("queue");
  byId("mixer-stop").onclick = () => sendCommand({ do: "stop", ...target(), fade: fade.valueAsNumber });
  setChoices(mask, [["", "Whole body"], ...Object.entries(MASKS)], "");

  controller.on("state", render);
  controller.on("scene", () => {
    const { scene } = controller,
      ids = scene ? [...scene.spec.characters, ...scene.spec.crowds].map(({ id }) => id) : [];
    byId("mixer").hidden = ids.length === 0;
    if (!ids.includes(player.value)) [track.value, stale] = ["", true];
    setChoices(player, ids.map((id) => [id, id]), ids.includes(player.value) ? player.value : ids[0] ?? "");
    const clips: Choice[] = [
      ...(scene?.clips ?? []).map(({ name }): Choice => [name, name]),
      [LIVE, "live capture"],
      [GAIT, "gait along the path"],
    ];
    setChoices(clip, clips, clips.some(([name]) => name === clip.value) ? clip.value : clips[0][0]);
  });
}
