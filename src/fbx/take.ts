// A take, which FBX calls an animation stack: layers of curves, blended into the values of properties.
import { quote } from "../errors.ts";
import type { Trs } from "../math/mat4.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { clamp } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { FbxCurve } from "./curve.ts";
import type { FbxDocument, FbxObject } from "./document.ts";
import type { FbxNode } from "./nodes.ts";
import { ONE, scaledBy } from "./transform.ts";

export const TRANSLATION = "Lcl Translation", ROTATION = "Lcl Rotation", SCALE = "Lcl Scaling";
export const PERCENT = "DeformPercent";
const AXES = ["d|X", "d|Y", "d|Z"];
/** The properties that are read, each with the names of its components. */
const COMPONENTS = new Map([
  [TRANSLATION, AXES],
  [ROTATION, AXES],
  [SCALE, AXES],
  [PERCENT, ["d|DeformPercent"]],
  ["Weight", ["d|Weight"]],
]);
/** Values of `BlendMode`. */
const ADDITIVE = 0, OVERRIDE = 1, PASSTHROUGH = 2;
const CURVE_COST = 300;

interface Layer {
  readonly object: FbxObject;
  /** Percent. */
  readonly weight: number;
  readonly isBase: boolean;
  /** Whether it adds to the layers below. */
  readonly adds: boolean;
  /** Whether it hides them, whatever its weight. */
  readonly hides: boolean;
  /** Whether it blends Euler angles, rather than rotations. */
  readonly blendsAngles: boolean;
  readonly addsScales: boolean;
}

/** One property in one layer. A component without a curve has a value, or else the property's own. */
interface Track {
  readonly layer: Layer;
  readonly components: readonly (FbxCurve | number | undefined)[];
}

/** For each curve node, the properties that it drives. */
type Targets = ReadonlyMap<FbxObject, readonly { object: FbxObject; property: string }[]>;

export function findTargets(document: FbxDocument): Targets {
  const targets = new Map<FbxObject, { object: FbxObject; property: string }[]>();
  for (const object of ["Model", "Deformer", "AnimationLayer"].flatMap((type) => document.objects(type))) {
    for (const { source, property } of object.inputs) {
      if (source.type !== "AnimationCurveNode" || !COMPONENTS.has(property)) continue;
      if (!targets.has(source)) targets.set(source, []);
      targets.get(source)!.push({ object, property });
    }
  }
  return targets;
}

/** Those that play, from the bottom up. */
function readLayers(document: FbxDocument, stack: FbxObject): Layer[] {
  const all = document.inputs(stack, "AnimationLayer").map((object) => [object, document.properties(object)] as const);
  return all.filter(([, properties]) => properties.number("Mute", 0) === 0).map(([object, properties], i) => {
    const mode = i === 0 ? PASSTHROUGH : properties.number("BlendMode", ADDITIVE);
    return {
      object,
      weight: properties.number("Weight", 100),
      isBase: i === 0,
      adds: mode === ADDITIVE,
      hides: mode === OVERRIDE,
      blendsAngles: i === 0 || properties.number("RotationAccumulationMode", 0) !== 0,
      addsScales: properties.number("ScaleAccumulationMode", 0) !== 0,
    };
  });
}

/** A scale raised to a power, with each part's sign kept. */
const power = (scale: Vec3, exponent: number): Vec3 =>
  exponent === 0 ? ONE : vec3.read(scale.map((part) => Math.sign(part) * Math.abs(part) ** exponent));

function valueOf({ components }: Track, time: number, own: Vec3): Vec3 {
  const at = (axis: number): number => {
    const component = components[axis];
    return component instanceof FbxCurve ? component.at(time) : component ?? own[axis];
  };
  return [at(0), at(1), at(2)];
}

export class FbxTake {
  readonly name: string;
  /** Seconds: the part of the take's own span that has keys, or all the keys if none is in it. */
  readonly start: number;
  readonly end: number;
  /** Of nodes and blend shapes. */
  readonly curves: FbxCurve[] = [];
  readonly #tracks = new Map<FbxObject, Map<string, Track[]>>();

