// Plays a recording in this page alone, as it will be downloaded: with the stage's settings, and the user's choices.
import { inFile } from "../../errors.ts";
import type { PoseDocument } from "../../retarget/document.ts";
import type { Cast, RecordingInfo, RigSummary } from "../../stage/protocol.ts";
import { byId, element, messageOf, setText, singleClick } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { showTab } from "../panels/tabs.ts";
import { attempt } from "../toast.ts";
import { withRootsOnStage } from "../scene/playback.ts";
import type { Viewport } from "../scene/viewport.ts";
import { listRigs, stageName } from "../service.ts";
import { stageOf } from "../take-names.ts";
import { ChoicesForm } from "./choices-form.ts";
import { type ChosenOptions, clipQuery, downloadQuery, type QuerySource, surveyQuery, wholeQuery } from "./queries.ts";
import { PlayedRecording } from "./recording.ts";
import { Transport } from "./transport.ts";

function peopleIn({ frames }: PoseDocument): string[] {
  return [...new Set(frames.flatMap(({ poses }) => poses.map(({ id }) => id)))];
}

/** What the poses depend on, of all that a cast tells. */
const inputsOf = ({ settings: { scene: _, ...settings }, skeleton, rigs, models }: Cast): string =>
  JSON.stringify([settings, skeleton, rigs, models]);

function showTitle({ title }: PlayedRecording): void {
  for (const id of ["player-name", "edit-name"]) setText(byId(id), title);
}

function showNotes(warnings: readonly string[], fault = ""): void {
  const notes = [...new Set(warnings)].map((warning) => element("li", {}, warning));
  byId("player-notes").replaceChildren(...fault ? [element("li", { role: "alert" }, fault)] : [], ...notes);
  byId<HTMLButtonElement>("player-download").disabled = fault !== "";
}

const hasFault = (): boolean => byId<HTMLButtonElement>("player-download").disabled;

export class RecordingPlayer {
  /** Called when it opens or closes. */
  onChange: (() => void) | undefined;
  readonly #viewport: Viewport;
  readonly #form = new ChoicesForm((change) => this.#choose(change));
  readonly #transport = new Transport((change) => this.#choose(change));
  #cast: Cast | undefined;
  #recording: PlayedRecording | undefined;
  /** The recording in the picture. The open one may still be loading, or have been refused. */
  #shown: PlayedRecording | undefined;
  #rigs: readonly RigSummary[] = [];
  #warnings: readonly string[] = [];
  #loading: AbortController | undefined;

