// All the work that a scene takes beforehand: files are read, clips resampled, paths measured and paces integrated. The
// result is plain data, so another thread can do it.
import { parseOrRefuse, quote, type Warning, warningsOf } from "../../errors.ts";
import type { Clip } from "../../motion/clips/clip.ts";
import type { Item } from "../../motion/items/item.ts";
import { integratePace, PACE_STEP } from "../../motion/tracks/pace.ts";
import { builtInRig } from "../../rig/built-in.ts";
import type { Rig } from "../../rig/rig.ts";
import { invalidScene, NO_FILES, SceneAssets, type SceneFiles, within } from "./assets.ts";
import { gaitOf } from "./characters.ts";
import { characterCourse, type CompiledCourse, courseOf, crowdCourses } from "./courses.ts";
import { type PlantedRecordings, plantRecordings } from "./planting.ts";
import { sceneRigOf } from "./scene-rig.ts";
import { type PlayerSpec, SCENE_LIMITS, sceneSchema, type SceneSpec } from "./schema.ts";

/** How many looks the paces of a whole scene may take at their courses: a few seconds' work, and 64 MB at most. */
const MAX_PACE_STEPS = 4e6;
/** A leg longer than this is not in metres. */
const MAX_LEG = 5;

export interface CompileOptions {
  readonly files?: SceneFiles;
  /** For characters who name no rig, in a scene that names none. By default the mannequin. */
  readonly rig?: Rig;
  readonly backend?: "wasm" | "js";
}

/** A character or a crowd. */
export interface CompiledPlayer {
  /** With its rig and whether it has a gait filled in. */
  readonly spec: PlayerSpec & { readonly rig: string };
  /** Where it is in the scene, for messages. */
  readonly place: string;
  /** Each with the knots of its pace. A character has one. */
  readonly courses: readonly { readonly course: CompiledCourse; readonly pace: Float64Array }[];
}

export interface CompiledScene extends Pick<SceneSpec, "duration" | "loop" | "fps" | "commands" | "camera"> {
  /** The name of the rig of its header. */
  readonly rig: string;
  readonly players: readonly CompiledPlayer[];
  /** By name: every clip that it lists, and the rigs and items that it uses. */
  readonly clips: ReadonlyMap<string, Clip>;
  readonly rigs: ReadonlyMap<string, Rig>;
  readonly items: ReadonlyMap<string, Item>;
  /** The files that its own rigs and items come from, by their names. */
  readonly files: Readonly<Record<"rigs" | "items", ReadonlyMap<string, string | undefined>>>;
  readonly planted: PlantedRecordings;
  readonly warnings: readonly Warning[];
}

function listPlayers(
  scene: SceneSpec,
  assets: SceneAssets,
): { spec: PlayerSpec; place: string; courses: CompiledCourse[] }[] {
  let room: number = SCENE_LIMITS.members, spans = 0;
  return [
    ...scene.characters.map((character, i) => {
      const { path, route, ...spec } = character, place = `characters.${i}`, gait = spec.gait ?? Boolean(path ?? route);
      const course = characterCourse(character, assets, place);
      within(`${place}.path`, () => {
        if (!("path" in course) || (spans += course.path.timetable.spanStarts.length) <= SCENE_LIMITS.pathSpans) return;
        const fault = `The paths so far stop or turn back over ${SCENE_LIMITS.pathSpans} times`;
        throw invalidScene(`${fault}: use fewer points, or an ease that does not swing.`);
      });
      return { spec: { ...spec, gait }, place, courses: [course] };
    }),
    ...scene.crowds.map((crowd, i) => {
      const { routes: _, ...spec } = crowd, place = `crowds.${i}`, courses = crowdCourses(crowd, room, assets, place);
      room -= courses.length * spec.copies;
      return { spec: { ...spec, gait: spec.gait ?? true }, place, courses };
    }),
  ];
}

/** `rigs` has the scene's usual rig first, and gains the others that are worn. */
function compilePlayers(scene: SceneSpec, rigs: Map<string, Rig>, assets: SceneAssets): CompiledPlayer[] {
  const listed = listPlayers(scene, assets), movers = listed.map(({ courses }) => courses.map(courseOf));
  const seconds = movers.flat().reduce((sum, { start, end }) => sum + end - start, 0), [usual] = rigs.keys();
  const step = Math.max(PACE_STEP, seconds / MAX_PACE_STEPS);
  return listed.map(({ spec, place, courses }, i) => {
    const { id, rig: name = usual } = spec;
    within(`${place}.id`, () => {
      if (listed.findIndex(({ spec }) => spec.id === id) < i) {
        throw invalidScene(`The id ${quote(id)} is taken: choose another.`);
      }
    });
    if (!rigs.has(name)) rigs.set(name, within(`${place}.rig`, () => assets.rig(name)));
    const rig = rigs.get(name)!, leg = sceneRigOf(rig, spec).plan.tPose.legLength;
    for (const warning of warningsOf(rig)) assets.warnings.add(warning);
    if (leg > MAX_LEG) {
      assets.warnings.add({
        code: "rig-not-in-metres",
        message: `The rig ${quote(name)} has legs ${+leg.toFixed(1)} long, and a scene is in metres: scale it down.`,
      });
    }
    const gait = within(`${place}.gait`, () => gaitOf(spec, assets.clips));
    const paced = courses.map((course, k) => ({ course, pace: integratePace(movers[i][k], gait, leg, step) }));
    return { spec: { ...spec, rig: name }, place, courses: paced };
  });
}

export const parseScene = (json: unknown): SceneSpec =>
  parseOrRefuse(sceneSchema, json, "invalid-scene", "scene field");

/** Refuses a broken scene, with the path of the field at fault. What it lets pass, `Scene.assemble` may still refuse. */
export function compileScene(scene: SceneSpec, options: CompileOptions = {}): CompiledScene {
  const { files = NO_FILES, rig: usual = builtInRig("mannequin")!, backend = "wasm" } = options;
  const { duration, loop, fps, commands, camera, rig: named } = scene, assets = new SceneAssets(scene, files);
  const rig = named === undefined ? usual : within("rig", () => assets.rig(named)), rigs = new Map([[rig.name, rig]]);
  const players = compilePlayers(scene, rigs, assets), clips = assets.clips.listed;
  const items = new Map(
    players.flatMap(({ spec, place }) =>
      spec.items.map(({ item }, i) => [item, within(`${place}.items.${i}`, () => assets.item(item))] as const)
    ),
  );
  const filesOf = (sources: Record<string, { file?: string }>): Map<string, string | undefined> =>
    new Map(Object.entries(sources).map(([name, { file }]) => [name, file]));
  return {
    ...{ duration, loop, fps, commands, camera, rig: rig.name, players, rigs, items },
    // A recording's poses have served once it is planted.
    clips: new Map([...clips].map(([name, { capture: _, ...clip }]) => [name, clip])),
    files: { rigs: filesOf(scene.rigs), items: filesOf(scene.items) },
    planted: plantRecordings({ players, commands, clips, rigs }, backend),
    warnings: assets.warnings.all,
  };
}
