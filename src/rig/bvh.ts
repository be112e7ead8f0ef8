// Parses BVH text: the hierarchy alone, a sample of the frames, or all of them.
import { PosewireError, quote } from "../errors.ts";
import * as quat from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import { BvhWords } from "./bvh-words.ts";
import type { RigNode } from "./rig.ts";

interface BvhChannel {
  /** An index into `nodes`. */
  readonly node: number;
  readonly kind: "position" | "rotation";
  readonly axis: 0 | 1 | 2;
}

interface BvhHierarchy {
  /** Parents first, in the file's own unit. An End Site is a leaf named after its parent, with `_End`. */
  readonly nodes: readonly RigNode[];
  /** The nodes that are End Sites. */
  readonly endSites: ReadonlySet<number>;
  /** In the order of a frame's values. */
  readonly channels: readonly BvhChannel[];
}

export interface Bvh extends BvhHierarchy {
  readonly frameCount: number;
  /** Seconds from one frame to the next. */
  readonly frameTime: number;
  /** One value per channel, frame after frame. Angles are degrees, and a position takes the place of OFFSET. */
  readonly values: Float64Array;
}

const AXES = [vec3.X, vec3.Y, vec3.Z];
/** A position under this share of its joint's OFFSET cannot be meant in place of it. */
const COLLAPSED = 0.2;

function readChannels(words: BvhWords, node: number): BvhChannel[] {
  const count = words.count("the number of channels", 9);
  return Array.from({ length: count }, () => {
    const word = words.next(), match = /^([xyz])(position|rotation)$/.exec(word.toLowerCase());
    if (!match) throw words.unexpected(word, "a channel such as Xposition or Zrotation");
    return { node, kind: match[2] as BvhChannel["kind"], axis: "xyz".indexOf(match[1]) as BvhChannel["axis"] };
  });
}

function readHierarchy(words: BvhWords): BvhHierarchy {
  const nodes: RigNode[] = [], channels: BvhChannel[] = [], endSites = new Set<number>();
  let open = -1;
  words.expect("HIERARCHY");
  do {
    const word = words.next(), keyword = word.toUpperCase();
    if (keyword === "}" && open >= 0) {
      open = nodes[open].parent;
      continue;
    }
    const allowed = open < 0 ? ["ROOT"] : endSites.has(open) ? [] : ["JOINT", "END"];
    if (!allowed.includes(keyword)) {
      throw words.unexpected(word, open < 0 ? "ROOT" : `JOINT, End Site or the } of ${quote(nodes[open].name)}`);
    }
    const label = words.name(), name = keyword === "END" ? `${nodes[open].name}_End` : label;
    words.expect("{");
    words.expect("OFFSET");
    const translation = vec3.read(AXES.map(() => words.number(`three numbers for the OFFSET of ${quote(name)}`)));
    open = nodes.push({ name, parent: open, translation, rotation: quat.IDENTITY, scale: [1, 1, 1] }) - 1;
    if (keyword === "END") endSites.add(open);
    if (words.accept("CHANNELS")) channels.push(...readChannels(words, open));
  } while (open >= 0 || words.peek().toUpperCase() === "ROOT");
  return { nodes, endSites, channels };
}

/** The nodes in one frame, counted from 0. */
export function bvhFrame({ nodes, channels, values }: Bvh, frame: number): RigNode[] {
  const translations = nodes.map(({ translation }) => translation), rotations = nodes.map(() => quat.IDENTITY);
  channels.forEach(({ node, kind, axis }, column) => {
    const value = values[frame * channels.length + column];
    if (kind === "position") translations[node] = vec3.read(translations[node].with(axis, value));
    else rotations[node] = quat.multiply(rotations[node], quat.fromAxisAngle(AXES[axis], value * DEGREE));
  });
  return nodes.map(({ name, parent, scale }, i) => (
    { name, parent, translation: translations[i], rotation: rotations[i], scale }
  ));
}

