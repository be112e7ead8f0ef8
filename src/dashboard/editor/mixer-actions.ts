// What the mixer asks of the service: to write into the scene's timeline, or only to try something out.
import type { SceneEdit } from "../../stage/scene/edit/schema.ts";
import { type CommandInput, LIVE, type SceneInput } from "../../stage/scene/schema.ts";
import type { FeedClient } from "../feed.ts";
import type { ClipLibrary } from "./clip-library.ts";
import type { SceneController } from "./scene-controller.ts";
import type { Sweep } from "./sweep.ts";

export type MixerMode = "write" | "try";

/** One track of one character. */
export interface TrackAddress {
  readonly id: string;
  readonly track: number;
}

const performerId = (slot: number): string => slot === 0 ? "performer" : `performer ${slot + 1}`;

export class MixerActions {
  readonly #controller: SceneController;
  readonly #clips: ClipLibrary;
  #people: readonly string[] = [];
  #rigByPerson = new Map<string, string>();

  constructor(feed: FeedClient, controller: SceneController, clips: ClipLibrary) {
    this.#controller = controller;
    this.#clips = clips;
    feed.on("status", ({ people }) => this.#people = people);
    feed.on("cast", ({ settings }) => this.#rigByPerson = new Map(Object.entries(settings.rigByPerson)));
  }

  /** In plain capture: the characters that the people in view would become. There is always one. */
  get performers(): string[] {
    return Array.from({ length: Math.max(this.#people.length, 1) }, (_, slot) => performerId(slot));
  }

  /** From plain capture, it first makes a scene of the people in view. */
  async cue(command: CommandInput, mode: MixerMode): Promise<void> {
    const controller = this.#controller;
    if (!controller.spec) await controller.open(this.#liveScene());
    const listing = "clip" in command && command.clip ? this.#clips.editsToList(command.clip) : [];
    if (mode === "write") return await controller.edit([...listing, { edit: "add-command", command }]);
    if (listing.length > 0) await controller.edit(listing);
    await controller.tryOut(command);
  }

  async sweepTrack(field: "alpha" | "speed", target: TrackAddress, sweep: Sweep, mode: MixerMode): Promise<void> {
    const controller = this.#controller, { state } = controller;
    const { cue } = state?.players.find(({ id }) => id === target.id)?.tracks
      .find(({ track }) => track === target.track) ?? {};
    if (!state || !cue) return;
    // Until its fade is over, a paused clip cannot be seen for what it is.
    if (mode === "write" && state.paused && cue.age < cue.fade) {
      await controller.command({ do: "seek", time: state.time - cue.age + cue.fade });
    }
    const set = await this.#tryOut(sweep, (value) => ({ do: "set", ...target, [field]: value }));
    if (mode === "write") await controller.edit([this.#ramp(set, field === "alpha" ? sweep.seconds : 0)]);
  }

  /** For the whole scene, unless the script changes this height too. */
  async sweepHeight(id: string, sweep: Sweep, mode: MixerMode): Promise<void> {
    const controller = this.#controller, set = await this.#tryOut(sweep, (height) => ({ do: "set", id, height }));
    if (mode === "try") return;
    const isScripted = controller.spec!.commands.some((each) => each.id === id && "height" in each);
    await controller.edit([
      isScripted ? this.#ramp(set, sweep.seconds) : { edit: "set-height", id, height: set.height },
    ]);
  }

  /** Shows each value on the stage, and gives the last one's command. */
  async #tryOut<Command extends CommandInput>(sweep: Sweep, setTo: (value: number) => Command): Promise<Command> {
    let set: Command | undefined;
    for await (const value of sweep) await this.#controller.tryOut(set = setTo(value));
    return set!;
  }

  /** While the clock runs, a sweep is written as a fade of its own length. */
  #ramp(set: CommandInput & { do: "set" }, seconds: number): SceneEdit {
    const fade = this.#controller.state!.paused ? 0 : Math.floor(100 * seconds) / 100;
    return { edit: "add-command", command: { ...set, fade }, ended: true };
  }

  #liveScene(): SceneInput {
    const characters = this.performers.map((id, person) => (
      { id, rig: this.#rigByPerson.get(this.#people[person]), tracks: [{ clip: LIVE, person, standIn: "idle" }] }
    ));
    return { version: 1, title: "Live performer", characters };
  }
}
