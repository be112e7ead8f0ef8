// Who meets whom in a scene: two characters who face each other and play, in step, a clip that has a meeting.
import { quote, type WarningSet } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import { clamp, DEGREE, smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Clip, sampleClip, worldRotations } from "../../motion/clips/clip.ts";
import type { Layer, Layers } from "../../motion/tracks/layers.ts";
import { BODY_BONES, HUMAN_BONES } from "../../pose/humanoid.ts";
import { builtInRig } from "../../rig/built-in.ts";
import { planFor } from "../../rig/plan.ts";
import type { Steps } from "../../steps.ts";
import type { CharacterBatch, Reach } from "./character-batch.ts";
import type { Capture } from "./live.ts";
import { type Approach, meet, standOff } from "./meeting.ts";
import { Partner } from "./partner.ts";

/** Each condition holds fully up to its first figure, and fades out by its second, so that none makes a hand jump. */
const FACING = [35 * DEGREE, 60 * DEGREE] as const,
  IN_STEP_SECONDS = [0.1, 0.25] as const,
  NEAR = [1.15, 1.45] as const;
/** Metres. Hands that stay further apart than this have missed, and nobody is moved by less. */
const TOLERANCE = 0.03;
/** How many of a character's scripted meetings are tried for a partner. */
const MAX_TRIED = 4;

/** A character whose clip is on its way into a meeting, or out of one. */
interface Offer extends Approach {
  readonly batch: CharacterBatch;
  readonly clip: Clip;
  /** Seconds into the clip. */
  readonly time: number;
  readonly weight: number;
}

interface Match {
  readonly offers: readonly [Offer, Offer];
  readonly weight: number;
}

/** The mannequin, whom clips with a meeting are made for, at a moment of one. */
function mannequinIn(clip: Clip, time: number): Partner {
  const plan = planFor(builtInRig("mannequin")!, "gltf"),
    pose = sampleClip(clip, time),
    world = worldRotations(pose);
  const pelvis = vec3.scale(pose.root ?? vec3.ZERO, plan.tPose.legLength),
    rotations = BODY_BONES.map((bone) => world[bone]);
  return new Partner(
    { plan, place: vec3.ZERO, stretch: () => 1, pelvis, heading: quat.IDENTITY, rotations },
    clip.meeting!.hand,
  );
}

const timeIn = (layer: Layer): number => layer.within(layer.slot.duration);

/** The layer with a meeting that has the most of its hand, and how far it has it reach. */
function reachingLayer(layers: Layers): { layer: Layer; weight: number } | undefined {
  let best: { layer: Layer; weight: number } | undefined;
  for (let i = 0; i < layers.count; i++) {
    const layer = layers.at(i), meeting = layer.slot.clip?.meeting;
    if (!meeting || layer.playing.cue.additive) continue;
    const { hand, reach, release } = meeting, arm = HUMAN_BONES.indexOf(`${hand}UpperArm`);
    const share = layers.number(
      ({ slot: { clip }, playing: { cue } }) =>
        (clip?.keyedBones[arm] ?? +(cue.source === "live")) * (cue.mask?.bones[arm] ?? 1),
      (each) => +(each === layer),
    );
    const weight = clamp(share, 0, 1) * smoothstep(...reach, timeIn(layer)) *
      (1 - smoothstep(...release, timeIn(layer)));
    if (weight > (best?.weight ?? 0)) best = { layer, weight };
  }
  return best;
}

function offerOf(batch: CharacterBatch, now: number, capture?: Capture): Offer | undefined {
  batch.prepare(now, capture);
  const found = reachingLayer(batch.layersOf(0));
  if (!found) return undefined;
  const clip = found.layer.slot.clip!, time = timeIn(found.layer), body = batch.standing();
  if (!body) return undefined;
  const partner = new Partner(body, clip.meeting!.hand),
    [from, to] = [time, clip.meeting!.time].map((at) => mannequinIn(clip, at));
  const toGo = quat.rotate(body.heading, vec3.scale(vec3.sub(to.wrist, from.wrist), partner.armLength / to.armLength));
  return { batch, clip, time, weight: found.weight, partner, toGo, hand: from.hand };
}

/** Level, from the first to the second. */
function between(a: Offer, b: Offer): Vec3 {
  return vec3.reject(vec3.sub(b.partner.body.place, a.partner.body.place), vec3.Y);
}