  constructor(feed: FeedClient, viewport: Viewport) {
    this.#viewport = viewport;
    feed.on("cast", (cast) => {
      const isSame = this.#cast && inputsOf(cast) === inputsOf(this.#cast);
      this.#cast = cast;
      // The service may be back after a fault that was its absence.
      if (isSame && !hasFault() || !(this.#shown || this.#loading)) return;
      this.#recording!.forgetPosesExcept();
      attempt(() => this.#load());
    });
    byId("player-close").onclick = byId("edit-close").onclick = () => this.close();
    byId("player-download").onclick = singleClick(() =>
      attempt(() => this.#download(), `Exporting ${this.#recording!.title}…`)
    );
  }

  /** The stored take that is open. */
  get take(): RecordingInfo | undefined {
    return this.#recording?.take;
  }

  /** A take's file may still be on its way. */
  async open(...[file, take]: [File] | [Promise<File>, RecordingInfo]): Promise<void> {
    if (!this.#cast) {
      throw new Error("The service has not answered yet: wait until the page has connected, then try again.");
    }
    this.#setRecording(new PlayedRecording(file, take));
    await this.#load();
  }

  close(): void {
    this.#setRecording(undefined);
    this.#show(undefined);
  }

  /** Takes the open take's title from a list of them. */
  retitle(takes: readonly RecordingInfo[]): void {
    const recording = this.#recording;
    if (!recording) return;
    recording.take = takes.find(({ name }) => name === recording.take?.name) ?? recording.take;
    showTitle(recording);
  }

  get #source(): QuerySource {
    const { choices, people, take } = this.#recording!, isOwn = take !== undefined && stageOf(take) === stageName;
    return { settings: this.#cast!.settings, choices: { format: this.#form.format, ...choices }, people, isOwn };
  }

  /** The page's address names an open take, so that a reload comes back to it. */
  #setRecording(recording: PlayedRecording | undefined): void {
    this.#loading?.abort();
    this.#loading = undefined;
    this.#recording = recording;
    const address = new URL(location.href);
    if (this.take) address.searchParams.set("take", this.take.name);
    else address.searchParams.delete("take");
    history.replaceState(null, "", address);
    byId("edit").hidden = !recording;
    byId("player").inert = true;
    if (recording) showTitle(recording);
    this.onChange?.();
  }

  #show(recording: PlayedRecording | undefined): void {
    if (recording && recording !== this.#shown) {
      this.#transport.restart();
      showTab("takes");
      byId("edit").scrollIntoView({ block: "nearest" });
    }
    this.#shown = recording;
    byId("player").hidden = byId("player").inert = byId("edit-choices").hidden = !recording;
    if (!recording) this.#viewport.play(undefined);
  }

  #choose(change: ChosenOptions): void {
    const recording = this.#recording!, all = Object.entries({ ...recording.choices, ...change });
    recording.choices = Object.fromEntries(all.filter(([, value]) => value !== ""));
    attempt(() => this.#load(), recording === this.#shown ? undefined : `Opening ${recording.title}…`);
  }

  /** Rejects if the recording cannot be shown at all. A fault in what is chosen of it is shown in the player. */
  async #load(): Promise<void> {
    this.#loading?.abort();
    const recording = this.#recording!, { signal } = this.#loading = new AbortController();
    this.#showChoices();
    byId("player").ariaBusy = "true";
    try {
      await this.#preview(recording, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (recording === this.#shown) return showNotes([], messageOf(error));
      this.#show(undefined);
      if (/\boptions? "/.test(messageOf(error))) {
        showTab("takes");
        byId<HTMLDetailsElement>("file-options").open = true;
      }
      throw inFile(recording.title, error);
    } finally {
      if (!signal.aborted) [this.#loading, byId("player").ariaBusy] = [undefined, "false"];
    }
  }

  /** Finds who is in it, shows those who are chosen from start to end, and then puts the clip itself in its place. */
  async #preview(recording: PlayedRecording, signal: AbortSignal): Promise<void> {
    this.#rigs = await listRigs();
    signal.throwIfAborted();
    const everyone = await recording.poses(surveyQuery(this.#source), signal);
    recording.people = peopleIn(everyone);
    if (recording.people.length === 0) {
      throw new Error(`Nobody is in view in ${recording.title}: choose a recording with a tracked body in it.`);
    }
    this.#showChoices();
    const source = this.#source, queries = [wholeQuery(source), clipQuery(source)];
    recording.forgetPosesExcept(surveyQuery(source), ...queries);
    const whole = await recording.poses(queries[0], signal).catch((error) => {
      if (!signal.aborted) this.#play(everyone);
      throw error;
    });
    this.#play(whole);
    const clip = await recording.poses(queries[1], signal);
    if (peopleIn(clip).length === 0) {
      throw new Error("Nobody is posed in what is kept: change the trim, or whom to pose.");
    }
    this.#play(whole, clip);
    showNotes(this.#warnings = clip.warnings);
  }

  #play(whole: PoseDocument, clip?: PoseDocument): void {
    const models = Object.fromEntries(this.#rigs.flatMap(({ name, model }) => model ? [[name, model]] : []));
    this.#transport.show(whole.frames, clip?.frames, this.#recording!.choices);
    this.#viewport.play(withRootsOnStage({ header: whole, models, at: (nowMs) => this.#transport.at(nowMs) }));
    this.#show(this.#recording);
  }

  #showChoices(): void {
    this.#form.show(this.#source, this.#rigs.map(({ name }) => name));
  }

  async #download(): Promise<void> {
    const recording = this.#recording!;
    const warnings = await recording.save(downloadQuery(this.#source, recording.take && recording.title));
    if (recording === this.#shown && warnings.length > 0) showNotes([...warnings, ...this.#warnings]);
  }
}
