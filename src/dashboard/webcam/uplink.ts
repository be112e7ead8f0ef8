// Gets the newest frame to the stage, as the bridge does: one request is under way at a time and one frame waits, so a
// slow network costs frames, never latency.
import { PosewireError } from "../../errors.ts";
import { request, stagePath } from "../service.ts";
import type { LandmarkFrame } from "./landmarks.ts";

const TIMEOUT_MS = 3000;

/** What became of the latest frame. One is `dropped` while a replay or another sender has the stage. */
type Delivery =
  | { readonly outcome: "played" | "dropped" | "unreachable" }
  | { readonly outcome: "refused"; readonly detail: string };

/** `randomUUID` is missing from a page that is not secure. */
const newSource = (): string => `webcam-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

export class Uplink {
  delivery: Delivery | undefined;
  #source = newSource();
  #sequence = 0;
  #waiting: LandmarkFrame | undefined;
  #isPosting = false;

  /** Of two senders, a stage plays the later. */
  takeStage(): void {
    this.#source = newSource();
  }

  async offer(frame: LandmarkFrame): Promise<void> {
    this.#waiting = frame;
    if (this.#isPosting) return;
    this.#isPosting = true;
    while (this.#waiting) {
      const body = JSON.stringify({ ...this.#waiting, source: this.#source, sequence: this.#sequence++ });
      this.#waiting = undefined;
      this.delivery = await post(body);
    }
    this.#isPosting = false;
  }
}

async function post(body: string): Promise<Delivery> {
  const init = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  try {
    const response = await request(`${stagePath}/frames`, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return { outcome: (await response.json()).accepted > 0 ? "played" : "dropped" };
  } catch (error) {
    const isRefusal = error instanceof PosewireError && error.code !== "unreachable";
    return isRefusal ? { outcome: "refused", detail: error.message } : { outcome: "unreachable" };
  }
}
