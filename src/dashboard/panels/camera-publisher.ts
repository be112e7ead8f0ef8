// Sends a director's camera to the stage, and notices when another page has taken the shot.
import type { CameraState } from "../../motion/orbit-camera.ts";
import { send, stagePath } from "../service.ts";

const CAMERA_PATH = `${stagePath}/camera`;
/** Milliseconds for which the last director's moves may still arrive, and for the feed to bring the stage's camera. */
const HANDOVER_MS = 1500;
/** How many of its own states it can recognise. A service that has restarted gives back one from some time ago. */
const MAX_REMEMBERED = 2000;

const signatureOf = ({ target, yaw, pitch, distance, height, pan, focalLength, follow }: CameraState): string =>
  String([target, yaw, pitch, distance, height, pan, focalLength, follow?.bone, follow?.person, follow?.turn]);

export class CameraPublisher {
  /** The last state that was sent, as JSON. Empty when the next must be sent whatever it is. */
  #sent = "";
  #sending: Promise<unknown> | undefined;
  /** The signatures of the states that this page has sent. */
  readonly #own: string[] = [];
  #beganMs = -Infinity;
  /** Nothing is sent before this time, since another director may have taken over without our having heard. */
  #quietUntilMs = 0;

  begin(): void {
    this.#sent = "";
    this.#beganMs = performance.now();
    this.#quietUntilMs = 0;
  }

  /** The service may have restarted meanwhile, and lost the camera's last move. */
  setConnected(isConnected: boolean): void {
    this.#sent = "";
    this.#quietUntilMs = isConnected ? performance.now() + HANDOVER_MS : Infinity;
  }

  /** Sends the camera if it has changed, one request at a time. */
  publish(state: CameraState): void {
    // Each viewer follows a bone for itself, so the bone's movement need not be published.
    const key = JSON.stringify(state.follow ? { ...state, target: null, targetRotation: null } : state);
    if (this.#sending || key === this.#sent || performance.now() < this.#quietUntilMs) return;
    this.#sent = key;
    if (this.#own.push(signatureOf(state)) > MAX_REMEMBERED) this.#own.shift();
    // A failure shows as a lost feed, and the feed's return sends the camera again.
    this.#sending = send("PUT", CAMERA_PATH, state).catch(() => {}).finally(() => this.#sending = undefined);
  }

  /** Whether the stage's camera is that of a director who came later. */
  hasLostTo(state: CameraState): boolean {
    if (this.#own.includes(signatureOf(state))) return false;
    this.#sent = "";
    return performance.now() - this.#beganMs > HANDOVER_MS;
  }

  async withdraw(): Promise<void> {
    await this.#sending;
    await send("DELETE", CAMERA_PATH);
  }
}
