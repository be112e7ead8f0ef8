// An uploaded FBX file, as the GLB whose nodes the service's skeleton refers to.
import { fbxToGlb } from "../../fbx/convert.ts";

export interface ModelFile {
  readonly bytes: ArrayBuffer;
  /** A clause about the textures that it is drawn without. */
  readonly flaw?: string;
}

export function convertFbx(bytes: ArrayBuffer): ModelFile {
  const { glb, warnings } = fbxToGlb(new Uint8Array(bytes), "model");
  const flaw = warnings.some(({ code }) => code === "texture-left-out")
    ? "they are not in the FBX file, or cannot be read. Drop it together with its images, or its folder"
    : undefined;
  return { bytes: glb.slice().buffer, flaw };
}
