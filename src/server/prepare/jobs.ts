// All that the service prepares off its main thread. Each job takes plain data and gives plain data.
import { isFbx } from "../../fbx/signature.ts";
import { loadItem } from "../../motion/items/load.ts";
import { type CurveRequest, sampleCurve } from "../../motion/paths/path.ts";
import { joinBytes } from "../../text/bytes.ts";
import type { Pieces } from "../pieces.ts";
import type { Upload, UploadCandidate } from "../store/upload-store.ts";
import { openClipFile } from "./clip-files.ts";
import { parseJsonBody, readSmallJson } from "./json.ts";
import { prepareRig } from "./rig.ts";
import { editScene, packScene, readSavedScene, readScene } from "./scene-edits.ts";
import { compileStageScene } from "./scene.ts";
import { readSettings, readStoredStage } from "./settings.ts";

function describeUpload({ kind, name, revision, file }: UploadCandidate): Pick<Upload, "clips" | "format"> {
  const bytes = joinBytes(file);
  const clips = kind === "clip"
    ? openClipFile(name, revision, () => bytes).clips()
    : [...loadItem(bytes, { name }).clips.values()];
  return { clips: clips.map(({ name, duration }) => ({ name, duration })), ...isFbx(bytes) && { format: "fbx" } };
}

/** `sampleCurve` checks its request itself. */
const samplePath = (body: Pieces): Uint8Array<ArrayBuffer> =>
  new TextEncoder().encode(JSON.stringify(sampleCurve(parseJsonBody(body) as CurveRequest)));

const JOBS = {
  prepareRig,
  describeUpload,
  readSettings,
  readStoredStage,
  compileStageScene,
  readScene,
  readSavedScene,
  editScene,
  packScene,
  samplePath,
  readSmallJson,
};

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<typeof JOBS[Name]>[0];
export type JobResult<Name extends JobName> = ReturnType<typeof JOBS[Name]>;

export interface JobRequest {
  readonly name: JobName;
  readonly input: unknown;
}

export const runJob = ({ name, input }: JobRequest): unknown => JOBS[name](input as never);
