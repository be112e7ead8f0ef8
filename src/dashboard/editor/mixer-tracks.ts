// The list of one character's tracks, with what each is playing.
import type { SceneCast } from "../../stage/protocol.ts";
import { type SceneState, SIX_TRACKS } from "../../stage/scene/schema.ts";
import { byId, element, setText } from "../dom.ts";

export type TrackState = SceneState["players"][number]["tracks"][number];

interface TrackList {
  readonly tracks: readonly TrackState[];
  readonly preset: boolean;
  readonly clips: SceneCast["clips"];
  readonly chosen: number;
  readonly choose: (track: number) => void;
}

export const trackLabel = (track: number, preset: boolean): string =>
  preset && SIX_TRACKS[track] ? `${track} ${SIX_TRACKS[track].replace(/[A-Z]/, " $&").toLowerCase()}` : String(track);

function summary({ playing, cue, queued }: TrackState): string {
  const isStarting = cue && cue.age === 0 && cue.fade > 0;
  const now = [...playing, ...isStarting ? [cue] : []].map(({ clip }) => clip).join(" → ") || "empty";
  return queued.length > 0 ? `${now}, then ${queued[0] ?? "empty"}` : now;
}

/** Rows are kept and rewritten, so that a click or the focus is not lost to an update. */
export function showTracks({ tracks, preset, clips, chosen, choose }: TrackList): void {
  const list = byId("mixer-tracks");
  while (list.children.length > tracks.length) list.lastChild!.remove();
  while (list.children.length < tracks.length) {
    const cells = [element("small"), element("span", { className: "name" }), element("small")];
    list.append(element("li", {}, element("button", {}, ...cells)));
  }
  tracks.toReversed().forEach((each, i) => {
    const row = list.children[i].firstChild as HTMLElement, top = each.playing.at(-1);
    const alpha = `${each.trying ? "trying " : ""}${(each.cue ?? top)?.alpha.toFixed(2) ?? ""}`;
    [trackLabel(each.track, preset), summary(each), alpha]
      .forEach((text, cell) => setText(row.children[cell] as HTMLElement, text));
    const length = clips.find(({ name }) => name === top?.clip)?.duration;
    const done = !top ? 0 : !length ? 1 : top.loop ? top.time / length % 1 : Math.min(top.time / length, 1);
    row.style.setProperty("--done", `${100 * done}%`);
    row.classList.toggle("trying", each.trying === true);
    row.ariaPressed = String(each.track === chosen);
    row.onclick = () => choose(each.track);
  });
}
