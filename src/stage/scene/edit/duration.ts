// A scene that states its duration grows to hold what is written past its end.
import type { Scene } from "../scene.ts";
import type { CommandInput } from "../schema.ts";
import { onSameTrack } from "./commands.ts";

/** When its fade is over or, if it cues the last clip of its track, when that has played through once. */
function endOf(command: CommandInput, scene: Scene, isLast: boolean): number {
  const { at = 0, id, track } = command, faded = at + ("fade" in command && command.fade || 0);
  return "clip" in command && isLast ? Math.max(faded, scene.sequencers.get(id!)!.endOf(track!)) : faded;
}

/** The next tenth of a second after the commands `written` into `scene` have played out, if it ends before that. */
export function longerDuration(scene: Scene, written: readonly CommandInput[]): number | undefined {
  const { duration = Infinity, commands } = scene.compiled;
  const isLast = (command: CommandInput): boolean =>
    !commands.some((other) =>
      other.do === "play" && onSameTrack(other, command) && (other.at ?? 0) > (command.at ?? 0)
    );
  const end = Math.max(0, ...written.map((command) => endOf(command, scene, isLast(command))));
  return end >= duration ? Math.floor(10 * end + 1) / 10 : undefined;
}
