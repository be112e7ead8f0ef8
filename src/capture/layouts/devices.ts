import { option, PosewireError, quote } from "../../errors.ts";
import type { WarnOnce } from "../frame.ts";
import { orGive, type Reading } from "../options.ts";

/** A column with more values than this is still reported, but not kept whole. */
const MAX_LISTED = 8;

/** Picks one sensor's frames from a recording that holds several sensors': the one that is asked for, or the first. */
export class DeviceFilter {
  readonly #options: Reading;
  readonly #seen = new Set<string>();
  #chosen: string | undefined;

  constructor(options: Reading) {
    this.#options = options;
    this.#chosen = options.device;
  }

  /** Whether to read a record from this device. One that names none is read. */
  accepts(device: string | undefined): boolean {
    if (!device) return true;
    this.#chosen ??= device;
    if (this.#seen.size < MAX_LISTED || device === this.#chosen) this.#seen.add(device);
    return device === this.#chosen;
  }

  finish(warn: WarnOnce): void {
    const chosen = this.#chosen;
    if (chosen === undefined) return;
    const others = [...this.#seen].filter((id) => id !== chosen).map((id) => quote(id)).join(", ");
    if (!this.#seen.has(chosen)) {
      const remedy = others ? `it has only ${others}. Give one of those` : "it names no sensors. Leave the option out";
      const fault = `The option ${option("device")} is ${quote(chosen)}, which is not in the recording`;
      throw new PosewireError("unknown-device", `${fault}: ${remedy}.`);
    }
    if (!others || this.#options.device !== undefined) return;
    warn(
      "several-devices",
      `The recording is from several sensors. Only ${quote(chosen)} was read, and not ${others}. ` +
        `To read another, give it a file of its own${orGive(this.#options, "device")}.`,
    );
  }
}
