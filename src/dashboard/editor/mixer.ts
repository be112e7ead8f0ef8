// The controls that cue and adjust one track of one character.
import { type CommandInput, GAIT, LIVE, SCENE_LIMITS, SIX_TRACKS } from "../../stage/scene/schema.ts";
import { byId, type Choice, setChoices, setText, singleClick } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import type { ClipLibrary } from "./clip-library.ts";
import { MixerActions, type MixerMode, type TrackAddress } from "./mixer-actions.ts";
import { showTracks, trackLabel, type TrackState } from "./mixer-tracks.ts";
import type { SceneController } from "./scene-controller.ts";
import { onSweep } from "./sweep.ts";

type Cue = NonNullable<TrackState["cue"]>;

const MASKS: readonly Choice[] = [
  ["", "Whole body"],
  ["upperBody", "Upper body"],
  ["lowerBody", "Lower body"],
  ["neck", "Head and neck"],
  ["leftShoulder", "Left arm"],
  ["rightShoulder", "Right arm"],
  ["leftUpperLeg", "Left leg"],
  ["rightUpperLeg", "Right leg"],
];
const UNITS = { height: "", alpha: "", speed: "×", fade: " s" };
const MODE_KEY = "posewire-mixer-mode";
const HELP = {
  write: "What you do here is written into the timeline, at the playhead.",
  paused: "Written at the playhead. To see a clip fade in, scrub on or move Alpha.",
  try: "Viewers see what you do here, but the timeline is left as it is.",
  capture: "Play layers a clip over the live performer, in a new scene.",
};

