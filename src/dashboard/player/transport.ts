// The player's clock and its track: play, scrub, and the two handles that trim. The track counts frames.
import { clamp } from "../../math/scalar.ts";
import { SAME_SECONDS } from "../../math/time.ts";
import type { PoseFrame } from "../../retarget/document.ts";
import type { TimeSpan } from "../../retarget/edit/options.ts";
import { frameAt, type PoseSnapshot, snapshotAt } from "../blend.ts";
import { byId, clockText, setText } from "../dom.ts";
import type { ChosenOptions } from "./queries.ts";

const spanOf = (frames: readonly PoseFrame[]): TimeSpan => [frames[0].time, frames.at(-1)!.time];

export class Transport {
  readonly #scrub = byId<HTMLInputElement>("scrub");
  readonly #handles = ["trim-from", "trim-to"].map((id) => byId<HTMLInputElement>(id));
  #whole: readonly PoseFrame[] = [];
  /** What will be downloaded, once that is known. Outside it, the whole recording is shown. */
  #clip: readonly PoseFrame[] | undefined;
  #seconds = 0;
  #lastMs = 0;
  #isPlaying = false;
  /** A handle is being dragged, which holds the clock until it is let go. */
  #isTrimming = false;

  /** `onTrim` is given `from` or `to`, which is empty at the recording's own end. */
  constructor(onTrim: (change: ChosenOptions) => void) {
    byId("play").onclick = () => this.#setPlaying(!this.#isPlaying);
    this.#scrub.oninput = () => {
      this.#setPlaying(false);
      this.#seconds = this.#timeAt(this.#scrub);
    };
    const [from, to] = this.#handles;
    for (const handle of this.#handles) {
      handle.oninput = () => {
        const [least, most] = handle === from ? [0, to.valueAsNumber - 1] : [from.valueAsNumber + 1, +to.max];
        handle.valueAsNumber = clamp(handle.valueAsNumber, least, most);
        this.#isTrimming = true;
        this.#clip = undefined;
        this.#seconds = this.#timeAt(handle);
        this.#showSpans();
      };
      // A handle that is let go where it began fires no `change` event.
      handle.onchange = handle.onpointerup = handle.onblur = () => {
        if (!this.#isTrimming) return;
        this.#isTrimming = false;
        const isAtEnd = handle.value === (handle === from ? "0" : handle.max);
        onTrim({ [handle === from ? "from" : "to"]: isAtEnd ? "" : String(+this.#timeAt(handle).toFixed(3)) });
      };
    }
  }

  restart(): void {
    this.#seconds = -Infinity;
    this.#lastMs = performance.now();
    this.#setPlaying(true);
  }

  show(whole: readonly PoseFrame[], clip: readonly PoseFrame[] | undefined, { from, to }: ChosenOptions): void {
    if (this.#isTrimming) return;
    [this.#whole, this.#clip] = [whole, clip];
    for (const input of [this.#scrub, ...this.#handles]) input.max = String(whole.length - 1);
    const first = whole.findIndex(({ time }) => !(time < +from - SAME_SECONDS));
    this.#handles[0].valueAsNumber = first < 0 ? whole.length - 1 : first;
    this.#handles[1].valueAsNumber = frameAt(whole, to ? +to + SAME_SECONDS : Infinity);
    this.#showSpans();
  }

  /** Moves the clock on. */
  at(nowMs: number): PoseSnapshot {
    const [start, end] = this.#kept, step = (nowMs - this.#lastMs) / 1000;
    this.#lastMs = nowMs;
    const isKept = (): boolean => this.#seconds >= start - SAME_SECONDS && this.#seconds <= end + SAME_SECONDS;
    if (this.#isPlaying && !this.#isTrimming) {
      this.#seconds = isKept() && end > start ? start + (this.#seconds - start + step) % (end - start) : start;
    }
    const [first, last] = spanOf(this.#whole), seconds = clamp(this.#seconds, first, last);
    this.#scrub.valueAsNumber = frameAt(this.#whole, seconds);
    setText(byId("player-time"), `${clockText(seconds)} / ${clockText(last)}`);
    return snapshotAt(isKept() && this.#clip || this.#whole, seconds);
  }

  /** The seconds that will be downloaded. A loop keeps only part of what lies between the handles. */
  get #kept(): TimeSpan {
    return this.#clip ? spanOf(this.#clip) : [this.#timeAt(this.#handles[0]), this.#timeAt(this.#handles[1])];
  }

  #timeAt({ valueAsNumber: frame }: HTMLInputElement): number {
    return this.#whole[frame].time;
  }

  #showSpans(): void {
    const [start, end] = this.#kept, frames = this.#handles.map(({ valueAsNumber }) => valueAsNumber);
    const kept = [start, end].map((time) => frameAt(this.#whole, time + SAME_SECONDS));
    for (const [id, [first, last]] of [["trim-span", frames], ["kept-span", kept]] as const) {
      const percent = (frames: number): string => `${100 * frames / (this.#whole.length - 1 || 1)}%`;
      Object.assign(byId(id).style, { left: percent(first), width: percent(last - first) });
    }
    for (const input of this.#handles) input.ariaValueText = clockText(this.#timeAt(input));
    setText(byId("player-kept"), `keeps ${Math.max(0, end - start).toFixed(1)} s`);
  }

  #setPlaying(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    setText(byId("play"), isPlaying ? "Pause" : "Play");
  }
}
