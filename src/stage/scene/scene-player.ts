// A scene on a stage: its clock, the commands that arrive, and the people in view. `now` is in milliseconds.
import * as z from "zod";
import { parseOrRefuse, PosewireError } from "../../errors.ts";
import type { SceneEvent } from "../../retarget/document.ts";
import { keepsContacts, type RetargetSettings } from "../../retarget/options.ts";
import type { SolvedFrame } from "../../retarget/solved.ts";
import type { Normalization } from "../../rig/normalized.ts";
import type { Steps } from "../../steps.ts";
import { invalidScene, within } from "./assets.ts";
import { LivePeople } from "./live.ts";
import { SceneClock } from "./scene-clock.ts";
import { type Command, type CommandInput, commandSchema, SCENE_LIMITS, type SceneState } from "./schema.ts";
import type { Scene } from "./scene.ts";

/** The most poses that a scene sends in a second. A larger crowd gets fewer frames, which viewers blend between. */
export const POSES_PER_SECOND = 4500;
/** While capture drives the frames, the scene makes one of its own only after this long without any. */
const CAPTURE_PATIENCE_MS = 100;
/** After so long without a frame nobody was watching, and what happened meanwhile is not news. */
const UNWATCHED_MS = 1000;

/** A larger scene's frame takes too long to make in the middle of a POST, and so waits for the scene's timer. */
const MAX_SIZE_AT_ONCE = 64;

const commandsSchema = z.array(commandSchema).max(SCENE_LIMITS.liveCommands);

const parseCommands = (body: unknown): Command[] =>
  Array.isArray(body)
    ? parseOrRefuse(commandsSchema, body, "invalid-command", "command field")
    : [parseOrRefuse(commandSchema, body, "invalid-command", "command field")];

export class ScenePlayer {
  readonly scene: Scene;
  readonly people: LivePeople;
  readonly clock: SceneClock;
  #framedAt: number;
  #due: number;
  /** The soonest that another frame can be afforded. */
  #affordable: number;
  /** The latest commands, with their times. */
  readonly #recent: Command[] = [];

  /** `before` played this scene before an edit, or on other rigs or files. Its clock, trials and commands carry on. */
  constructor(scene: Scene, now: number, before?: ScenePlayer) {
    this.scene = scene;
    this.people = before?.people ?? new LivePeople();
    const lap = scene.compiled.loop && scene.duration > 0 ? scene.duration : Infinity;
    this.clock = before?.clock ?? new SceneClock(lap, now);
    this.#framedAt = this.#due = this.#affordable = now;
    if (!before) return;
    this.clock.setLap(lap, now);
    for (const [id, sequencer] of before.scene.sequencers) scene.sequencers.get(id)?.adoptTrial(sequencer);
    for (const command of before.#recent) {
      try {
        scene.prepare(command, command.at!)();
        this.#recent.push(command);
      } catch (error) {
        // A replaced file may no longer suit it.
        if (!(error instanceof PosewireError)) throw error;
        scene.warnings.add({
          code: "command-dropped",
          message: `An earlier command was dropped. ${error.message}`,
        });
      }
    }
  }

  /** When the next frame should be made, unless capture brings one first. */
  get due(): number {
    return this.#due;
  }

  /** Whether its frames should be made a few steps at a time. */
  get isLarge(): boolean {
    return this.scene.size > MAX_SIZE_AT_ONCE;
  }

  get paused(): boolean {
    return this.clock.paused;
  }

  /** Seconds. Trials are brought to the same moment. */
  time(now: number): number {
    const ran = this.clock.ran(now);
    for (const { trial } of this.scene.sequencers.values()) trial.now = ran;
    return this.clock.time(now);
  }

  state(now: number): SceneState {
    const time = this.time(now), { scene, paused } = this, runsOnTo = this.clock.runsOnTo(now);
    return { time, paused, duration: scene.duration, ...runsOnTo && { runsOnTo }, players: scene.players(time) };
  }

  /** Carries out a command or a list of them: all, or if one is refused, none. */
  command(body: unknown, now: number): void {
    let time = this.time(now);
    const steps = parseCommands(body).map((command, i): () => void =>
      within(`commands.${i}`, () => {
        if (command.id !== undefined || command.track !== undefined) {
          const add = this.scene.prepare(command, time), stamped = { ...command, at: command.at ?? time };
          return () => {
            add();
            if (this.#recent.push(stamped) > SCENE_LIMITS.liveCommands) this.#recent.shift();
          };
        }
        if (command.at !== undefined) throw invalidScene('The stage\'s clock is changed at once: leave out "at".');
        if (command.do !== "seek") return () => this.clock.setPaused(command.do === "pause", now);
        time = this.clock.wrap(command.time);
        return () => this.clock.seek(command.time, now);
      })
    );
    for (const step of steps) step();
  }

  /** As `command`, but at once and apart from the timeline. In a pause no fade could end, so each is a cut. */
  tryOut(body: unknown, now: number): void {
    const time = this.time(now);
    const steps = parseCommands(body).map((command, i): () => void =>
      within(`commands.${i}`, () => {
        if (command.at !== undefined) throw invalidScene('A command is tried at once: leave out "at".');
        return this.scene.prepareTrial(this.paused && "fade" in command ? { ...command, fade: 0 } : command, time);
      })
    );
    for (const step of steps) step();
  }

  /** Gives what a command would change back to the timeline. */
  endTrialOf(command: CommandInput): void {
    const sequencer = this.scene.sequencers.get(command.id!);
    for (const { track } of sequencer?.translate(commandSchema.parse(command), 0) ?? []) sequencer!.trial.end(track);
  }

  endTrials(): void {
    for (const { trial } of this.scene.sequencers.values()) for (const track of trial.tracks) trial.end(track);
  }

  /** Whether a frame of capture should make a frame of the scene at once. */
  followsCapture(now: number): boolean {
    const { scene } = this;
    return now >= this.#affordable && !this.isLarge && scene.wantsCapture(this.time(now));
  }

  /** The frame's time is the scene's. */
  *frame(
    now: number,
    settings: Pick<RetargetSettings, "raw" | "root" | "contacts">,
    fromCapture: boolean,
    normalization?: Normalization,
  ): Steps<SolvedFrame> {
    const { scene, people } = this,
      time = this.time(now),
      events = yield* this.#events(now),
      step = 1000 / scene.compiled.fps;
    people.fade((now - this.#framedAt) / 1000);
    const capture = { people, raw: settings.raw, inPlace: settings.root === "in-place" };
    const frame = yield* scene.frameInSteps(time, { capture, normalization, contacts: keepsContacts(settings) });
    people.posed();

    this.#framedAt = now;
    this.#affordable = now + 1000 * frame.poses.length / POSES_PER_SECOND;
    // Counted from when this one was due, so that late timers do not lower the rate.
    const next = fromCapture
      ? now + CAPTURE_PATIENCE_MS
      : (now - this.#due < step ? Math.min(this.#due, now) : now) + step;
    this.#due = Math.max(next, this.#affordable);
    return { ...frame, events };
  }

  *#events(now: number): Steps<SceneEvent[]> {
    const spans = this.clock.takeSpans(now), events: SceneEvent[][] = [];
    if (now - this.#due > UNWATCHED_MS) return [];
    for (const [from, to] of spans) events.push(yield* this.scene.eventsBetween(from, to));
    return events.flat();
  }
}