/** The skeleton alone. What follows it is not read, so a damaged or absent MOTION section does no harm. */
export function parseBvhHierarchy(text: string): BvhHierarchy {
  const words = new BvhWords(text), hierarchy = readHierarchy(words);
  // An extra brace closes the root early, and would otherwise drop the joints after it unnoticed.
  if (words.peek() !== "") words.expect("MOTION");
  return hierarchy;
}

function readTiming(words: BvhWords): Pick<Bvh, "frameCount" | "frameTime"> {
  if (words.peek() === "") return { frameCount: 0, frameTime: 0 };
  words.expect("MOTION");
  words.expect("Frames");
  const frameCount = words.count("the number of frames", Number.MAX_SAFE_INTEGER);
  words.expect("Frame");
  words.expect("Time");
  const frameTime = words.number("the seconds between frames");
  if (frameTime <= 0 && frameCount > 1) throw words.refuse(`Frame Time is ${frameTime}: give seconds, above zero`);
  return { frameCount, frameTime };
}

/** Most files give a joint's whole translation in its position channels. Some give only what is added to its OFFSET. */
function withWholeTranslations(bvh: Bvh): Bvh {
  const { nodes, channels, values } = bvh, lengths = new Map<number, number>();
  const columns = [...channels.keys()].filter((column) => channels[column].kind === "position");
  for (const column of columns) {
    const { node } = channels[column];
    if (nodes[node].parent < 0 || vec3.length(nodes[node].translation) === 0) continue;
    lengths.set(node, Math.hypot(lengths.get(node) ?? 0, values[column]));
  }
  const collapsed = [...lengths].filter(([node, length]) => length < COLLAPSED * vec3.length(nodes[node].translation));
  if (collapsed.length < 2 || collapsed.length <= lengths.size / 2) return bvh;
  for (const column of columns) {
    const offset = nodes[channels[column].node].translation[channels[column].axis];
    for (let at = column; at < values.length; at += channels.length) values[at] += offset;
  }
  return bvh;
}

/**
 * Up to `most` frames, evenly spread from the first on, and no `frameTime`. The others are not parsed. A fault ends the
 * frames there.
 */
export function sampleBvh(text: string, most: number): Bvh {
  const words = new BvhWords(text), hierarchy = readHierarchy(words), width = hierarchy.channels.length;
  const values = new Float64Array(Math.min(most * width, text.length));
  let kept = 0;
  try {
    const { frameCount } = readTiming(words), step = Math.ceil(frameCount / most);
    for (let frame = 0; frame < frameCount && words.peek() !== ""; frame++) {
      if (frame % step !== 0) words.skipRow();
      else if (words.row("a number", values, kept * width) === width) kept++;
      else break;
    }
  } catch (error) {
    if (!(error instanceof PosewireError)) throw error;
  }
  return withWholeTranslations({
    ...hierarchy,
    frameCount: kept,
    frameTime: 0,
    values: values.subarray(0, kept * width),
  });
}

/** The skeleton and its motion. A file with no MOTION section has no frames. Refuses with `invalid-bvh`. */
export function parseBvh(text: string): Bvh {
  const words = new BvhWords(text), hierarchy = readHierarchy(words), width = hierarchy.channels.length;
  const { frameCount, frameTime } = readTiming(words);
  // A value takes at least two characters, so a false frame count cannot claim more memory than the text does.
  const values = new Float64Array(Math.min(frameCount * width, text.length));
  for (let frame = 0; frame < frameCount && width > 0; frame++) {
    if (words.peek() === "") {
      throw words.refuse(
        `the file ends after ${frame} of its ${frameCount} frames: export it again, or correct "Frames:"`,
      );
    }
    const count = words.row(`a number in frame ${frame + 1}`, values, frame * width);
    if (count !== width) {
      throw words.refuse(`frame ${frame + 1} has ${count} values: give one for each of the ${width} channels`);
    }
  }
  if (words.next() !== "") {
    throw words.refuse(`there are more than the ${frameCount} frames declared: correct "Frames:"`);
  }
  return withWholeTranslations({ ...hierarchy, frameCount, frameTime, values });
}
