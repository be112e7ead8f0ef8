// Builds an FBX file's objects and connections, in the form that Autodesk's SDK, Blender, assimp and three.js all read.
import { int, named, toAscii, toBinary } from "./records.ts";

const TICKS = 46_186_158_000;
const ENUMS = /^(RotationOrder|InheritType|TimeMode|BlendMode|\w+AccumulationMode|WrapMode[UV])$/;
/** A key's flags. */
export const STEP = 0x2, LINEAR = 0x4, CUBIC = 0x8, AUTO = 0x100, TCB = 0x200, USER = 0x400, BROKEN = 0x800;
export const CLAMPED = 0x1000, TIME_INDEPENDENT = 0x2000, PROGRESSIVE = 0x6000, WEIGHTED = 0x3000000;

export const ticks = (seconds) => BigInt(Math.round(seconds * TICKS));

function property([name, value]) {
  const typed = (type, label, flags, ...values) => ["P", [name, type, label, flags, ...values]];
  if (name.startsWith("Lcl ")) return typed(name, "", "A", ...value);
  if (name.endsWith("Color")) return typed("Color", "", "A", ...value);
  if (Array.isArray(value)) return typed("Vector3D", "Vector", "", ...value);
  if (typeof value === "boolean") return typed("bool", "", "", int(+value));
  if (typeof value === "bigint") return typed("KTime", "Time", "", value);
  if (typeof value === "string") return typed("KString", "", "", value);
  if (ENUMS.test(name)) return typed("enum", "", "", int(value));
  if (/Axis|AttributeIndex/.test(name)) return typed("int", "Integer", "", int(value));
  if (name === "Visibility") return typed(name, "", "A", value);
  return /^d\||^Weight$/.test(name) ? typed("Number", "", "A", value) : typed("double", "Number", "", value);
}

const properties = (values) => ["Properties70", [], Object.entries(values).map(property)];
export const doubles = (name, values) => [name, [Float64Array.from(values)]];
export const integers = (name, values) => [name, [Int32Array.from(values)]];

/** `arrays` are its values and, if it has them, their indices. */
export const layerElement = (kind, mapping, arrays, name = "") => [`LayerElement${kind}`, [int(0)], [
  ["Version", [int(101)]],
  ["Name", [name]],
  ["MappingInformationType", [mapping]],
  ["ReferenceInformationType", [arrays.length > 1 || kind === "Material" ? "IndexToDirect" : "Direct"]],
  ...arrays,
]];

const Y_UP = { UpAxis: 1, UpAxisSign: 1, FrontAxis: 2, FrontAxisSign: 1, CoordAxis: 0, CoordAxisSign: 1 };
/** As 3ds Max has it. */
export const Z_UP = { UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1 };

/** Each method that adds an object returns its id. */
export class FbxScene {
  objects = [];
  connections = [];

  /** Without `settings`: centimetres, Y up and 30 frames a second. */
  constructor(settings = {}) {
    this.settings = { ...Y_UP, UnitScaleFactor: 1, TimeMode: 6, ...settings };
  }

  add(type, name, subtype, children, className = type) {
    const id = BigInt(1000 + this.objects.length);
    this.objects.push([type, [id, named(name, className), subtype], children]);
    return id;
  }

  /** Returns `source`. */
  connect(source, target, property = undefined) {
    this.connections.push(["C", property ? ["OP", source, target, property] : ["OO", source, target]]);
    return source;
  }

  node(name, values = {}, parent = 0n, subtype = "Null") {
    const own = properties({ RotationActive: true, InheritType: 1, DefaultAttributeIndex: 0, ...values });
    const node = this.connect(this.add("Model", name, subtype, [["Version", [int(232)]], own]), parent);
    if (subtype === "LimbNode") {
      this.connect(this.add("NodeAttribute", "", subtype, [["TypeFlags", ["Skeleton"]]]), node);
    }
    return node;
  }

  /** Returns the geometry's id. `points` are vectors, and `polygons` lists of their indices. */
  geometry(node, points, polygons, elements = []) {
    const indices = polygons.flatMap((corners) => corners.with(-1, ~corners.at(-1)));
    const layer = elements.map(([type]) => ["LayerElement", [], [["Type", [type]], ["TypedIndex", [int(0)]]]]);
    const children = [
      doubles("Vertices", points.flat()),
      integers("PolygonVertexIndex", indices),
      ["GeometryVersion", [int(124)]],
      ...elements,
      ["Layer", [int(0)], [["Version", [int(100)]], ...layer]],
    ];
    return this.connect(this.add("Geometry", "", "Mesh", children), node);
  }

  /** A cluster has a `bone`, `points`, `weights`, and the matrices `boneWorld` and `meshToBone`. */
  skin(geometry, clusters) {
    const skin = this.connect(this.add("Deformer", "", "Skin", [["Version", [int(101)]]]), geometry);
    for (const { bone, points, weights, boneWorld, meshToBone } of clusters) {
      const children = [
        ["Version", [int(100)]],
        integers("Indexes", points),
        doubles("Weights", weights),
        doubles("Transform", meshToBone.elements),
        doubles("TransformLink", boneWorld.elements),
      ];
      this.connect(bone, this.connect(this.add("Deformer", "", "Cluster", children, "SubDeformer"), skin));
    }
  }

