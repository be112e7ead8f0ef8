// Putting a model on the stage, and correcting how its bones were found.
import { PosewireError } from "../../errors.ts";
import type { RigReport } from "../../rig/report.ts";
import { type BoneOverrides, DEFAULT_RIG, type RigSummary } from "../../stage/protocol.ts";
import { byId, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import type { BoneLight } from "../scene/bone-light.ts";
import { getJson, request, rigPath, send, stagePath, uploadName } from "../service.ts";
import { BonePicker, type PickedRig } from "./bone-picker.ts";
import { mayReplace } from "./models.ts";
import { attempt } from "./toast.ts";

interface StoredRig extends RigSummary {
  readonly boneMap: BoneOverrides;
  readonly report: RigReport;
}

let picker: BonePicker, boneLight: BoneLight;

function stored({ name, model, boneMap, report }: StoredRig): PickedRig {
  const apply = async (corrected: BoneOverrides): Promise<PickedRig> =>
    stored(await send("PUT", `${rigPath(name)}/bone-map`, corrected));
  const light = (node: number | undefined): unknown => boneLight.lit = node === undefined ? node : { report, node };
  return { report, boneMap, light, ...model && { revision: model.revision, apply } };
}

/** The service keeps nothing of a rig that it refuses, so the page reads the file for itself to list its nodes. */
async function refused(file: File, boneMap: BoneOverrides): Promise<PickedRig> {
  const { matchSkeleton, MissingBonesError, sourceOf } = await import("../../rig/read-skeleton.ts");
  const { skeletonDiagram } = await import("./skeleton-diagram.ts");
  const options = { name: uploadName(file), boneMap },
    source = sourceOf(new Uint8Array(await file.arrayBuffer()), options);
  let report: RigReport;
  try {
    report = matchSkeleton(source, options).report;
  } catch (error) {
    if (!(error instanceof MissingBonesError)) throw error;
    report = error.report;
  }
  return { report, boneMap, ...skeletonDiagram(source.nodes), apply: (corrected) => upload(file, corrected) };
}

/** The stage wears it, unless it lacks bones. Without `boneMap`, earlier corrections stay. */
async function upload(file: File, boneMap?: BoneOverrides): Promise<PickedRig> {
  const query = new URLSearchParams(boneMap && { boneMap: JSON.stringify(boneMap) });
  try {
    const response = await request(`${rigPath(uploadName(file))}?${query}`, { method: "PUT", body: file });
    const rig: StoredRig = await response.json();
    await send("PATCH", stagePath, { rig: rig.name });
    return stored(rig);
  } catch (error) {
    if (!(error instanceof PosewireError && error.code === "missing-bones")) throw error;
    return await refused(file, boneMap ?? {});
  }
}

/** Uploads a rig and puts it on the stage, or opens the bone map if it lacks bones. */
export async function uploadAndUseRig(file: File): Promise<void> {
  if (!await picker.mayDiscard() || !await mayReplace(uploadName(file), file)) return;
  const rig = await upload(file);
  if (!rig.revision || picker.rig) picker.show(rig);
}

export function setUpRig(feed: FeedClient, light: BoneLight): void {
  let stageRig = DEFAULT_RIG, casts = 0;
  [picker, boneLight] = [new BonePicker(), light];
  byId("mapping-open").onclick = () => attempt(async () => picker.show(stored(await getJson(rigPath(stageRig)))));
  feed.on("cast", async ({ rig: name }) => {
    stageRig = name;
    const mine = ++casts, rig = await getJson<StoredRig>(rigPath(name)).catch(() => undefined);
    if (!rig || mine !== casts) return;
    const { bones, warnings: { length: doubts } } = rig.report;
    setText(byId("mapping-open"), doubts > 0 ? `Bones: ${doubts} to check…` : `${bones.length} bones…`);
    if (picker.rig?.revision) picker.update(stored(rig));
  });
}
