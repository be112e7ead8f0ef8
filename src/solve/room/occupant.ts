import { Joint } from "../../capture/joints.ts";
import type { Sensor } from "../../capture/sensors/sensor.ts";
import { BODY_HANDS, BODY_ORIENTATIONS, BODY_STRIDE } from "../../kernels/body-layout.ts";
import { FRAME_SECONDS } from "../../kernels/tuning.ts";
import * as vec3 from "../../math/vec3.ts";
import { type Side, SIDES } from "../../pose/humanoid.ts";
import { SideKeeper } from "../sides.ts";
import { JointState, type LocatedPerson } from "./frame.ts";
import { Hand } from "./hands.ts";
import { JointGate, type JointSample } from "./joint-gate.ts";
import { FIT_REACH, fitAround, LiveSmoother, VELOCITY_REACH, velocityAt } from "./joint-smoothing.ts";
import { JUMP_SECONDS, JumpDetector } from "./jumps.ts";
import type { RoomSettings } from "./options.ts";
import type { RoomSpace } from "./space.ts";
import { ZoneWatch } from "./zones.ts";

/** Seconds in view before someone has entered. A sensor's false bodies are gone sooner. */
const ENTER_SECONDS = 0.15;
/** The most seconds that one frame is evidence for. */
const MAX_EVIDENCE = 0.1;
/** Bounds the history where times hardly advance. */
export const MAX_HISTORY = 512;

/** Seconds of later frames that a frame waits for. */
export const lookAheadOf = ({ live, smoothing }: RoomSettings): number =>
  live ? 0 : Math.max(smoothing * FIT_REACH, VELOCITY_REACH);

/** One person in the room, from their first frame until they leave. */
export class Occupant {
  lastSeen = NaN;
  hasEntered = false;
  readonly #sides: SideKeeper;
  readonly #gate = new JointGate();
  readonly #smoother = new LiveSmoother();
  readonly #hands = SIDES.map((side) => new Hand(side));
  readonly #jumps = new JumpDetector();
  readonly #zones = new ZoneWatch();
  /** The latest samples, oldest first. */
  readonly #history: JointSample[] = [];
  /** The latest joints in camera space: as sensed and, if live, smoothed. */
  #raw: Float32Array = new Float32Array(BODY_ORIENTATIONS);
  #smoothed: Float32Array | undefined;
  #seenSeconds = 0;
  #lastElapsed = MAX_EVIDENCE;

  constructor(readonly id: string, readonly slot: number, readonly sensor: Sensor) {
    this.#sides = new SideKeeper(sensor.seesBacks);
  }

  get raised(): Side[] {
    return this.#hands.filter(({ isRaised }) => isRaised).map(({ side }) => side);
  }

  get zones(): readonly string[] {
    return this.#zones.inside;
  }

  /**
   * Takes their next body row, and returns whether they have jumped. What they do is judged on joints that are not
   * smoothed, so no setting delays or hides an event.
   */
  see(body: Float32Array, time: number, space: RoomSpace, settings: RoomSettings): boolean {
    const row = body.slice(0, BODY_STRIDE), history = this.#history;
    const elapsed = Number.isNaN(this.lastSeen) ? FRAME_SECONDS : time - this.lastSeen;
    // A dropout is evidence of nothing, so the frame after it counts for no more than the one before.
    const dt = Math.min(elapsed, Math.max(this.#lastElapsed, FRAME_SECONDS), MAX_EVIDENCE);
    this.#lastElapsed = elapsed;
    this.lastSeen = time;
    this.#raw = body.slice(0, BODY_ORIENTATIONS);
    this.#sides.repair(row, 0, elapsed);
    const sample = this.#gate.next(row, time, elapsed), kept = JUMP_SECONDS + 2 * lookAheadOf(settings);
    while (history.length > 2 && (history[1].time < time - elapsed - kept || history.length > MAX_HISTORY)) {
      history.shift();
    }
    history.push(sample);
    this.#smoothed = settings.live ? this.#smoother.next(sample, settings.smoothing) : undefined;
    this.#hands.forEach((hand, side) => hand.grip(row[BODY_HANDS + side], dt));

    this.hasEntered = (this.#seenSeconds += dt) > ENTER_SECONDS;
    if (!this.hasEntered) return false;
    if (sample.states[Joint.spineBase] !== JointState.filled) {
      this.#zones.watch(settings.zones, space.point(vec3.read(sample.joints)), dt);
    }
    for (const hand of this.#hands) hand.watch(sample, space.up, dt);
    return this.#jumps.watch(history, space.up, dt);
  }

  /** How they are now. Call the result once any later frames that smoothing needs are in. */
  snapshot(isInView: boolean, space: RoomSpace, { raw: isRaw, smoothing }: RoomSettings): () => LocatedPerson {
    const history = this.#history, sample = history.at(-1)!, sensed = this.#raw, smoothed = this.#smoothed;
    const { id, slot, hasEntered, raised, zones } = this;
    const hands = { left: this.#hands[0].state, right: this.#hands[1].state };
    return () => {
      const raw = space.joints(sensed), isFitted = !smoothed && smoothing > 0;
      const joints = space.joints(
        isFitted ? fitAround(sample, history, smoothing * FIT_REACH) : smoothed ?? sample.joints,
      );
      for (let at = 0; at < joints.length; at += 4) {
        if (isRaw && raw[at + 3] > 0) joints.set(raw.subarray(at, at + 4), at);
        if (!isInView) joints[at + 3] = raw[at + 3] = 0;
      }
      const velocity = isInView ? space.direction(velocityAt(sample, history)) : vec3.ZERO;
      const states = isInView ? sample.states : sample.states.map(() => JointState.lost);
      return { id, slot, hasEntered, raised, zones, hands, isInView, joints, raw, velocity, states };
    };
  }
}