  /** `worlds` pairs nodes with matrices. */
  bindPose(worlds) {
    const entries = worlds.map((
      [node, world],
    ) => ["PoseNode", [], [["Node", [node]], doubles("Matrix", world.elements)]]);
    this.add("Pose", "", "BindPose", [["Type", ["BindPose"]], ["NbPoseNodes", [int(entries.length)]], ...entries]);
  }

  /** Returns the channel's id. */
  blendShape(geometry, name, points, offsets) {
    const deformer = this.connect(this.add("Deformer", "face", "BlendShape", [["Version", [int(100)]]]), geometry);
    const channel = this.add("Deformer", `face.${name}`, "BlendShapeChannel", [["DeformPercent", [0]]], "SubDeformer");
    const shape = this.add("Geometry", name, "Shape", [
      integers("Indexes", points),
      doubles("Vertices", offsets.flat()),
    ]);
    this.connect(shape, channel);
    return this.connect(channel, deformer);
  }

  material(node, name, values = {}) {
    return this.connect(this.add("Material", name, "", [["ShadingModel", ["phong"]], properties(values)]), node);
  }

  /** Embedded, if it has `content`. */
  texture(material, slot, path, content = undefined, values = {}) {
    const file = ["RelativeFilename", [path]];
    const video = this.add("Video", "image", "Clip", content ? [file, ["Content", [content]]] : [file]);
    this.connect(video, this.connect(this.add("Texture", "image", "", [file, properties(values)]), material, slot));
  }

  take(name, stop, start = 0) {
    const span = { LocalStart: ticks(start), LocalStop: ticks(stop) };
    return this.add("AnimationStack", name, "", [properties(span)], "AnimStack");
  }

  layer(take, values = {}) {
    return this.connect(this.add("AnimationLayer", "layer", "", [properties(values)], "AnimLayer"), take);
  }

  /**
   * `components` has a number or a list of keys for X, Y and Z, or for DeformPercent or Weight. A key is `[seconds,
   * value, flags, slope out, slope into the next, weight out, weight into the next]`, and is linear without flags.
   */
  animate(layer, target, property, components) {
    const all = Object.entries(components).map(([name, keys]) => [`d|${name}`, keys]);
    const defaults = properties(Object.fromEntries(all.map(([name, keys]) => [name, keys[0]?.[1] ?? keys])));
    const label = property.startsWith("Lcl ") ? property[4] : property;
    const curveNode = this.connect(this.add("AnimationCurveNode", label, "", [defaults], "AnimCurveNode"), layer);
    this.connect(curveNode, target, property);
    for (const [name, keys] of all) if (Array.isArray(keys)) this.connect(this.#curve(keys), curveNode, name);
  }

  #curve(keys) {
    const data = Float32Array.from(keys.flatMap(([, , , out = 0, into = 0]) => [out, into, 0, 0]));
    keys.forEach(([, , flags, , , out = 1 / 3, into = 1 / 3], key) => {
      // With tension and continuity in place of slopes, the third number is the bias.
      if (flags & TCB) data[4 * key + 2] = out;
      else new Uint16Array(data.buffer).set([Math.round(9999 * out), Math.round(9999 * into)], 8 * key + 4);
    });
    return this.add("AnimationCurve", "", "", [
      ["Default", [0]],
      ["KeyVer", [int(4008)]],
      ["KeyTime", [BigInt64Array.from(keys, ([time]) => ticks(time))]],
      ["KeyValueFloat", [Float32Array.from(keys, ([, value]) => value)]],
      integers("KeyAttrFlags", keys.map(([, , flags = LINEAR]) => flags)),
      ["KeyAttrDataFloat", [data]],
      integers("KeyAttrRefCount", keys.map(() => 1)),
    ], "AnimCurve");
  }

  records(version = 7400) {
    const counts = [...Map.groupBy(this.objects, ([type]) => type)];
    return [
      ["FBXHeaderExtension", [], [["FBXHeaderVersion", [int(1003)]], ["FBXVersion", [int(version)]]]],
      ["GlobalSettings", [], [["Version", [int(1000)]], properties(this.settings)]],
      ["Documents", [], [["Count", [int(1)]], ["Document", [1n, "", "Scene"], [["RootNode", [0n]]]]]],
      ["Definitions", [], [
        ["Version", [int(100)]],
        ["Count", [int(this.objects.length + 1)]],
        ["ObjectType", ["GlobalSettings"], [["Count", [int(1)]]]],
        ...counts.map(([type, { length }]) => ["ObjectType", [type], [["Count", [int(length)]]]]),
      ]],
      ["Objects", [], this.objects],
      ["Connections", [], this.connections],
    ];
  }

  binary(options = {}) {
    return toBinary(this.records(options.version), options);
  }

  ascii() {
    return new TextEncoder().encode(toAscii(this.records()));
  }
}