function weightOf(a: Offer, b: Offer): number {
  if (a.clip !== b.clip) return 0;
  const holds = ([full, none]: readonly [number, number], value: number): number => smoothstep(none, full, value);
  const span = between(a, b), line = vec3.normalize(span);
  // The clip's own distance, or what suits arms that are longer than it was made for.
  const usual = Math.max(a.clip.meeting!.distance, a.partner.armLength + b.partner.armLength);
  const near = holds(NEAR, vec3.distance(a.partner.body.place, b.partner.body.place) / usual);
  if (near === 0 || vec3.length(span) === 0) return 0;
  const facing = Math.max(vec3.angle(a.partner.forward, line), Math.PI - vec3.angle(b.partner.forward, line));
  return Math.min(a.weight, b.weight) * near * holds(FACING, facing) *
    holds(IN_STEP_SECONDS, Math.abs(a.time - b.time));
}

/** Nearest first. Nobody has two partners. */
function matchesAmong(offers: readonly Offer[]): Match[] {
  const all = offers.flatMap((a, i) =>
    offers.slice(i + 1).map((b): Match => ({ offers: [a, b], weight: weightOf(a, b) }))
  );
  const distanceOf = ({ offers }: Match): number => vec3.length(between(...offers)), taken = new Set<Offer>();
  return all.filter(({ weight }) => weight > 0).sort((a, b) => distanceOf(a) - distanceOf(b))
    .filter(({ offers: [a, b] }) => !taken.has(a) && !taken.has(b) && taken.add(a).add(b));
}

const namesOf = ({ offers }: Match): string =>
  offers.map(({ batch }) => quote(batch.character.sequencer.id)).join(" and ");

export class Meetings {
  constructor(private readonly batches: readonly CharacterBatch[], private readonly warnings: WarningSet) {}

  /**
   * Gives the characters of scripted meetings room for their bodies, or brings them within reach. They are moved for
   * the whole scene, so no foot slides. Only those who `stand` are, and each for its first meeting alone.
   */
  *space(stands: (batch: CharacterBatch) => boolean): Steps<void> {
    const free = new Set(this.#candidates().filter(stands));
    const times = new Set([...free].flatMap(({ character }) => character.sequencer.meetingTimes().slice(0, MAX_TRIED)));
    for (const time of [...times].sort((a, b) => a - b)) {
      for (const match of yield* this.#matches(time)) {
        if (match.weight < 0.99) continue;
        const [a, b] = match.offers, movable = match.offers.filter(({ batch }) => free.delete(batch));
        const line = vec3.normalize(between(a, b)), by = standOff([a.partner, b.partner], line);
        if (movable.length === 0 || Math.abs(by) < TOLERANCE) continue;
        for (const offer of movable) offer.batch.shift = vec3.scale(line, (offer === a ? -by : by) / movable.length);
        const change = `${Math.abs(by).toFixed(2)} m ${by > 0 ? "further apart" : "nearer"} than the scene says`;
        const reason = by > 0 ? "to leave room for their bodies" : "so that their hands can meet";
        const message = `${namesOf(match)} stand ${change}, ${reason} in ${quote(a.clip.name)}.`;
        this.warnings.add({ code: "characters-moved", message });
      }
    }
  }

  /** Those who are meeting someone at this time. */
  *at(time: number, capture?: Capture): Steps<Map<CharacterBatch, Reach>> {
    const poses = new Map<CharacterBatch, Reach>();
    for (const match of yield* this.#matches(time, capture)) {
      const { offers, weight } = match, { rotations, miss } = meet(offers, weight), [{ clip, time }] = offers;
      offers.forEach(({ batch }, i) => poses.set(batch, { rotations: rotations[i], weight }));
      if (miss > TOLERANCE && Math.abs(time - clip.meeting!.time) < IN_STEP_SECONDS[0]) {
        const message = `${namesOf(match)} cannot reach each other in ${quote(clip.name)}: stand them nearer.`;
        this.warnings.add({ code: "meeting-out-of-reach", message });
      }
      yield;
    }
    return poses;
  }

  #candidates(): CharacterBatch[] {
    const all = this.batches.filter(({ character }) => !character.isCrowd && character.sequencer.mayMeet);
    return all.length > 1 ? all : [];
  }

  *#matches(time: number, capture?: Capture): Steps<Match[]> {
    const offers: Offer[] = [];
    for (const batch of this.#candidates()) {
      const offer = batch.character.sequencer.playsMeeting(time) && offerOf(batch, time, capture);
      if (!offer) continue;
      offers.push(offer);
      yield;
    }
    return matchesAmong(offers);
  }
}
