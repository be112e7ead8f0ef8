// What the player asks of POST /v1/retarget. The preview and the download share one query, so they cannot differ.
import { type Format, holdsClips, holdsJoints, KEYED_FORMATS } from "../../export/formats.ts";
import { editOptionsSchema } from "../../retarget/edit/options.ts";
import type { StageSettings } from "../../stage/protocol.ts";

/** Options by their names in a query. */
export type Query = Readonly<Record<string, string>>;

/** What the user has set for one recording: options, `format` among them, and a rig under `rigKeyOf` a person. */
export type ChosenOptions = Query;

/** All that a query is made from. */
export interface QuerySource {
  readonly settings: StageSettings;
  readonly choices: ChosenOptions;
  /** The ids of everyone in the recording. */
  readonly people: readonly string[];
  /** It was recorded on this stage, and so in the room that the stage's zone is drawn in. */
  readonly isOwn: boolean;
}

/** The stage's settings that apply to a recording as they are. */
const STAGED_OPTIONS = ["rig", "mirror", "solver", "raw", "contacts", "smoothing", "body", "root", "backend"] as const;

export const rigKeyOf = (person: string): string => `rig:${person}`;

const without = (query: Query, ...names: string[]): Query =>
  Object.fromEntries(Object.entries(query).filter(([name]) => !names.includes(name)));

/** The options that a format has no use for. Tables hold measurements, which are not edited. */
export function unusedBy(format: Format): string[] {
  return [
    ...format === "csv" || holdsJoints(format) ? Object.keys(editOptionsSchema.shape) : [],
    ...holdsJoints(format) ? ["mirror", "solver", "contacts"] : [],
    ...KEYED_FORMATS.includes(format) ? [] : ["reduce"],
    ...holdsClips(format) && format !== "md3" ? [] : ["mesh"],
  ];
}

/** The stage's choice of people. An id that is not in the recording means nothing there. */
function stageChoice({ settings: { follow, zone }, people, isOwn }: QuerySource): Query {
  return {
    follow: ["nearest", "first", ...people].includes(follow) ? follow : "all",
    ...isOwn && zone && { zone: `${zone}` },
  };
}

/** The rig that the stage would give a person. */
export const stageRigOf = ({ rig, rigByPerson }: StageSettings, person: string): string =>
  Object.hasOwn(rigByPerson, person) ? rigByPerson[person] : rig;

/** For the poses that are to be downloaded. */
export function clipQuery(source: QuerySource): Query {
  const { settings, choices, people } = source;
  const staged = STAGED_OPTIONS.map((name) => [name, settings[name]]);
  const own = Object.entries(choices).filter(([name]) => !name.startsWith(rigKeyOf("")));
  const rigs = people.map((id) => [id, choices[rigKeyOf(id)] ?? stageRigOf(settings, id)])
    .filter(([, rig]) => rig !== settings.rig);
  const query: Query = {
    ...Object.fromEntries([...staged, ...own].map(([name, value]) => [name, String(value)])),
    ...!choices.follow && stageChoice(source),
    ...rigs.length > 0 && { rigByPerson: JSON.stringify(Object.fromEntries(rigs)) },
  };
  return without(query, "format", "reduce", "mesh", ...unusedBy(choices.format as Format));
}

/** For the same poses from the recording's start to its end. */
export const wholeQuery = (source: QuerySource): Query => without(clipQuery(source), "from", "to", "loop");

/** For everyone, whoever is chosen. */
export const surveyQuery = (source: QuerySource): Query => (
  { ...without(wholeQuery(source), "zone", "rigByPerson"), follow: "all" }
);

/** `title` names the clip, in a format that has names. */
export function downloadQuery(source: QuerySource, title: string | undefined): Query {
  const { format, reduce, mesh } = source.choices as ChosenOptions & { format: Format };
  const isNamed = title && (KEYED_FORMATS.includes(format) || holdsClips(format));
  const query = {
    ...clipQuery(source),
    format,
    ...reduce && { reduce },
    ...mesh && { mesh },
    ...isNamed && { name: title },
  };
  return without(query, ...unusedBy(format), ...holdsJoints(format) ? ["rigByPerson"] : []);
}
