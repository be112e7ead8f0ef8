// Where a person came in. Their first position may be a spike, so for a moment it stays open to a better one.
import { Joint } from "../capture/joints.ts";
import { FRAME_SECONDS } from "../kernels/tuning.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";

/** Metres. A step this short is surely the same body's. A longer one may be, if running would cover the rest. */
const SLACK = 0.08;
/** Metres a second. */
const RUNNING_SPEED = 3.6;
/** A track with fewer samples ends at its first gap. */
const MIN_SAMPLES = 3;
/** Another track takes over once it is longer than the chosen one, or has gone this long without a gap. */
const TAKEOVER_SECONDS = 0.41;
/** The choice is final once the chosen track has lasted this long. */
const SETTLED_SECONDS = 1.11;
/** It is final anyway this long after the person was first seen. */
const OPEN_SECONDS = 2.51;
/** Metres. No hip joint is this far from the base of the spine. */
const MAX_HIP_DISTANCE = 0.16;
/** No thigh or shin is longer than this many metres, nor this many times as long as the other. */
const LONGEST_BONE = 0.65;
const MAX_BONE_RATIO = 1.8;

/** A position in camera space, and the seconds since the person was first seen. */
interface Sample {
  readonly at: Vec3;
  readonly age: number;
}

/** Samples that could be of one moving body. */
interface Track {
  start: Sample;
  end: Sample;
  /** The last one that a small step led to. */
  sure?: Sample;
  samples: number;
  /** For how long it has been seen, in all and since its last gap. */
  seconds: number;
  unbroken: number;
}

function canReach(from: Sample, to: Sample): boolean {
  return vec3.distance(from.at, to.at) < SLACK + RUNNING_SPEED * Math.max(to.age - from.age, FRAME_SECONDS);
}

/** Midway between the hip joints, if the base of the spine has strayed from both. */
function standInForRoot(bodies: Float32Array, body: number): Vec3 | undefined {
  const base = vec3.read(bodies, body), hips = [Joint.hipLeft, Joint.hipRight].map((joint) => body + 4 * joint);
  if (hips.some((at) => bodies[at + 3] === 0)) return undefined;
  const [left, right] = hips.map((at) => vec3.read(bodies, at));
  const limit = Math.max(MAX_HIP_DISTANCE, vec3.distance(left, right));
  return Math.min(vec3.distance(base, left), vec3.distance(base, right)) > limit
    ? vec3.lerp(left, right, 0.5)
    : undefined;
}

function hasImpossibleLeg(bodies: Float32Array, body: number): boolean {
  return [Joint.hipLeft, Joint.hipRight].some((first) => {
    const joints = [0, 1, 2].map((k) => body + 4 * (first + k));
    if (joints.some((at) => bodies[at + 3] === 0)) return false;
    const [hip, knee, ankle] = joints.map((at) => vec3.read(bodies, at));
    const bones = [vec3.distance(hip, knee), vec3.distance(knee, ankle)];
    return Math.max(...bones) > Math.min(LONGEST_BONE, MAX_BONE_RATIO * Math.min(...bones));
  });
}

export class EntryFinder {
  /** The entry is settled, and there is no more need to call `revise`. */
  isFinal = false;
  /** The most recently seen first. */
  #tracks: Track[] = [];
  #chosen: Track | undefined;
  /** Whether the entry is only a guess from the hips, which an early sight of the root itself improves on. */
  #hasStandIn = false;
  /** Whether every frame so far has had an impossible leg, whose foot would stay planted in the wrong place. */
  #hasFalseLeg = false;
  #age = 0;

  /** Takes the next body row. If that shows the take to have begun falsely, returns the true entry in camera space. */
  revise(bodies: Float32Array, body: number, dt: number): Vec3 | undefined {
    if (this.#chosen) this.#age += dt;
    if (bodies[body + 3] === 0) return undefined;
    const standIn = standInForRoot(bodies, body), chosen = this.#chosen;
    const track = this.#extend({ at: standIn ?? vec3.read(bodies, body), age: this.#age }, dt);
    if (!chosen) {
      this.#chosen = track;
      this.#hasStandIn = standIn !== undefined;
      this.#hasFalseLeg = hasImpossibleLeg(bodies, body);
      return standIn;
    }
    if (this.#hasStandIn && !standIn && track === chosen && this.#age < TAKEOVER_SECONDS) {
      this.#hasStandIn = false;
      return (track.start = track.end).at;
    }
    const takesOver = track !== chosen && (track.seconds > chosen.seconds + 1e-3 || track.unbroken > TAKEOVER_SECONDS);
    if (takesOver) this.#chosen = track;
    this.isFinal = (takesOver ? track : chosen).seconds > SETTLED_SECONDS || this.#age > OPEN_SECONDS;
    const hasMended = this.#hasFalseLeg && !hasImpossibleLeg(bodies, body);
    if (hasMended) this.#hasFalseLeg = false;
    if (!takesOver) return hasMended ? chosen.start.at : undefined;
    // A spike that led the chosen track astray does not make its start wrong.
    if (chosen.samples < MIN_SAMPLES || !chosen.sure || !canReach(chosen.sure, track.start)) return track.start.at;
    track.start = chosen.start;
    return undefined;
  }

  #extend(now: Sample, dt: number): Track {
    const tracks = this.#tracks, found = tracks.find(({ end }) => canReach(end, now));
    const track = found ?? { start: now, end: now, samples: 0, seconds: 0, unbroken: 0 };
    const isUnbroken = track === tracks[0], seconds = isUnbroken ? dt : FRAME_SECONDS;
    if (found && vec3.distance(found.end.at, now.at) < SLACK) found.sure = now;
    track.end = now;
    track.samples++;
    track.seconds += seconds;
    track.unbroken = (isUnbroken ? track.unbroken : 0) + seconds;
    if (!isUnbroken) {
      this.#tracks = [
        track,
        ...tracks.filter((other) => other !== track && other.samples >= MIN_SAMPLES),
      ];
    }
    return track;
  }
}
