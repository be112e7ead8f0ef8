// The choice of what to track: a camera, a video, or nothing. Starting one stops the other.
import { byId, messageOf, setChoices, setText } from "../dom.ts";
import { listCameras } from "./camera.ts";
import { Preview } from "./preview.ts";
import { checkCanTrack, type TrackedVideo, WebcamSession } from "./session.ts";

const CAMERA_KEY = "posewire-camera";

/** Sends `change` when a session starts or ends. */
export class Sources extends EventTarget {
  session: WebcamSession | undefined;
  /** Why the last session ended or could not begin, with what to do. */
  failure: string | undefined;
  readonly #preview = new Preview(byId("preview"));
  readonly #choice = byId<HTMLSelectElement>("camera-choice");

  constructor() {
    super();
    byId("camera-start").onclick = () => this.#trackCamera();
    byId("camera-toggle").onclick = () => this.session && !this.session.file ? this.#stop() : this.#trackCamera();
    byId("video-cancel").onclick = () => this.#stop();
    this.#choice.onchange = () => {
      localStorage.setItem(CAMERA_KEY, this.#choice.value);
      if (this.session && !this.session.file) this.#trackCamera();
    };
    navigator.mediaDevices?.addEventListener("devicechange", () => this.#listCameras());
    // A page that the browser keeps for its Back button must not keep the camera.
    addEventListener("pagehide", () => this.#stop());
    this.#listCameras();
    checkCanTrack().catch((error) => !this.session && error.code !== "unreachable" && this.#stop(messageOf(error)));
  }

  /** Resolves with nothing if it fails or is cancelled. */
  trackVideo(file: File): Promise<TrackedVideo | undefined> {
    return this.#run(file, (session) => session.trackVideo());
  }

  #trackCamera(): void {
    this.#run(undefined, (session) =>
      session.trackCamera(this.#choice.value || undefined, (id) => {
        if (id) localStorage.setItem(CAMERA_KEY, id);
        this.#listCameras();
      }));
  }

  async #run<Result>(
    file: File | undefined,
    work: (session: WebcamSession) => Promise<Result>,
  ): Promise<Result | undefined> {
    const busyWith = this.session?.file;
    if (busyWith && !confirm(`${busyWith.name} is still being tracked. Give it up?`)) return;
    this.#stop();
    const session = new WebcamSession(this.#preview, file);
    this.#set(session);
    try {
      await checkCanTrack();
      if (session !== this.session) return;
      const result = await work(session);
      if (session === this.session) this.#stop();
      return result;
    } catch (error) {
      if (session === this.session) this.#stop(messageOf(error));
    }
  }

  #stop(failure?: string): void {
    this.session?.stop();
    this.#preview.clear();
    this.#set(undefined, failure);
  }

  #set(session: WebcamSession | undefined, failure?: string): void {
    this.session = session;
    this.failure = failure;
    byId("welcome").hidden = session !== undefined;
    setText(byId("camera-toggle"), session && !session.file ? "Stop the camera" : "Start the camera");
    this.dispatchEvent(new Event("change"));
  }

  async #listCameras(): Promise<void> {
    const cameras = await listCameras(), wanted = localStorage.getItem(CAMERA_KEY);
    const [chosen] = cameras.find(([id]) => id === wanted) ?? cameras[0] ?? [""];
    setChoices(this.#choice, cameras.length > 0 ? cameras : [["", "The default camera"]], chosen);
  }
}