  constructor(document: FbxDocument, stack: FbxObject, targets: Targets) {
    this.name = stack.name;
    for (const layer of readLayers(document, stack)) {
      for (const curveNode of document.inputs(layer.object, "AnimationCurveNode")) {
        for (const { object, property } of targets.get(curveNode) ?? []) {
          this.#addTrack(document, layer, curveNode, object, property);
        }
      }
    }
    const properties = document.properties(stack);
    const [from, to] = ["LocalStart", "LocalStop"].map((name) => properties.number(name, 0) / document.ticksPerSecond);
    const first = this.curves.reduce((time, { times }) => Math.min(time, times[0]), Infinity);
    const last = this.curves.reduce((time, { times }) => Math.max(time, times.at(-1)!), -Infinity);
    const overlaps = Math.max(from, first) < Math.min(to, last);
    [this.start, this.end] = overlaps ? [Math.max(from, first), Math.min(to, last)] : [first, last];
  }

  /** Those that decide a property's value. */
  curvesOf(object: FbxObject, property: string): FbxCurve[] {
    return this.#tracksOf(object, property).flatMap((track) => [track, ...this.#tracksOf(track.layer.object, "Weight")])
      .flatMap(({ components }) => components.filter((component) => component instanceof FbxCurve));
  }

  /** A node's three properties. */
  poseAt(node: FbxNode, time: number): Trs {
    return {
      translation: this.#vectorAt(node.object, TRANSLATION, time, node.transform.saved.translation),
      rotation: this.#rotationAt(node, time),
      scale: this.scaleAt(node, time),
    };
  }

  scaleAt(node: FbxNode, time: number): Vec3 {
    return this.#vectorAt(node.object, SCALE, time, node.transform.saved.scale);
  }

  /** A blend shape's, from 0 to 1. */
  weightAt(channel: FbxObject, time: number, saved: number): number {
    return this.#vectorAt(channel, PERCENT, time, [100 * saved, 0, 0])[0] / 100;
  }

  #tracksOf(object: FbxObject, property: string): readonly Track[] {
    return this.#tracks.get(object)?.get(property) ?? [];
  }

  #addTrack(document: FbxDocument, layer: Layer, curveNode: FbxObject, object: FbxObject, property: string): void {
    const place = `${quote(object.name)} in the take ${quote(this.name)}`, defaults = document.properties(curveNode);
    document.budget.spend(CURVE_COST, place);
    const components = COMPONENTS.get(property)!.map((name) => {
      const source = document.connections(curveNode).find((connection) => connection.property === name)?.source;
      const curve = source?.type === "AnimationCurve" ? new FbxCurve(document, source, place) : undefined;
      if (!curve?.times.length) return defaults.has(name) ? defaults.number(name, 0) : undefined;
      document.budget.spend(CURVE_COST, place);
      if (object.type !== "AnimationLayer") this.curves.push(curve);
      return curve;
    });
    const properties = this.#tracks.get(object) ?? new Map<string, Track[]>(), tracks = properties.get(property) ?? [];
    if (tracks.at(-1)?.layer !== layer) tracks.push({ layer, components });
    this.#tracks.set(object, properties.set(property, tracks));
  }

  #shareOf({ object, weight, isBase }: Layer, time: number): number {
    if (isBase) return 1;
    const track = this.#tracksOf(object, "Weight").at(0);
    return clamp((track ? valueOf(track, time, [weight, 0, 0])[0] : weight) / 100, 0, 1);
  }

  #vectorAt(object: FbxObject, property: string, time: number, saved: Vec3): Vec3 {
    let value = saved;
    for (const track of this.#tracksOf(object, property)) {
      const { adds, hides, addsScales } = track.layer, share = this.#shareOf(track.layer, time);
      const multiplies = property === SCALE && !addsScales, identity = multiplies ? ONE : vec3.ZERO;
      const own = valueOf(track, time, adds ? identity : value), kept = adds ? 1 : hides ? 0 : 1 - share;
      value = multiplies
        ? scaledBy(power(value, kept), power(own, share))
        : vec3.add(vec3.scale(value, kept), vec3.scale(own, share));
    }
    return value;
  }

  #rotationAt({ object, transform }: FbxNode, time: number): Quat {
    let angles = transform.savedAngles, { rotation } = transform.saved;
    for (const track of this.#tracksOf(object, ROTATION)) {
      const { adds, hides, blendsAngles } = track.layer, share = this.#shareOf(track.layer, time);
      const own = valueOf(track, time, adds ? vec3.ZERO : angles);
      angles = adds ? vec3.add(angles, vec3.scale(own, share)) : vec3.lerp(hides ? vec3.ZERO : angles, own, share);
      if (blendsAngles) rotation = transform.fromAngles(angles);
      else if (adds) rotation = quat.multiply(rotation, quat.slerp(quat.IDENTITY, transform.fromAngles(own), share));
      else rotation = quat.slerp(rotation, transform.fromAngles(own), hides ? 1 : share);
    }
    return rotation;
  }
}
