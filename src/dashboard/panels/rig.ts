// Putting a model on the stage, and correcting how its bones were found.
import { PosewireError } from "../../errors.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import type { RigReport } from "../../rig/report.ts";
import { type BoneOverrides, DEFAULT_RIG, type ModelLink } from "../../stage/protocol.ts";
import { byId, messageOf, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { getJson, request, rigPath, send, stagePath } from "../service.ts";
import { type BonePickerOptions, type Correction, showBonePicker } from "./bone-picker.ts";
import { attempt } from "./toast.ts";

interface StoredRig {
  readonly name: string;
  readonly model: ModelLink | null;
  readonly boneMap: BoneOverrides;
  readonly report: RigReport;
}

/** The file's own name, ending included, so that it never takes a built-in rig's. */
function rigNameOf(file: File): string {
  const name = file.name.replace(/[/\\\p{Cc}]/gu, "_");
  return (name.length > 64 ? `${name.slice(0, 53)}…${name.slice(-10)}` : name).toWellFormed();
}

function withCorrection(boneMap: BoneOverrides, bone: HumanBone, node: Correction): BoneOverrides {
  const { [bone]: _replaced, ...others } = boneMap;
  return node === undefined ? others : { ...others, [bone]: node };
}

/** Shows the picker. A correction that is refused leaves the map as it was, with the reason on top. */
function pick(report: RigReport, boneMap: BoneOverrides, apply?: (boneMap: BoneOverrides) => Promise<void>): void {
  const options: BonePickerOptions = {
    report,
    corrected: Object.keys(boneMap),
    correct: apply &&
      ((bone, node) =>
        apply(withCorrection(boneMap, bone, node)).catch((error) => showBonePicker(options, messageOf(error)))),
  };
  showBonePicker(options);
}

function pickForStored({ name, model, boneMap, report }: StoredRig): void {
  const remap = async (corrected: BoneOverrides): Promise<void> =>
    pickForStored(await send("PUT", `${rigPath(name)}/bone-map`, corrected));
  pick(report, boneMap, model ? remap : undefined);
}

/** The service keeps nothing of a rig that it refuses, so the page reads the file for itself to list its nodes. */
async function reportOfRefused(file: File, boneMap: BoneOverrides): Promise<RigReport> {
  const { readSkeleton, MissingBonesError } = await import("../../rig/read-skeleton.ts");
  try {
    return readSkeleton(new Uint8Array(await file.arrayBuffer()), { name: rigNameOf(file), boneMap }).report;
  } catch (error) {
    if (error instanceof MissingBonesError) return error.report;
    throw error;
  }
}

/** Uploads a rig and puts it on the stage, or opens the picker if it lacks bones. Without `boneMap`, earlier corrections stay. */
export async function uploadAndUseRig(file: File, boneMap?: BoneOverrides): Promise<void> {
  const query = new URLSearchParams(boneMap && { boneMap: JSON.stringify(boneMap) });
  try {
    const response = await request(`${rigPath(rigNameOf(file))}?${query}`, { method: "PUT", body: file });
    const rig: StoredRig = await response.json();
    await send("PATCH", stagePath, { rig: rig.name });
    if (byId<HTMLDialogElement>("mapping").open) pickForStored(rig);
  } catch (error) {
    if (!(error instanceof PosewireError && error.code === "missing-bones")) throw error;
    const tried = boneMap ?? {};
    pick(await reportOfRefused(file, tried), tried, (corrected) => uploadAndUseRig(file, corrected));
  }
}

export function setUpRig(feed: FeedClient): void {
  let stageRig = DEFAULT_RIG;
  byId("mapping-open").onclick = () => attempt(async () => pickForStored(await getJson(rigPath(stageRig))));
  feed.on("cast", async ({ rig }) => {
    stageRig = rig;
    const report = (await getJson<StoredRig>(rigPath(rig)).catch(() => undefined))?.report;
    if (!report || stageRig !== rig) return;
    const { bones, warnings: { length: doubts } } = report;
    setText(byId("mapping-open"), doubts > 0 ? `Bones: ${doubts} to check…` : `${bones.length} bones…`);
  });
}
