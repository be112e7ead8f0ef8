// The view that the dashboard and the overlay share.
import * as THREE from "three";
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { cameraSchema, type CameraState, type CameraStep, OrbitCamera } from "../../motion/orbit-camera.ts";
import type { Pose } from "../../retarget/document.ts";
import type { SensedSkeleton } from "../../stage/protocol.ts";
import type { SceneInput } from "../../stage/scene/schema.ts";
import { LiveBlend } from "../blend.ts";
import type { FeedClient } from "../feed.ts";
import { FramePacer } from "../software-webgl.ts";
import type { Avatar } from "./avatar.ts";
import { BoneLight } from "./bone-light.ts";
import { CutoutView } from "./cutout.ts";
import { Framing, type Group, MAX_SHOT_DISTANCE } from "./framing.ts";
import { measuredFrom, originFor } from "./origin.ts";
import { sensedSize, SensedSkeletons } from "./sensed.ts";
import { inGltfSpace, type Playback } from "./playback.ts";
import { ADULT } from "./rig-size.ts";
import { SceneRenderer } from "./scene-renderer.ts";
import { CharacterViews, isInCrowd } from "./character-views.ts";
import { VolumeViews } from "./volume-views.ts";

/** A scene's own camera is taken to be set for a picture this wide, and steps back from a narrower one. */
const AUTHORED_ASPECT = 1.4;
/** Degrees. From higher up, people who spread over the floor do not hide each other. */
const OVERVIEW_PITCH = 22;
/** Metres: the most that a camera's target may be from the origin. */
const MAX_TARGET_DISTANCE = 1e6;

/** `cutout` or `3d`. Without it, a scene with flat characters is shown as cut-outs. */
const ASKED_VIEW = new URLSearchParams(location.search).get("view");

function withTargetInRange(state: CameraState): CameraState {
  const target = state.target.map((value) => clamp(value, -MAX_TARGET_DISTANCE, MAX_TARGET_DISTANCE));
  return { ...state, target: vec3.read(target) };
}

const moved = (state: CameraState, by: Vec3): CameraState =>
  withTargetInRange({ ...state, target: vec3.add(state.target, by) });

/** What of a scene decides where the camera starts. A scene that was only edited keeps its key, and so its view. */
const layoutKey = (scene: SceneInput | undefined): string | undefined =>
  scene && JSON.stringify([
    scene.camera,
    scene.crowds?.map(({ id, routes }) => [id, routes]),
    scene.characters?.map(({ id, flat, position, route }) => [id, flat, position, route]),
  ]);

export class Viewport {
  readonly camera = new OrbitCamera({}, { distance: [0.2, MAX_SHOT_DISTANCE] });
  readonly characters = new CharacterViews();
  readonly volumes = new VolumeViews();
  readonly boneLight = new BoneLight();
  /** How much of the step that has just passed the camera's keys were down for. */
  keysHeld: ((seconds: number) => CameraStep["held"]) | undefined;
  /** Frames drawn so far. */
  drawn = 0;
  /** Whether the camera frames the people by itself. */
  automatic = true;
  /** Positions in the scene to keep in the picture besides the people. */
  landmarks: readonly Vec3[] = [];
  /** Called after each frame is drawn. */
  onDrawn: (() => void) | undefined;
  readonly sceneRenderer: SceneRenderer;
  readonly #cutout: CutoutView;
  readonly #sensed = new SensedSkeletons();
  readonly #framing = new Framing();
  #live: Playback | undefined;
  #recording: Playback | undefined;
  /** Whether the camera has had its first shot of what is shown. */
  #framed = false;
  /** Whether other viewers follow this camera. */
  #directs = false;
  /** Metres by which the last framing looked aside, to take in the sensed skeletons. */
  #aside = 0;
  #scene: SceneInput | undefined;
  /** The camera that another page directs, while this one follows it. */
  #director: CameraState | null = null;
  /** Unknown until a scene's first people appear. */
  #origin: Vec3 | undefined = vec3.ZERO;

