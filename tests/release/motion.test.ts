// Recordings give the motion that they gave in the release.
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { exportOf, OPTION_SETS, posesOf, RIGS, VMC_MODES, vmcOf } from "./observe.ts";
import { assertKeeps, v1 } from "./support.ts";

/** A bone's place at rest, and its keys. */
function boneOf(node, { tracks }) {
  const own = tracks.filter(({ name }) => name.startsWith(`${node.name}.`));
  const keys = own.map(({ name, times, values }) => {
    const property = name.split(".").at(-1), size = values.length / times.length;
    // A track that holds one value is the same motion, however many keys say so.
    if (values.every((value, i) => Math.abs(value - values[i % size]) < 1e-6)) {
      [times, values] = [[times[0], times.at(-1)], values.slice(0, size)];
    }
    return [property, { times: [...times], [property === "quaternion" ? "rotations" : "values"]: [...values] }];
  });
  const { parent, position, quaternion } = node;
  return {
    parent: parent?.name,
    position: position.toArray(),
    rotation: quaternion.toArray(),
    ...Object.fromEntries(keys),
  };
}

/** Each gives bones by name, so that the layout of a file and BVH's rotation orders are free to change. */
const READERS = {
  async vrma(bytes) {
    const { parser, animations: [clip] } = await new GLTFLoader().parseAsync(bytes.slice().buffer, "");
    const { specVersion, humanoid } = parser.json.extensions.VRMC_vrm_animation, bones = {};
    for (const [bone, { node }] of Object.entries(humanoid.humanBones)) {
      bones[bone] = boneOf(await parser.getDependency("node", node), clip);
    }
    return { specVersion, names: Object.keys(bones).sort(), bones };
  },
  bvh(bytes) {
    const { skeleton, clip } = new BVHLoader().parse(new TextDecoder().decode(bytes));
    const nameOf = ({ name, parent }) => name === "ENDSITE" ? `${parent.name} end` : name;
    const bones = Object.fromEntries(skeleton.bones.map((node) => [nameOf(node), boneOf(node, clip)]));
    return { names: Object.keys(bones).sort(), bones };
  },
};

for (const rig of RIGS) {
  Deno.test(`${rig} is posed as in the release, by both backends`, async () => {
    const released = v1.json(`expected/${rig}.poses.json.gz`);
    for (const [name, options] of Object.entries(OPTION_SETS)) {
      for (const backend of ["wasm", "js"]) {
        assertKeeps(await posesOf(v1, rig, { ...options, backend }), released[name], `${name}.${backend}`);
      }
    }
  });

  for (const [format, read] of Object.entries(READERS)) {
    Deno.test(`${rig} gives the release's ${format.toUpperCase()}`, async () => {
      const released = await read(v1.bytes(`expected/${rig}.${format}.gz`));
      assertKeeps(await read(await exportOf(v1, rig, format)), released, format);
    });
  }

  Deno.test(`${rig} gives the release's VMC messages, in both modes`, async () => {
    const released = v1.json(`expected/${rig}.vmc.json.gz`);
    const today = await Promise.all(VMC_MODES.map((mode) => vmcOf(v1, rig, mode)));
    VMC_MODES.forEach((mode, i) => assertKeeps(today[i], released[mode], mode));
  });
}
