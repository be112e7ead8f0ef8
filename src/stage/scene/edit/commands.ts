// Edits to a scene's script. Each gives a new list.
import { type CommandInput, commandSchema, SIX_TRACKS } from "../schema.ts";
import type { EditOf } from "./schema.ts";

type SetCommand = Extract<CommandInput, { do: "set" }>;

const toMillisecond = (seconds: number): number => Math.floor(1000 * seconds + 1e-6) / 1000;
const trackOf = ({ track }: CommandInput): number | undefined =>
  typeof track === "string" ? SIX_TRACKS.indexOf(track) : track;
const startOf = ({ at = 0 }: CommandInput): number => at;

export const onSameTrack = (a: CommandInput, b: CommandInput): boolean => a.id === b.id && trackOf(a) === trackOf(b);

/** As a person would write it: without the fields that only repeat a default. */
function withoutDefaults(command: CommandInput): CommandInput {
  const { at, do: verb, id, track } = command, clip = "clip" in command ? { clip: command.clip } : {};
  const needed = { at, do: verb, id, track, ...clip, ...verb === "seek" && { time: command.time } };
  const defaults: Record<string, unknown> = commandSchema.parse(needed);
  const others = Object.entries(command).filter(([field, value]) => value !== defaults[field]);
  return { ...needed, ...Object.fromEntries(others) } as CommandInput;
}

/**
 * The command that a `set` corrects, where a second would only hide the first: its track's last, if that is a `set` of
 * the same moment or a `play` that is still fading in.
 */
function correctedBy(set: SetCommand, commands: readonly CommandInput[]): CommandInput | undefined {
  const at = startOf(set);
  const last = commands.filter((each) => onSameTrack(each, set) && startOf(each) <= at)
    .sort((a, b) => startOf(a) - startOf(b)).at(-1);
  if (set.fade) return undefined;
  if (last?.do === "set") return startOf(last) === at && !last.fade ? last : undefined;
  const isStarting = last?.do === "play" && at <= startOf(last) + (last.fade ?? 0) + 0.002;
  return isStarting && set.height === undefined ? last : undefined;
}

/** `time` is the scene's present one. */
export function addCommand(
  commands: readonly CommandInput[],
  { command, ended }: EditOf<"add-command">,
  time: number,
): CommandInput[] {
  const end = command.at ?? toMillisecond(time);
  const fade = ended && "fade" in command ? Math.min(command.fade ?? 0, end) : 0;
  const added = withoutDefaults({ ...command, ...fade > 0 ? { at: toMillisecond(end - fade), fade } : { at: end } });
  const corrected = added.do === "set" && correctedBy(added, commands);
  if (!corrected) return [...commands, added];
  const { at: _at, do: _do, track: _track, ...values } = added;
  return commands.map((each) => each === corrected ? { ...each, ...values } as CommandInput : each);
}