  constructor(
    canvas: HTMLCanvasElement,
    cutoutCanvas: HTMLCanvasElement,
    readonly kind: "dashboard" | "overlay",
    feed: FeedClient,
  ) {
    this.sceneRenderer = new SceneRenderer(canvas, kind === "overlay" ? "shadow" : "tiles");
    this.sceneRenderer.scene.add(
      this.characters.object,
      this.volumes.object,
      this.boneLight.object,
      this.#sensed.object,
    );

    this.#cutout = new CutoutView(cutoutCanvas, kind === "dashboard");
    this.flat = ASKED_VIEW === "cutout";

    const blend = new LiveBlend();
    let rigs = "";
    feed.on("pose", (frame) => blend.push(frame, performance.now()));
    feed.on("connection", ({ state }) => (state === "lost" || state === "refused") && blend.clear());
    feed.on("cast", (cast) => {
      // A pose means nothing on another skeleton.
      const earlier = rigs;
      rigs = JSON.stringify([cast.skeleton, cast.rigs]);
      if (rigs !== earlier) blend.clear();
      const { models, scene } = cast;
      this.#live = inGltfSpace({ header: cast, models, scene, at: (nowMs) => blend.at(nowMs) });
      if (this.#setScene(cast.settings.scene as SceneInput | undefined)) blend.clear();
      this.play(this.#recording);
    });

    let lastMs = performance.now();
    const draw = (): void => {
      const nowMs = performance.now();
      this.#draw(nowMs, Math.min((nowMs - lastMs) / 1000, 0.5));
      lastMs = nowMs;
    };
    const gl = this.sceneRenderer.renderer?.getContext(), pacer = gl && new FramePacer(gl as WebGL2RenderingContext);
    const tick = (): void => {
      requestAnimationFrame(tick);
      if (pacer) pacer.offer(performance.now(), draw);
      else draw();
    };
    requestAnimationFrame(tick);
  }

  get canDraw(): boolean {
    return this.sceneRenderer.renderer !== undefined;
  }

  /** Whether it shows cut-outs in place of the 3D picture. */
  get flat(): boolean {
    return !this.#cutout.canvas.hidden;
  }

  set flat(flat: boolean) {
    this.#cutout.canvas.hidden = !flat;
    this.sceneRenderer.canvas.style.visibility = flat ? "hidden" : "";
    this.#cutout.reframe();
  }

  /** The position in the scene that is the origin of all that the page draws, and of its camera. */
  get origin(): Vec3 {
    return !this.#recording && this.#origin || vec3.ZERO;
  }

  /** The camera in the scene's coordinates, as other viewers need it, and not relative to `origin`. */
  get sceneCamera(): CameraState {
    return moved(this.camera.state, this.origin);
  }

  get showsScene(): boolean {
    return this.#scene !== undefined && !this.#recording;
  }

  /** A director frames the characters alone, as the overlay shows them. */
  set directs(directs: boolean) {
    if (directs === this.#directs) return;
    this.#directs = directs;
    this.#framing.reset();
    if (directs && !this.automatic) this.camera.set(moved(this.camera.state, [-this.#aside, 0, 0]));
    this.#aside = 0;
  }

  /** Shows a recording in the stage's place or, without one, the stage again. */
  play(recording: Playback | undefined): void {
    const switched = Boolean(recording) !== Boolean(this.#recording);
    this.#recording = recording;
    const playback = this.#recording ?? this.#live;
    if (playback) this.characters.setRigs(playback);
    if (switched && this.#scene) this.#reframe();
  }

  /** Takes the director's camera, or goes back to its own when there is none. */
  followDirector(director: CameraState | null): void {
    if (!director) return this.resetCamera();
    this.#director = director;
    this.#holdCamera(director);
  }

  /** Keeps the camera where it is, but does not go back to the director's for a new scene. */
  leaveDirector(): void {
    this.#director = null;
  }

  /** To the scene's camera, or else to framing the people. */
  resetCamera(): void {
    const scene = this.showsScene ? this.#scene : undefined;
    this.#director = null;
    this.#cutout.reframe();
    this.#framing.reset();
    if (scene?.camera) {
      const state = cameraSchema.parse(scene.camera), back = Math.max(1, AUTHORED_ASPECT / this.sceneRenderer.aspect);
      return this.#holdCamera({ ...state, distance: Math.min(state.distance * back, MAX_SHOT_DISTANCE) });
    }
    const roams = scene?.crowds?.length || scene?.characters?.some(({ path, route }) => path ?? route);
    this.camera.set(cameraSchema.parse(roams ? { pitch: OVERVIEW_PITCH } : {}));
    this.automatic = true;
  }

  /** Ends automatic framing. `state` is in the scene's coordinates. */
  #holdCamera(state: CameraState): void {
    this.automatic = false;
    this.#aside = 0;
    this.#moveCamera(moved(state, vec3.scale(this.origin, -1)));
  }

  /** Cuts to the first shot, and glides to later ones. */
  #moveCamera(state: CameraState): void {
    this.camera.set(state);
    if (!this.#framed) this.camera.cut();
    this.#framed = true;
  }

  #reframe(): void {
    this.#framed = false;
    this.followDirector(this.#director);
  }

  /** Says whether it is another scene, and then starts its view afresh. */
  #setScene(scene: SceneInput | undefined): boolean {
    const isNew = layoutKey(scene) !== layoutKey(this.#scene);
    this.#scene = scene;
    if (!isNew) return false;
    this.flat = ASKED_VIEW ? ASKED_VIEW === "cutout" : scene?.characters?.some(({ flat }) => flat) ?? false;
    this.#origin = scene ? undefined : vec3.ZERO;
    this.#reframe();
    return true;
  }

  /** Moves the origin to the action when a scene opens, and again if everyone has gone far from it. */
  #localPoses(poses: readonly Pose[]): readonly Pose[] {
    if (!this.showsScene || !poses[0]?.root) return poses;
    const strayed = (origin: Vec3): boolean =>
      poses.every(({ root }) => vec3.distance(root!.position, origin) > 2 * MAX_SHOT_DISTANCE);
    if (!this.#origin || strayed(this.#origin)) {
      const before = this.origin;
      this.#origin = originFor(poses);
      if (vec3.distance(before, this.#origin) > 0) this.#reframe();
    }
    return measuredFrom(this.#origin, poses);
  }

  #draw(nowMs: number, seconds: number): void {
    const playback = this.#recording ?? this.#live,
      snapshot = playback?.at(nowMs),
      poses = this.#localPoses(snapshot?.poses ?? []);
    // Read in either view, or keys that were held over the cut-outs would move the camera once it is back.
    const held = this.keysHeld?.(seconds);
    if (this.flat) this.#cutout.draw(playback, poses);
    else this.#draw3d(poses, snapshot?.skeletons ?? [], seconds, held);
    this.drawn++;
    this.onDrawn?.();
  }

  #draw3d(
    poses: readonly Pose[],
    skeletons: readonly SensedSkeleton[],
    seconds: number,
    held: CameraStep["held"],
  ): void {
    const standIn = this.kind === "dashboard" && !this.#recording && !this.#scene;
    const avatars = this.characters.update(poses, standIn, seconds);
    for (const marks of [this.volumes, this.boneLight]) marks.update(avatars, (one) => this.characters.rigNameOf(one));
    const drawn = this.#sensed.update(skeletons, avatars, seconds), withSkeleton = this.#directs ? [] : drawn;
    if (this.automatic) this.#aside = withSkeleton.length > 0 ? this.#sensed.sideOffset / 2 : 0;
    const group = this.#groupOf(poses, avatars, withSkeleton);
    if (group) this.#frameGroup(group, seconds);
    const { follow } = this.camera.state, followed = follow?.person ?? poses[0]?.id ?? "";
    const subject = avatars.find(({ object }) => object.name === followed);
    const view = this.camera.advance(seconds, {
      held,
      followed: follow ? subject?.followed(follow.bone) : undefined,
      obstacles: avatars.flatMap((avatar) => avatar.capsules()),
    });
    this.sceneRenderer.render(view, this.showsScene);
  }

  /** All that the picture should hold, if anyone is in view. `withSkeleton` have a sensed skeleton beside them. */
  #groupOf(poses: readonly Pose[], avatars: readonly Avatar[], withSkeleton: readonly Avatar[]): Group | undefined {
    const crowd = poses.filter((pose) => isInCrowd(pose) && !pose.attachedTo);
    if (avatars.length + crowd.length === 0) return undefined;
    const positions = [
      ...avatars.map((avatar) => avatar.position("hips")),
      ...withSkeleton.map((avatar) => vec3.add(avatar.position("hips"), [this.#sensed.sideOffset, 0, 0])),
      ...crowd.map(({ root }) => root!.position),
      ...this.showsScene ? this.landmarks.map((position) => vec3.sub(position, this.origin)) : [],
    ];
    const height = Math.max(
      ...avatars.map(({ height }) => height),
      ...withSkeleton.map((avatar) => sensedSize(avatar) * ADULT.height),
      crowd.length > 0 ? ADULT.height : 0,
    );
    return { positions, height };
  }

  #frameGroup(group: Group, seconds: number): void {
    const bounds = new THREE.Box3().setFromArray(group.positions.flat()).getBoundingSphere(new THREE.Sphere());
    this.sceneRenderer.fitShadowMap(bounds.center.setY(group.height / 2), bounds.radius + 0.9 * group.height);
    if (!this.automatic) return;
    const { state } = this.camera, shot = this.#framing.step(group, state, this.sceneRenderer.aspect, seconds);
    this.#moveCamera(withTargetInRange({ ...state, ...shot }));
  }
}
