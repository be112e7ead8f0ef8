// The 3D view that the dashboard and the overlay share.
import * as THREE from "three";
import * as vec3 from "../../math/vec3.ts";
import { cameraSchema, type CameraState, type CameraStep, OrbitCamera } from "../../motion/orbit-camera.ts";
import { LiveBlend } from "../blend.ts";
import type { Feed } from "../feed.ts";
import { Framing, type Group } from "./framing.ts";
import { sensedSize, SensedSkeletons } from "./sensed.ts";
import { inGltfSpace, type Show } from "./show.ts";
import { ADULT } from "./stature.ts";
import { Studio } from "./studio.ts";
import { Troupe } from "./troupe.ts";

export class Viewer {
  readonly camera = new OrbitCamera();
  readonly troupe = new Troupe();
  /** How much of the step that has just passed the camera's keys were down for. */
  keysHeld: ((seconds: number) => CameraStep["held"]) | undefined;
  /** Frames drawn so far. */
  drawn = 0;
  /** Whether the camera frames the people by itself. */
  automatic = true;
  readonly #studio: Studio;
  readonly #sensed = new SensedSkeletons();
  readonly #framing = new Framing();
  #live: Show | undefined;
  #recording: Show | undefined;
  #framed = false;

  constructor(canvas: HTMLCanvasElement, readonly kind: "dashboard" | "overlay", feed: Feed) {
    this.#studio = new Studio(canvas, kind === "overlay" ? "shadow" : "tiles");
    this.#studio.scene.add(this.troupe.object, this.#sensed.object);

    const blend = new LiveBlend();
    let rigs = "";
    feed.on("pose", (frame) => blend.push(frame, performance.now()));
    feed.on("connection", ({ state }) => (state === "lost" || state === "refused") && blend.clear());
    feed.on("cast", (cast) => {
      // A pose means nothing on another skeleton.
      const earlier = rigs;
      rigs = JSON.stringify([cast.skeleton, cast.rigs]);
      if (rigs !== earlier) blend.clear();
      this.#live = inGltfSpace({ header: cast, models: cast.models, at: (nowMs) => blend.at(nowMs) });
      this.play(this.#recording);
    });

    let lastMs = performance.now();
    const tick = (): void => {
      requestAnimationFrame(tick);
      const nowMs = performance.now();
      this.#draw(nowMs, Math.min((nowMs - lastMs) / 1000, 0.5));
      lastMs = nowMs;
    };
    requestAnimationFrame(tick);
  }

  get canDraw(): boolean {
    return this.#studio.renderer !== undefined;
  }

  /** Shows a recording in the stage's place or, without one, the stage again. */
  play(recording: Show | undefined): void {
    this.#recording = recording;
    const show = this.#recording ?? this.#live;
    if (show) this.troupe.cast(show.header, show.models);
  }

  /** Takes the director's camera, or goes back to framing the people when there is none. */
  obey(director: CameraState | null): void {
    if (!director) return this.resetCamera();
    this.automatic = false;
    this.camera.set(director);
    if (!this.#framed) this.camera.cut();
    this.#framed = true;
  }

  resetCamera(): void {
    this.camera.set(cameraSchema.parse({}));
    this.#framing.reset();
    this.automatic = true;
  }

  #draw(nowMs: number, seconds: number): void {
    const show = this.#recording ?? this.#live, moment = show?.at(nowMs);
    const avatars = this.troupe.show(moment?.poses ?? [], this.kind === "dashboard" && !this.#recording, seconds);
    const doubled = this.#sensed.show(moment?.skeletons ?? [], avatars, seconds);
    if (avatars.length > 0) {
      const beside = doubled.map((avatar) => vec3.add(avatar.position("hips"), [this.#sensed.aside, 0, 0]));
      const heights = [...avatars.map(({ height }) => height), ...doubled.map((one) => sensedSize(one) * ADULT.height)];
      const places = [...avatars.map((avatar) => avatar.position("hips")), ...beside];
      this.#attendTo({ places, height: Math.max(...heights) }, seconds);
    }
    const { follow } = this.camera.state;
    const subject = avatars.find(({ object }) => object.name === (follow?.person ?? moment?.poses[0]?.id ?? ""));
    this.#studio.render(this.camera.advance(seconds, {
      held: this.keysHeld?.(seconds),
      followed: follow ? subject?.followed(follow.bone) : undefined,
      obstacles: avatars.flatMap((avatar) => avatar.capsules()),
    }));
    this.drawn++;
  }

  #attendTo(group: Group, seconds: number): void {
    const bounds = new THREE.Box3().setFromArray(group.places.flat()).getBoundingSphere(new THREE.Sphere());
    this.#studio.light(bounds.center.setY(group.height / 2), bounds.radius + 0.9 * group.height);
    if (!this.automatic) return;
    this.camera.set(this.#framing.step(group, this.camera.state, this.#studio.aspect, seconds));
    if (!this.#framed) this.camera.cut();
    this.#framed = true;
  }
}
