// The stage as paper cut-outs, seen from the front: the same poses, painted on a 2D canvas in their parts' orders.
import * as THREE from "three";
import { clamp, DEGREE } from "../../math/scalar.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { HUMANOID_CUTOUT } from "../../motion/parts-humanoid.ts";
import { type Cutout, type Part, type Shape, type Slot, splitParts } from "../../motion/parts.ts";
import type { Pose } from "../../retarget/document.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import { Avatar } from "./avatar.ts";
import { bufferSize } from "./canvas-size.ts";
import { lowPolyMesh } from "./figure-meshes.ts";
import { buildFigure } from "./figure.ts";
import { lips } from "./mouth.ts";
import { buildShapes, DEFAULT_COLOR, Prop } from "./prop.ts";
import { type Playback, rigsOf } from "./playback.ts";
import { measureRig } from "./rig-size.ts";

/** Metres: the width of the ink round a part, and the room that a character is given above its root and to each side. */
const OUTLINE = 0.007, HEADROOM = 2.15, SIDE_MARGIN = 1;
/** Metres by which one shoulder is nearer than the other, in someone who counts as seen from the side. */
const SIDE_ON = 0.18;
const INK = "#1b1f28";
/** The slots of a face, which have no outline and follow the expressions. */
const FEATURES = /_eye$|^mouth$/;

/** A line with round ends, in metres. A closed one is filled too. */
interface Stroke {
  readonly path: Path2D;
  readonly width: number;
  readonly color: string;
  readonly closed: boolean;
  readonly outlined: boolean;
}

interface CutoutRig {
  readonly cutout: Cutout;
  /** Takes the pose, and gives the matrix from a slot's space to the stage's. */
  pose(pose: Pose): (slot: Slot) => THREE.Matrix4;
}

function cutoutRigsOf({ header, scene }: Playback): Map<string, CutoutRig> {
  return new Map(
    rigsOf(header).map(([name, rig]): [string, CutoutRig] => {
      if (scene && Object.hasOwn(scene.items, name)) {
        const prop = new Prop(rig, buildShapes(rig.skeleton, [])), { nodes } = prop.body;
        const slotMatrix = ({ bone }: Slot): THREE.Matrix4 =>
          (nodes.find(({ name }) => name === bone) ?? nodes[0]).matrixWorld;
        return [name, { cutout: scene.items[name], pose: (pose) => (prop.setPose(pose), slotMatrix) }];
      }
      const rigSize = measureRig(rig), figure = buildFigure(rig, rigSize, lowPolyMesh);
      const avatar = new Avatar(rig, rigSize, figure);
      const slotMatrix = ({ bone }: Slot): THREE.Matrix4 => figure.partMatrix(bone as HumanBone);
      return [name, { cutout: scene?.cutout ?? HUMANOID_CUTOUT, pose: (pose) => (avatar.setPose(pose), slotMatrix) }];
    }),
  );
}

/** Closed outlines, or one open line, in the slot's space. `feature` is the slot's name, if it is part of a face. */
function linesOf(
  feature: string | undefined,
  shape: Shape,
  values: Pose["values"],
): { lines: Vec3[][]; radius: number } {
  if (shape.kind === "box") {
    const corner = (bits: number): Vec3 =>
      shape.centre.map((middle, axis) => middle + ((bits >> axis & 1) - 0.5) * shape.size[axis]) as unknown as Vec3;
    const faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    return { lines: faces.map((face) => face.map(corner)), radius: 0 };
  }
  if (shape.kind === "arc") {
    const { centre: [x, y, z], radius, from, to } = shape, steps = clamp(Math.ceil(Math.abs(to - from) / 6), 1, 120);
    const angles = Array.from({ length: steps + 1 }, (_, step) => (from + (to - from) * step / steps) * DEGREE);
    return { lines: [angles.map((a) => [x + radius * Math.sin(a), y, z + radius * Math.cos(a)])], radius: shape.tube };
  }
  const [, y, z] = shape.from;
  if (feature === "mouth") {
    const edge = lips(values), lip = (side: "upper" | "lower"): Vec3[] => edge.map((at) => [at.x, y + at[side], z]);
    return { lines: [[...lip("upper"), ...lip("lower").reverse()]], radius: 0.002 };
  }
  if (feature?.endsWith("_eye") && (values?.blink ?? 0) > 0.5) {
    return { lines: [[-0.01, 0.01].map((aside) => [shape.from[0] + aside, y - 0.008, z])], radius: 0.003 };
  }
  return { lines: [[shape.from, shape.to]], radius: shape.radius };
}

function strokesOf({ name, shape, color = DEFAULT_COLOR }: Slot, matrix: THREE.Matrix4, pose: Pose): Stroke[] {
  const isFeature = !pose.attachedTo && FEATURES.test(name), facesAway = matrix.elements[10] < -0.2;
  if (!shape || isFeature && facesAway) return [];
  const { lines, radius } = linesOf(isFeature ? name : undefined, shape, pose.values), point = new THREE.Vector3();
  const width = 2 * radius * Math.cbrt(Math.abs(matrix.determinant()));
  return lines.map((line) => {
    const path = new Path2D(), closed = shape.kind === "box" || isFeature && name === "mouth";
    for (const vertex of line) path.lineTo(point.set(...vertex).applyMatrix4(matrix).x, point.y);
    if (closed) path.closePath();
    return { path, width, color, closed, outlined: !isFeature };
  });
}