/** A list or a table of weights is chosen as its JSON. */
const maskValue = ({ mask }: Partial<Cue>): string => typeof mask === "object" ? JSON.stringify(mask) : mask ?? "";
const maskFrom = (value: string): Cue["mask"] =>
  /^[[{]/.test(value) ? JSON.parse(value) : value as Cue["mask"] || undefined;

/** A scene may hold a value beyond a slider's usual range. */
function slideTo(slider: HTMLInputElement, value: number): void {
  slider.min = String(Math.min(Number(slider.min), Math.floor(2 * value) / 2));
  slider.max = String(Math.max(Number(slider.max), value));
  slider.valueAsNumber = value;
}

function showValues(): void {
  for (const [name, unit] of Object.entries(UNITS)) {
    setText(byId(`mixer-${name}-value`), byId<HTMLInputElement>(`mixer-${name}`).valueAsNumber.toFixed(2) + unit);
  }
}

export function setUpMixer(feed: FeedClient, controller: SceneController, clips: ClipLibrary): void {
  const [mode, player, track, clip, mask, blend] = ["mode", "player", "track", "clip", "mask", "blend"]
    .map((name) => byId<HTMLSelectElement>(`mixer-${name}`));
  const [height, alpha, speed, fade, loop] = ["height", "alpha", "speed", "fade", "loop"]
    .map((name) => byId<HTMLInputElement>(`mixer-${name}`));
  const actions = new MixerActions(feed, controller, clips);
  /** The key of the cue that the controls were last set from. Undefined until they have been for this track. */
  let shownCue: string | undefined;
  /** The controls hold the user's next cue, so the one that plays must not overwrite them. */
  let isPreparing = false;

  const target = (): TrackAddress => ({ id: player.value, track: Number(track.value) });
  const inMode = (work: (mode: MixerMode) => Promise<void>): void => {
    const chosen = mode.value as MixerMode;
    controller.act(() => work(chosen));
  };

  function choose(index: string): void {
    [track.value, shownCue, isPreparing] = [index, undefined, false];
    render();
  }

  function showCue(cue: Partial<Cue>): void {
    const value = maskValue(cue), isListed = MASKS.some(([listed]) => listed === value);
    setChoices(
      mask,
      isListed ? MASKS : [...MASKS, [value, value.replace(/["[\]{}]/g, "").replaceAll(",", ", ")]],
      value,
    );
    clip.value = cue.clip ?? clip.value;
    blend.value = cue.blend ?? "replace";
    // Capture and a gait have no end, so whether they loop says nothing of the next clip.
    loop.checked = cue.loop !== false || cue.clip === LIVE || cue.clip === GAIT;
    slideTo(alpha, cue.alpha ?? 1);
    slideTo(speed, cue.speed ?? 1);
  }

  function render(): void {
    const { spec, cast, state } = controller, specs = [...spec?.characters ?? [], ...spec?.crowds ?? []];
    const ids = spec ? specs.map(({ id }) => id) : actions.performers, isKept = ids.includes(player.value);
    setChoices(player, ids.map((id) => [id, id]), isKept ? player.value : ids[0] ?? "");
    byId("mixer").hidden = ids.length === 0;
    byId("mixer").classList.toggle("capture", !spec);
    const help = !spec ? "capture" : mode.value === "try" ? "try" : state?.paused ? "paused" : "write";
    setText(byId("mixer-help"), HELP[help]);
    byId<HTMLButtonElement>("mixer-back").disabled = !state?.players.some(({ trying }) => trying);
    if (!isKept && ids.length > 0) return void player.dispatchEvent(new Event("change"));

    const chosen = state?.players.find(({ id }) => id === player.value), tracks = chosen?.tracks ?? [];
    if (spec && !chosen) return;
    const preset = specs.some((each) => each.id === player.value && each.preset);
    const indices = [...Array(SCENE_LIMITS.tracks).keys()].slice(preset || !spec ? 1 : 0);
    // Above capture, so that a first Play layers a clip over the performer and does not replace them.
    const live = spec ? tracks.find(({ cue }) => cue?.clip === LIVE)?.track : 0;
    const usual = live === undefined ? preset ? SIX_TRACKS.indexOf("main") : 0 : Math.min(live + 1, indices.at(-1)!);
    const index = track.value && indices.includes(Number(track.value)) ? Number(track.value) : usual;
    setChoices(track, indices.map((i) => [String(i), trackLabel(i, preset)]), String(index));
    showTracks({ tracks, preset, clips: cast?.clips ?? [], chosen: index, choose: (i) => choose(String(i)) });

    const cue = tracks.find((each) => each.track === index)?.cue;
    const key = JSON.stringify([cue?.clip, cue?.mask, cue?.blend, cue?.loop]);
    if (!isPreparing && (shownCue === undefined || cue && key !== shownCue && !controller.isBusy)) {
      showCue(cue ?? (spec ? {} : { mask: "upperBody" }));
      shownCue = key;
    }
    if (chosen && !controller.isBusy) {
      slideTo(height, chosen.height);
      slideTo(alpha, cue?.alpha ?? alpha.valueAsNumber);
      slideTo(speed, cue?.speed ?? speed.valueAsNumber);
    }
    showValues();
  }

  function cueClip(verb: "play" | "queue"): void {
    const command: CommandInput = {
      do: verb,
      ...target(),
      clip: clip.value,
      loop: loop.checked,
      alpha: alpha.valueAsNumber,
      speed: speed.valueAsNumber,
      fade: fade.valueAsNumber,
      blend: blend.value as Cue["blend"],
      mask: maskFrom(mask.value),
    };
    if (verb === "play") isPreparing = false;
    inMode((mode) => actions.cue(command, mode));
  }

  function stop(): void {
    const command = { do: "stop", ...target(), fade: fade.valueAsNumber } as const;
    inMode((mode) => actions.cue(command, mode));
  }

  for (const verb of ["play", "queue", "stop"] as const) {
    byId(`mixer-${verb}`).onclick = singleClick(() => verb === "stop" ? stop() : cueClip(verb));
  }
  byId("mixer-back").onclick = () => controller.act(() => controller.endTrials());
  onSweep(height, (sweep) => {
    const { id } = target();
    inMode((mode) => actions.sweepHeight(id, sweep, mode));
  });
  for (const [field, slider] of [["alpha", alpha], ["speed", speed]] as const) {
    onSweep(slider, (sweep) => {
      const aimedAt = target();
      inMode((mode) => actions.sweepTrack(field, aimedAt, sweep, mode));
    });
  }
  mode.value = sessionStorage.getItem(MODE_KEY) ?? "write";
  mode.onchange = () => {
    sessionStorage.setItem(MODE_KEY, mode.value);
    // What is written goes with what the timeline plays, so that has to be what is seen.
    if (mode.value === "write" && controller.spec) controller.act(() => controller.endTrials());
    render();
  };
  for (const control of [clip, mask, blend, loop]) control.addEventListener("input", () => isPreparing = true);
  byId("mixer").addEventListener("input", showValues);
  player.addEventListener("change", () => choose(""));
  track.onchange = () => choose(track.value);

  controller.on("state", render);
  controller.on("scene", render);
  feed.on("status", () => controller.spec || render());
  feed.on("cast", () => clips.refresh());
}
