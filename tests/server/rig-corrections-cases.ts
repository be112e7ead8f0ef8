// What becomes of a rig's bone corrections when its model is uploaded again.
import assert from "node:assert/strict";
import { inProcess, rigFile } from "./support.ts";

const RIG = "/v1/rigs/mine";
const model = (change = (skeleton) => skeleton, size = 1) => {
  const { skeleton } = JSON.parse(rigFile({ size }));
  return { version: 1, skeleton: change(skeleton) };
};
const nodeOf = ({ report }, bone) => report.bones.find((each) => each.bone === bone)?.node;
const renamed = (from, to) => (skeleton) =>
  skeleton.map((node) => ({
    ...node,
    name: node.name === from ? to : node.name,
    parent: node.parent === from ? to : node.parent,
  }));

/** The upper chest is left out, and its node is the chest, given by its index. The neck is given by its name. */
async function corrected(api) {
  const rig = await api.json("PUT", RIG, model()),
    { node, index } = rig.report.bones.find(({ bone }) => bone === "upperChest");
  const boneMap = { upperChest: null, chest: index, neck: nodeOf(rig, "neck") };
  assert.equal(nodeOf(await api.json("PUT", `${RIG}/bone-map`, boneMap), "chest"), node);
  return { boneMap, chest: node };
}

Deno.test("the same file keeps its corrections, and one with other indices keeps them by name", async () => {
  await using api = await inProcess();
  const { boneMap, chest } = await corrected(api);
  assert.deepEqual((await api.json("PUT", RIG, model())).boneMap, boneMap);

  const rig = await api.json(
    "PUT",
    RIG,
    model((skeleton) => [{ name: "lamp", parent: null, translation: [1, 2, 3] }, ...skeleton], 2),
  );
  assert.deepEqual([rig.boneMap, nodeOf(rig, "chest"), rig.report.warningCodes], [{ ...boneMap, chest }, chest, []]);
  await api.stop();
  await using restarted = await inProcess({ data: api.data });
  assert.deepEqual((await restarted.json("GET", RIG)).boneMap, rig.boneMap);
});

Deno.test("a correction whose node has gone, or has moved where it cannot serve, is dropped with a warning", async () => {
  const moved = (neck) => (skeleton) => [
    ...renamed(neck, "Neck_2")(skeleton),
    { name: neck, parent: null, translation: [0, 0, 1] },
  ];
  for (const change of [(neck) => renamed(neck, "Neck_2"), moved]) {
    await using api = await inProcess();
    const { boneMap, chest } = await corrected(api), rig = await api.json("PUT", RIG, model(change(boneMap.neck)));
    assert.deepEqual([rig.boneMap, nodeOf(rig, "neck")], [{ upperChest: null, chest }, "Neck_2"]);
    assert.deepEqual(rig.report.warningCodes, ["corrections-dropped"]);
    assert.match(rig.report.warnings[0], /corrections to neck do not fit the new file of "mine"/);
  }
});

Deno.test("another character under the same name, or a bone map in the query, starts afresh", async () => {
  await using api = await inProcess();
  await corrected(api);
  assert.deepEqual((await api.json("PUT", `${RIG}?boneMap={}`, model())).boneMap, {});
  await corrected(api);
  const prefixed = (skeleton) =>
    skeleton.map((node) => ({ ...node, name: `rig:${node.name}`, parent: node.parent && `rig:${node.parent}` }));
  const other = await api.json("PUT", RIG, model(prefixed));
  assert.deepEqual([other.boneMap, other.report.unmapped.includes("upperChest")], [{}, false]);
});
