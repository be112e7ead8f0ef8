// Twin: `localToModel` in src/kernels/twins/blend.ts. The lanes are the four bones of a group.
import * as B from "../src/kernels/blend-layout";
import * as L from "../src/kernels/layout";
import { boneAt, NOWHERE } from "./buffers";
import { secondPair, splat } from "./lanes";
import { Quat } from "./registers";
import { groupOf } from "./slerp";

// Each bone's parent, for a whole group: a choice of lanes from two others.

/** 1, a0, 1, a2. */
function pairUp(a: v128, one: v128): v128 {
  return v128.shuffle<f32>(a, one, 4, 0, 4, 2);
}

/** 1, 1, a1, a1. */
function joinPairs(a: v128, one: v128): v128 {
  return v128.shuffle<f32>(a, one, 4, 4, 1, 1);
}

function neckOverHead(girdle: v128, one: v128): v128 {
  return v128.shuffle<f32>(girdle, one, 4, 4, 4, 2);
}

function topOf(trunk: v128): v128 {
  return v128.shuffle<f32>(trunk, trunk, 3, 3, 3, 3);
}

function limbParentsOf(girdle: v128, trunk: v128): v128 {
  return v128.shuffle<f32>(girdle, trunk, 0, 1, 4, 4);
}

function feetOf(ends: v128): v128 {
  return secondPair(ends);
}

/** From local rotations to neutral space. The spine's running product takes two steps rather than three. */
export function localToModel(locals: usize, pose: usize): void {
  const trunk = Quat.at(L.LOCAL + memory.data(64, 16)), q = Quat.at(L.LOCAL + memory.data(64, 16));
  const above = Quat.at(L.LOCAL + memory.data(64, 16)), zero = splat(0), one = splat(1);
  trunk.copy(groupOf(locals, L.TRUNK));
  above.set(pairUp(trunk.x, zero), pairUp(trunk.y, zero), pairUp(trunk.z, zero), pairUp(trunk.w, one));
  trunk.multiply(above, trunk);
  above.set(joinPairs(trunk.x, zero), joinPairs(trunk.y, zero), joinPairs(trunk.z, zero), joinPairs(trunk.w, one));
  trunk.multiply(above, trunk).store(boneAt(pose, 4 * L.TRUNK));

  q.copy(groupOf(locals, L.GIRDLE));
  above.set(neckOverHead(q.x, zero), neckOverHead(q.y, zero), neckOverHead(q.z, zero), neckOverHead(q.w, one));
  q.multiply(above, q);
  above.set(topOf(trunk.x), topOf(trunk.y), topOf(trunk.z), topOf(trunk.w));
  q.multiply(above, q).store(boneAt(pose, 4 * L.GIRDLE));

  q.set(
    limbParentsOf(q.x, trunk.x),
    limbParentsOf(q.y, trunk.y),
    limbParentsOf(q.z, trunk.z),
    limbParentsOf(q.w, trunk.w),
  );
  for (let group = L.UPPER; group <= L.END; group++) {
    q.multiply(q, groupOf(locals, group)).store(boneAt(pose, 4 * group));
  }
  q.multiply(q.set(feetOf(q.x), feetOf(q.y), feetOf(q.z), feetOf(q.w)), groupOf(locals, B.BODY_GROUPS - 1));
  q.scatter(boneAt(pose, L.TOES_BONE), boneAt(pose, L.TOES_BONE + 1), NOWHERE, NOWHERE);
}
