// The mannequin's skeleton inside boxes and tubes of known sizes, as a GLB.
import draco3d from "draco3dgltf";
import { MeshoptEncoder } from "meshoptimizer/encoder";
import { BoxGeometry, ConeGeometry, CylinderGeometry, Matrix4, Object3D, SphereGeometry, Vector3 } from "three";
import { glbHead } from "../../../src/gltf/glb.ts";
import { builtInRig } from "../../../src/rig/built-in.ts";
import { joinBytes } from "../../../src/text/bytes.ts";

const { nodes: NODES, bones: BONES } = builtInRig("mannequin");

export const box = (size, at) => new BoxGeometry(...size, 2, 6, 2).translate(...at);
const tube = (radius, length, at, sideways = false) =>
  new CylinderGeometry(radius, radius, length, 24, 3).rotateZ(sideways ? Math.PI / 2 : 0).translate(...at);

/** Each is a bone, or a function from a height to one, and a shape in the T-pose. */
export const BODY = [
  [
    (y) => y < 1.05 ? "hips" : y < 1.18 ? "spine" : y < 1.31 ? "chest" : "upperChest",
    box([0.34, 0.64, 0.3], [0, 1.17, 0.02]),
  ],
  ["head", new SphereGeometry(0.14, 24, 16).translate(0, 1.68, 0.01)],
  ...[["left", 1], ["right", -1]].flatMap(([side, x]) => [
    [`${side}UpperArm`, tube(0.06, 0.285, [x * 0.3225, 1.43, 0], true)],
    [`${side}LowerArm`, tube(0.03, 0.255, [x * 0.5925, 1.43, 0], true)],
    [`${side}Hand`, box([0.16, 0.04, 0.1], [x * 0.8, 1.43, 0])],
    [`${side}UpperLeg`, tube(0.07, 0.42, [x * 0.09, 0.71, 0])],
    [`${side}LowerLeg`, tube(0.04, 0.42, [x * 0.09, 0.29, 0])],
  ]),
];

/** A hat whose crown takes in the top of the head, a cape, a pack, and a staff through the right hand. */
export const PROPS = [
  ["head", new ConeGeometry(0.16, 0.5, 16).translate(0, 1.99, 0.01)],
  ["head", tube(0.4, 0.02, [0, 1.75, 0.01])],
  ["upperChest", new CylinderGeometry(0.26, 0.4, 1.1, 12, 4, true, Math.PI / 2, Math.PI).translate(0, 0.9, 0)],
  ["chest", box([0.3, 0.4, 0.25], [0, 1.25, -0.24])],
  ["rightHand", new CylinderGeometry(0.015, 0.015, 1.6, 8).rotateX(Math.PI / 2).translate(-0.8, 1.41, 0)],
];

function skeleton(armsDown, size) {
  const objects = NODES.map(({ translation }) => new Object3D().translateOnAxis(new Vector3(...translation), 1));
  NODES.forEach(({ parent }, i) => objects[parent]?.add(objects[i]));
  objects[BONES.leftUpperArm].rotation.z = -armsDown;
  objects[BONES.rightUpperArm].rotation.z = armsDown;
  objects[0].scale.setScalar(size);
  objects[0].position.multiplyScalar(size);
  objects[0].updateMatrixWorld(true);
  return objects;
}

function attributesOf(shapes, origin) {
  const positions = [], joints = [], indices = [];
  for (const [bone, geometry] of shapes) {
    const { array, count } = geometry.attributes.position, first = positions.length / 3;
    for (let v = 0; v < count; v++) {
      positions.push(...new Vector3().fromArray(array, 3 * v).sub(origin));
      joints.push(BONES[typeof bone === "string" ? bone : bone(array[3 * v + 1])], 0, 0, 0);
    }
    for (const index of geometry.index.array) indices.push(first + index);
  }
  return { positions, joints, weights: joints.map((_, i) => i % 4 ? 0 : 1), indices };
}

async function dracoOf({ positions, joints, weights, indices }) {
  const draco = await draco3d.createEncoderModule(), builder = new draco.MeshBuilder(), mesh = new draco.Mesh();
  const encoder = new draco.Encoder(), out = new draco.DracoInt8Array(), count = positions.length / 3;
  builder.AddFacesToMesh(mesh, indices.length / 3, new Uint32Array(indices));
  const attributes = {
    POSITION: builder.AddFloatAttribute(mesh, draco.POSITION, count, 3, new Float32Array(positions)),
    JOINTS_0: builder.AddUInt8Attribute(mesh, draco.GENERIC, count, 4, new Uint8Array(joints)),
    WEIGHTS_0: builder.AddFloatAttribute(mesh, draco.GENERIC, count, 4, new Float32Array(weights)),
  };
  encoder.SetAttributeQuantization(draco.POSITION, 14);
  const length = encoder.EncodeMeshToDracoBuffer(mesh, out);
  return { attributes, bytes: Uint8Array.from({ length }, (_, i) => out.GetValue(i)) };
}

