// A track as a mixer shows it.
import { alphaAt, type Cue, lastAt } from "../../motion/tracks/track.ts";
import type { SceneState } from "./schema.ts";
import type { TrackAt } from "./trial.ts";

type TrackState = SceneState["players"][number]["tracks"][number];

const MAX_QUEUED = 8;

const describe = ({ name, loop, additive }: Cue): Pick<TrackState["playing"][number], "clip" | "loop" | "blend"> => (
  { clip: name, loop, blend: additive ? "additive" : "replace" }
);

export function trackState([track, time]: TrackAt): Pick<TrackState, "playing" | "queued" | "cue"> {
  const playing = track.playing(time).filter(({ cue }) => cue.source !== "nothing")
    .map(({ cue, ...rest }) => ({ ...describe(cue), ...rest }));
  const queued = track.after(time).slice(0, MAX_QUEUED).map(({ name }) => name || null);
  const { at, cue, clock, alphas } = track.entryAt(time);
  if (cue.source === "nothing") return { playing, queued };
  const { speed } = clock[lastAt(clock, time)], alpha = alphaAt(alphas, time);
  const mask = cue.mask && { mask: cue.mask.given };
  return { playing, queued, cue: { ...describe(cue), speed, alpha, ...mask, age: time - at, fade: cue.fade } };
}