/** For a pose that has no parts of its own, and so may be seen from any side: an arm on the far side goes behind. */
function partsOf(cutout: Cutout, pose: Pose, slotMatrix: (slot: Slot) => THREE.Matrix4): Part[] {
  const parts = splitParts(cutout);
  if (pose.attachedTo) return parts;
  const depthOf = (bone: string): number => slotMatrix({ name: "", bone }).elements[14];
  const depthGap = depthOf("leftUpperArm") - depthOf("rightUpperArm"), side = depthGap > 0 ? "right" : "left";
  if (Math.abs(depthGap) < SIDE_ON) return parts;
  const far = cutout.slots.filter(({ bone }) => bone.startsWith(side) && /Arm|Hand/.test(bone)).map(({ name }) => name);
  const others = parts.map(({ order, slots }) => ({ order, slots: slots.filter((name) => !far.includes(name)) }));
  return [{ order: cutout.baseOrder, slots: far }, ...others];
}

export class CutoutView {
  readonly #context: CanvasRenderingContext2D;
  #playback: Playback | undefined;
  #rigs = new Map<string, CutoutRig>();
  /** The area in view, in metres. It only ever grows, so that the picture holds still. */
  readonly #bounds = new THREE.Box2();

  constructor(readonly canvas: HTMLCanvasElement, readonly hasFloor: boolean) {
    this.#context = canvas.getContext("2d")!;
  }

  reframe(): void {
    this.#bounds.makeEmpty();
  }

  draw(playback: Playback | undefined, poses: readonly Pose[]): void {
    if (playback && playback !== this.#playback) this.#rigs = cutoutRigsOf(this.#playback = playback);
    const parts = this.#parts(poses), context = this.#context;
    this.#beginFrame();
    for (const strokes of parts) {
      // One outline round a whole part, so that its pieces read as one sheet of paper.
      for (const { path, width, outlined } of strokes) if (outlined) this.#stroke(path, width + 2 * OUTLINE, INK);
      for (const { path, width, color, closed } of strokes) {
        if (width > 0) this.#stroke(path, width, color);
        context.fillStyle = color;
        if (closed) context.fill(path);
      }
    }
  }

  /** Back to front. Flat characters share one sheet and go by their orders alone; others also stand behind each other. */
  #parts(poses: readonly Pose[]): Stroke[][] {
    const depths = new Map(poses.map(({ id, root, hips, parts }) => [id, parts ? 0 : root?.position[2] ?? hips[2]]));
    return poses.flatMap((pose) => {
      const cutoutRig = this.#rigs.get(pose.rig ?? this.#playback!.header.rig);
      if (!cutoutRig) return [];
      const { cutout } = cutoutRig,
        slotMatrix = cutoutRig.pose(pose),
        depth = depths.get(pose.attachedTo?.id ?? pose.id) ?? 0;
      if (!pose.attachedTo) {
        const x = slotMatrix({ name: "", bone: "hips" }).elements[12], y = pose.root?.position[1] ?? 0;
        this.#bounds.expandByPoint(new THREE.Vector2(x - SIDE_MARGIN, y));
        this.#bounds.expandByPoint(new THREE.Vector2(x + SIDE_MARGIN, y + HEADROOM));
      }
      return (pose.parts ?? partsOf(cutout, pose, slotMatrix)).map(({ order, slots }) => {
        const found = slots.flatMap((name) => cutout.slots.find((slot) => slot.name === name) ?? []);
        return { depth, order, strokes: found.flatMap((slot) => strokesOf(slot, slotMatrix(slot), pose)) };
      });
    }).sort((a, b) => a.depth - b.depth || a.order - b.order).map(({ strokes }) => strokes);
  }

  /** Clears the canvas, and leaves the context's transform in metres with +Y up. */
  #beginFrame(): void {
    const { canvas } = this, { width, height } = bufferSize(canvas);
    const context = this.#context, { min, max } = this.#bounds;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.reset();
    if (this.#bounds.isEmpty()) return;
    const scale = Math.min(width / (max.x - min.x), 0.84 * height / (max.y - min.y));
    const ground = Math.min(0.88 * height, 0.6 * height + scale * (max.y - min.y) / 2);
    context.fillStyle = "#565c6955";
    if (this.hasFloor) context.fillRect(0, ground - 0.12 * scale, width, height);
    context.setTransform(scale, 0, 0, -scale, (width - scale * (min.x + max.x)) / 2, ground + scale * min.y);
    context.lineCap = context.lineJoin = "round";
  }

  #stroke(path: Path2D, lineWidth: number, strokeStyle: string): void {
    Object.assign(this.#context, { lineWidth, strokeStyle }).stroke(path);
  }
}