/**
 * `meshes` are `{ shapes, name, on }`: skinned, or rigid on the bone `on`. `storage` is `plain`, `quantized`, `sparse`,
 * `meshopt` or `draco`. The skin is bound in the T-pose, and rests with its arms `armsDown` radians lower.
 */
export async function blockFigure(meshes = [{ shapes: BODY }], { storage = "plain", armsDown = 0, size = 1 } = {}) {
  await MeshoptEncoder.ready;
  const bound = skeleton(0, 1), pieces = [];
  const nodes = skeleton(armsDown, size).map(({ position, quaternion, scale }, i) => ({
    name: NODES[i].name,
    translation: position.toArray(),
    rotation: quaternion.toArray(),
    scale: scale.toArray(),
    children: NODES.flatMap(({ parent }, child) => parent === i ? [child] : []),
  }));
  const json = { asset: { version: "2.0" }, nodes, meshes: [], skins: [], accessors: [], bufferViews: [], buffers: [] };
  let length = 0;
  const append = (bytes) => {
    pieces.push(bytes, new Uint8Array(-bytes.length & 3));
    const byteOffset = length;
    length += bytes.length + (-bytes.length & 3);
    return { buffer: 0, byteOffset, byteLength: bytes.length };
  };
  const addView = (array, stride, mode = "ATTRIBUTES") => {
    const bytes = new Uint8Array(array.buffer), count = bytes.length / stride;
    if (storage !== "meshopt") return json.bufferViews.push({ ...append(bytes), byteStride: stride }) - 1;
    const packed = {
      ...append(MeshoptEncoder.encodeGltfBuffer(bytes, count, stride, mode)),
      byteStride: stride,
      count,
      mode,
    };
    return json.bufferViews.push({
      buffer: 1,
      byteLength: bytes.length,
      extensions: { EXT_meshopt_compression: packed },
    }) - 1;
  };
  const add = (array, type, width, componentType, more = {}) => {
    const bufferView = addView(array, width * array.BYTES_PER_ELEMENT, type === "SCALAR" ? "TRIANGLES" : undefined);
    return json.accessors.push({ bufferView, type, componentType, count: array.length / width, ...more }) - 1;
  };

  for (const { shapes, name, on } of meshes) {
    const data = attributesOf(shapes, on ? bound[BONES[on]].getWorldPosition(new Vector3()) : new Vector3());
    const { positions, joints, weights, indices } = data,
      count = positions.length / 3,
      isQuantized = storage === "quantized";
    const padded = positions.flatMap((value, i) => i % 3 === 2 ? [value, 0] : value);
    const attributes = {
      POSITION: isQuantized
        ? add(Int16Array.from(padded, (value) => Math.round(value * 1e4)), "VEC3", 4, 5122)
        : add(new Float32Array(positions), "VEC3", 3, 5126),
      JOINTS_0: add(new Uint8Array(joints), "VEC4", 4, 5121),
      WEIGHTS_0: add(Uint8Array.from(weights, (weight) => 255 * weight), "VEC4", 4, 5121, { normalized: true }),
    };
    const primitive = { attributes, indices: add(new Uint32Array(indices), "SCALAR", 1, 5125) };
    if (storage === "sparse") {
      const accessor = json.accessors[attributes.POSITION],
        bufferView = addView(new Uint32Array(count).map((_, i) => i), 4);
      accessor.sparse = {
        count,
        indices: { bufferView, componentType: 5125 },
        values: { bufferView: accessor.bufferView },
      };
      delete accessor.bufferView;
    }
    if (storage === "draco") {
      const { bytes, attributes: ids } = await dracoOf(data), bufferView = json.bufferViews.push(append(bytes)) - 1;
      primitive.extensions = { KHR_draco_mesh_compression: { bufferView, attributes: ids } };
      for (const index of [...Object.values(attributes), primitive.indices]) delete json.accessors[index].bufferView;
      Object.assign(json.accessors[attributes.WEIGHTS_0], { componentType: 5126, normalized: false });
    }
    const node = { name, mesh: json.meshes.push({ primitives: [primitive] }) - 1 }, index = nodes.push(node) - 1;
    if (on) {
      nodes[BONES[on]].children.push(index);
      continue;
    }
    const toMetres = new Matrix4().makeScale(...Array(3).fill(isQuantized ? 1e-4 : 1));
    const binds = bound.flatMap(({ matrixWorld }) => matrixWorld.clone().invert().multiply(toMetres).elements);
    node.skin = json.skins.push({
      joints: [...NODES.keys()],
      inverseBindMatrices: add(new Float32Array(binds), "MAT4", 16, 5126),
    }) - 1;
  }
  json.buffers.push({ byteLength: length }, { byteLength: 1 << 20 });
  return { json, binary: joinBytes(pieces) };
}

export const glbOf = ({ json, binary }) => joinBytes([...glbHead(json, binary.length), binary]);
