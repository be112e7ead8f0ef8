// A glTF or VRM file through three.js, with the decoders that it needs and nothing from outside itself.
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { type GLTF, GLTFLoader, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { glbChunks, isGlb } from "../../gltf/glb.ts";
import { isDataUri, unescapeUri } from "../../gltf/uri.ts";

interface ParsedGltf {
  readonly gltf: GLTF;
  readonly nodes: THREE.Object3D[];
  /** A clause about the images that the model is drawn without, if there are any. */
  readonly flaw: string | undefined;
}

interface Resource {
  readonly uri?: string;
  readonly name?: string;
}

interface Decoders {
  readonly draco: NonNullable<GLTFLoader["dracoLoader"]> | undefined;
  readonly ktx2: NonNullable<GLTFLoader["ktx2Loader"]> | undefined;
}

const MAX_LISTED = 4;

const isExternal = ({ uri }: Resource): boolean => typeof uri === "string" && !isDataUri(uri);

function listed(resources: readonly Resource[]): string {
  const labels = resources.map((each) => isExternal(each) ? unescapeUri(each.uri!) : each.name);
  const names = labels.slice(0, MAX_LISTED).map((label) => label ? `“${label}”` : "one with no name").join(", ");
  return labels.length > MAX_LISTED ? `${names} and ${labels.length - MAX_LISTED} more` : names;
}

/** three.js leaves out an image that fails, and tells only the console. This gives the list that they are added to. */
function watchImages(parser: GLTFParser): Set<Resource> {
  const failed = new Set<Resource>(), load = parser.loadImageSource.bind(parser);
  parser.loadImageSource = (index, loader) =>
    load(index, loader).catch((error) => {
      failed.add(parser.json.images[index]);
      throw error;
    });
  return failed;
}

function describeImages(failed: readonly Resource[]): string | undefined {
  const absent = failed.filter(isExternal);
  if (absent.length > 0) return `it lacks ${listed(absent)}. Drop the model together with its images, or its folder`;
  return failed.length > 0 ? `an image cannot be decoded (${listed(failed)}). Export the model again` : undefined;
}

async function parseWith(
  decoders: Decoders,
  bytes: ArrayBuffer,
  wanted: readonly number[],
  asVrm: boolean,
): Promise<ParsedGltf> {
  // A model may name any address. It gets only what is inside its own file.
  const manager = new THREE.LoadingManager().setURLModifier((url) => /^(data|blob):/i.test(url) ? url : "data:,");
  const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder);
  if (decoders.draco) loader.setDRACOLoader(decoders.draco);
  if (decoders.ktx2) loader.setKTX2Loader(Object.assign(decoders.ktx2, { manager }));
  let failedImages = new Set<Resource>(), buffers: Resource[] = [];
  loader.register((parser) => {
    failedImages = watchImages(parser);
    buffers = parser.json.buffers ?? [];
    return { name: "posewire_resources" };
  });
  // Poses are for the file's own nodes, which three-vrm would otherwise overwrite from its normalized copy.
  if (asVrm) loader.register((parser) => new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }));
  try {
    const gltf = await loader.parseAsync(bytes, "");
    const nodes = await Promise.all(wanted.map((node) => gltf.parser.getDependency("node", node)));
    return { gltf, nodes, flaw: describeImages([...failedImages]) };
  } catch {
    // three-vrm refuses some files whose meshes are sound.
    if (asVrm) return await parseWith(decoders, bytes, wanted, false);
    const absent = buffers.filter(isExternal);
    if (absent.length === 0) throw new Error("its mesh cannot be read. Export it again");
    throw new Error(`its mesh is in another file, ${listed(absent)}. Drop them together, or their folder`);
  }
}

/** Fetches only those that the file's JSON mentions. */
async function decodersFor(bytes: Uint8Array): Promise<Decoders> {
  const json = new TextDecoder().decode(isGlb(bytes) ? glbChunks(bytes).json : bytes);
  const [draco, ktx2] = await Promise.all([
    json.includes("KHR_draco_mesh_compression")
      ? import("./draco-loader.ts").then(({ createDracoLoader }) => createDracoLoader())
      : undefined,
    json.includes("KHR_texture_basisu")
      ? import("./ktx2-loader.ts").then(({ createKtx2Loader }) => createKtx2Loader())
      : undefined,
  ]);
  return { draco, ktx2 };
}

/** Rejects with a clause that says why the file cannot be shown. `nodes` are indices of those that must be loaded. */
export async function parseGltf(bytes: ArrayBuffer, nodes: readonly number[], asVrm: boolean): Promise<ParsedGltf> {
  const decoders = await decodersFor(new Uint8Array(bytes));
  try {
    return await parseWith(decoders, bytes, nodes, asVrm);
  } finally {
    decoders.draco?.dispose();
    decoders.ktx2?.dispose();
  }
}
