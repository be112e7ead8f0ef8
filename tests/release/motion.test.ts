// Recordings give the motion that they gave in the release.
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { inProcess } from "../server/support.ts";
import { assign, place } from "../stage/scene-support.ts";
import { CLEANINGS, exportOf, OPTION_SETS, posesOf, RELEASED_VMC_MODES, RIGS, vmcOf } from "./observe.ts";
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

/**
 * Where the joints are, in place of their rotations: a straight arm's roll is among what was corrected. So is a foot
 * that stayed down through a step, and the feet are left out.
 */
const asJoints = (takes) =>
  Object.values(takes).map((document) => ({
    ...document,
    frames: document.frames.map(({ time, poses }) => ({
      time,
      poses: poses.map((pose) => ({
        id: pose.id,
        joints: Object.entries(assign(document, pose)).filter(([bone]) => !/Foot|Toes/.test(bone)).map(([, node]) =>
          place(node).toArray()
        ),
      })),
    })),
  }));

/** In place, the release took the sway out with the travel, which made standing feet skate. */
function pinHips(today, released) {
  const posesOf = (takes) => Object.values(takes).flatMap(({ frames }) => frames.flatMap(({ poses }) => poses));
  for (const axis of [0, 1, 2]) {
    if (posesOf(released).some(({ hips }) => Math.abs(hips[axis]) > 1e-6)) continue;
    for (const { hips } of posesOf(today)) hips[axis] = 0;
  }
}

for (const rig of RIGS) {
  for (const [ending, raw] of CLEANINGS) {
    const stem = `expected/${rig}${ending}`,
      subject = raw ? `${rig}, raw,` : rig,
      cleaned = !raw;

    Deno.test(`${subject} is posed as in the release, by both backends`, async () => {
      const released = v1.json(`${stem}.poses.json.gz`);
      for (const [name, options] of Object.entries(OPTION_SETS)) {
        for (const backend of ["wasm", "js"]) {
          const today = await posesOf(v1, rig, { raw, ...options, backend });
          if (options.root === "in-place") pinHips(today, released[name]);
          if (raw || options.raw) assertKeeps(today, released[name], `${name}.${backend}`);
          else assertKeeps(asJoints(today), asJoints(released[name]), `${name}.${backend}`, { cleaned });
        }
      }
    });

    for (const [format, read] of Object.entries(READERS)) {
      Deno.test(`${subject} gives the release's ${format.toUpperCase()}`, async () => {
        const released = await read(v1.bytes(`${stem}.${format}.gz`));
        assertKeeps(await read(await exportOf(v1, rig, format, raw)), released, format, { cleaned });
      });
    }

    Deno.test(`${subject} gives the release's VMC messages, in both modes`, async () => {
      const released = v1.json(`${stem}.vmc.json.gz`);
      // Each needs a new service. One pair are processes, for the sake of the flags.
      const start = rig === RIGS[0] && raw ? undefined : (vmc) => inProcess({ vmc });
      const today = await Promise.all(RELEASED_VMC_MODES.map((mode) => vmcOf(v1, rig, mode, raw, start)));
      RELEASED_VMC_MODES.forEach((mode, i) => assertKeeps(today[i], released[mode], mode, { cleaned }));
    });
  }
}
