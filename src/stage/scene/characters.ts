// From a scene's characters and crowds to what poses them. Everything that can be refused is refused here.
import { quote } from "../../errors.ts";
import { HUMANOID_CUTOUT } from "../../motion/parts-humanoid.ts";
import { splitParts } from "../../motion/parts.ts";
import { type Course, Gait, Pace, PACE_STEP } from "../../motion/tracks/gait.ts";
import type { Part } from "../../retarget/document.ts";
import type { Rig } from "../../rig/rig.ts";
import { invalidScene, type SceneAssets, within } from "./assets.ts";
import { sceneRigOf } from "./scene-rig.ts";
import { Proportions } from "./height.ts";
import { HeldItem } from "./items.ts";
import { characterInstance, crowdInstances, type Instance } from "./instances.ts";
import { type CharacterSpec, type CrowdSpec, SCENE_LIMITS, type SceneSpec } from "./schema.ts";
import { Sequencer } from "./sequencer.ts";
import type { BatchParts } from "./character-batch.ts";
import { Walker } from "./walker.ts";

const USUAL_GAIT = ["idle", "walk", "run"];
/** How many looks the paces of a whole scene may take at their courses: under a second's work. */
const MAX_PACE_STEPS = 4e6;
/** A leg longer than this is not in metres. */
const LONGEST_LEG = 5;

/** A character or a crowd. */
export interface SceneCharacter extends BatchParts {
  readonly items: readonly HeldItem[];
  readonly keepsHands: boolean;
  readonly cutout: readonly Part[] | undefined;
}

interface Listed {
  readonly spec: CharacterSpec | CrowdSpec;
  readonly place: string;
  readonly members: readonly Instance[];
}

function gaitOf(names: readonly string[], assets: SceneAssets): Gait {
  const clips = names.map((name) => assets.clip(name));
  clips.slice(1).forEach(({ name, speed, duration }, i) => {
    if (!speed || duration === 0) {
      throw invalidScene(`The clip ${quote(name)} has no ground speed: give it a "speed" in the scene's "clips".`);
    }
    if (i > 0 && speed <= clips[i].speed!) {
      throw invalidScene(`The clip ${quote(name)} is no faster than the one before: list them from the slowest up.`);
    }
  });
  return new Gait(clips);
}

function playerOf({ spec, place, members }: Listed, rig: Rig, assets: SceneAssets, paceStep: number): SceneCharacter {
  const isCrowd = "routes" in spec, moves = isCrowd || Boolean(spec.path ?? spec.route), flat = !isCrowd && spec.flat;
  const body = sceneRigOf(rig, !isCrowd || spec.fingers), leg = body.plan.legLength;
  const sequencer = new Sequencer(spec, spec.gait === undefined ? moves : spec.gait !== false, assets, place);
  const gait = within(`${place}.gait`, () => gaitOf(Array.isArray(spec.gait) ? spec.gait : USUAL_GAIT, assets));
  const proportions = new Proportions(body, sequencer.heightClip.proportions!);
  for (const warning of rig.warnings) assets.warnings.add(warning);
  if (leg > LONGEST_LEG) {
    assets.warnings.add(
      `The rig ${quote(rig.name)} has legs ${+leg.toFixed(1)} long, and a scene is in metres: scale it down.`,
    );
  }

  const paces = new Map<Course, Pace>();
  const walkers = members.map((member) => {
    if (!paces.has(member.course)) paces.set(member.course, new Pace(member.course, gait, leg, paceStep));
    return new Walker(paces.get(member.course)!, member);
  });
  const items = spec.items.map((held, i) => {
    const item = within(`${place}.items.${i}`, () => assets.item(held.item));
    const label = spec.items.findIndex(({ item }) => item === held.item) === i ? held.item : `${held.item}/${i}`;
    return new HeldItem(item, held, label, { body, proportions, heightClip: spec.heightClip, flat });
  });
  within(`${place}.items`, () => {
    const nodes = members.length * items.reduce((sum, { item }) => sum + item.nodes.length, 0);
    if (nodes <= SCENE_LIMITS.itemNodes) return;
    throw invalidScene(`The members' items have ${nodes} nodes in all, over ${SCENE_LIMITS.itemNodes}: use fewer.`);
  });
  const cutout = flat ? splitParts(HUMANOID_CUTOUT) : undefined;
  return {
    body,
    sequencer,
    proportions,
    gait,
    members,
    walkers,
    items,
    keepsHands: spec.hands === "reference",
    cutout,
  };
}

/** The characters, then the crowds. `rig` is for those who name none. */
export function charactersOf(scene: SceneSpec, rig: Rig, assets: SceneAssets): SceneCharacter[] {
  let room: number = SCENE_LIMITS.members;
  const listed: Listed[] = [
    ...scene.characters.map((spec, i) => {
      const place = `characters.${i}`;
      return { spec, place, members: [characterInstance(spec, assets, place)] };
    }),
    ...scene.crowds.map((spec, i) => {
      const place = `crowds.${i}`, members = crowdInstances(spec, room, assets, place);
      room -= members.length;
      return { spec, place, members };
    }),
  ];
  const courses = new Set(listed.flatMap(({ members }) => members.map(({ course }) => course)));
  const seconds = [...courses].reduce((sum, { start, end }) => sum + end - start, 0);

  return listed.map((entry, i) => {
    const { spec: { id, rig: name }, place } = entry;
    within(`${place}.id`, () => {
      if (listed.findIndex(({ spec }) => spec.id === id) < i) {
        throw invalidScene(`The id ${quote(id)} is taken: choose another.`);
      }
    });
    const worn = name === undefined || name === rig.name ? rig : within(`${place}.rig`, () => assets.rig(name));
    return playerOf(entry, worn, assets, Math.max(PACE_STEP, seconds / MAX_PACE_STEPS));
  });
}
