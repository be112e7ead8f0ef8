// Putting a model on the stage, and correcting how its bones were found.
import { PosewireError } from "../../errors.ts";
import type { RigReport } from "../../rig/report.ts";
import { type BoneOverrides, DEFAULT_RIG, type RigSummary } from "../../stage/protocol.ts";
import { BonePicker, type PickedRig } from "../bones/picker.ts";
import { confirmLoss } from "../confirm.ts";
import { byId, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { putUpload, type Upload, uploadName, wouldReplace } from "../files/uploads.ts";
import type { BoneLight } from "../scene/bone-light.ts";
import { getJson, patchStage, rigPath, send } from "../service.ts";
import { attempt } from "../toast.ts";

interface StoredRig extends RigSummary {
  readonly boneMap: BoneOverrides;
  readonly report: RigReport;
}

/** The service keeps nothing of a rig that it refuses, so the page reads the file for itself to list its nodes. */
async function readRefused({ name, bytes }: Upload, boneMap: BoneOverrides): Promise<PickedRig> {
  const { matchSkeleton, MissingBonesError, sourceOf } = await import("../../rig/read-skeleton.ts");
  const { skeletonDiagram } = await import("../bones/skeleton-diagram.ts");
  const options = { name, boneMap }, source = sourceOf(bytes, options);
  let report: RigReport;
  try {
    report = matchSkeleton(source, options).report;
  } catch (error) {
    if (!(error instanceof MissingBonesError)) throw error;
    report = error.report;
  }
  return { report, boneMap, ...skeletonDiagram(source.nodes) };
}

async function mayReplace(upload: Upload): Promise<boolean> {
  const title = `Replace “${upload.name}”?`;
  const detail =
    "The service has a different file of that name. Corrections to its bones are kept where they still fit.";
  return !await wouldReplace(upload) || await confirmLoss({ title, detail, action: "Replace" });
}

export class RigPanel {
  readonly #picker = new BonePicker();
  readonly #boneLight: BoneLight;

  constructor(feed: FeedClient, boneLight: BoneLight) {
    const picker = this.#picker, button = byId("mapping-open");
    let stageRig = DEFAULT_RIG, casts = 0;
    this.#boneLight = boneLight;
    button.onclick = () => attempt(async () => picker.show(this.#picked(await getJson(rigPath(stageRig)))));
    feed.on("cast", async ({ rig: name }) => {
      stageRig = name;
      const mine = ++casts, rig = await getJson<StoredRig>(rigPath(name)).catch(() => undefined);
      if (!rig || mine !== casts) return;
      const { bones, warnings: { length: doubts } } = rig.report;
      setText(button, doubts > 0 ? `Bones: ${doubts} to check…` : `${bones.length} bones…`);
      if (picker.rig?.revision) picker.update(this.#picked(rig));
    });
  }

  /** Uploads a model and puts it on the stage, or opens the bone map if it lacks bones. */
  async wear(file: File): Promise<void> {
    if (!await this.#picker.mayDiscard()) return;
    const upload: Upload = { kind: "rigs", name: uploadName(file), bytes: await file.bytes() };
    if (!await mayReplace(upload)) return;
    const rig = await this.#upload(upload);
    if (!rig.revision || this.#picker.rig) this.#picker.show(rig);
  }

  /** The stage wears it, unless it lacks bones. Without `boneMap`, earlier corrections stay. */
  async #upload(upload: Upload, boneMap?: BoneOverrides): Promise<PickedRig> {
    try {
      const rig: StoredRig = await (await putUpload({ ...upload, boneMap })).json();
      await patchStage({ rig: rig.name });
      return this.#picked(rig);
    } catch (error) {
      if (!(error instanceof PosewireError && error.code === "missing-bones")) throw error;
      return { ...await readRefused(upload, boneMap ?? {}), apply: (corrected) => this.#upload(upload, corrected) };
    }
  }

  #picked({ name, model, boneMap, report }: StoredRig): PickedRig {
    const apply = async (corrected: BoneOverrides): Promise<PickedRig> =>
      this.#picked(await send("PUT", `${rigPath(name)}/bone-map`, corrected));
    const light = (node: number | undefined): unknown =>
      this.#boneLight.lit = node === undefined ? node : { report, node };
    return { report, boneMap, light, ...model && { revision: model.revision, apply } };
  }
}
