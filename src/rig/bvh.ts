import { quote } from "../errors.ts";
import * as quat from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import { BvhWords } from "./bvh-words.ts";
import type { RigNode } from "./rig.ts";

export interface BvhChannel {
  /** An index into `nodes`. */
  readonly node: number;
  readonly kind: "position" | "rotation";
  readonly axis: 0 | 1 | 2;
}

export interface BvhHierarchy {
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
  /** One value per channel, frame after frame. Angles are degrees. */
  readonly values: Float64Array;
}

const AXES = [vec3.X, vec3.Y, vec3.Z];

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

/** The skeleton alone. What follows it is not read, so a damaged or absent MOTION section does no harm. */
export function parseBvhHierarchy(text: string): BvhHierarchy {
  const words = new BvhWords(text), hierarchy = readHierarchy(words);
  // An extra brace closes the root early, and would otherwise drop the joints after it unnoticed.
  if (words.peek() !== "") words.expect("MOTION");
  return hierarchy;
}

/** The skeleton and its motion. A file with no MOTION section has no frames. Refuses with `invalid-bvh`. */
export function parseBvh(text: string): Bvh {
  const words = new BvhWords(text), hierarchy = readHierarchy(words), width = hierarchy.channels.length;
  if (words.peek() === "") return { ...hierarchy, frameCount: 0, frameTime: 0, values: new Float64Array() };
  words.expect("MOTION");
  words.expect("Frames");
  const frameCount = words.count("the number of frames", Number.MAX_SAFE_INTEGER);
  words.expect("Frame");
  words.expect("Time");
  const frameTime = words.number("the seconds between frames");
  if (frameTime <= 0 && frameCount > 1) throw words.refuse(`Frame Time is ${frameTime}: give seconds, above zero`);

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
  return { ...hierarchy, frameCount, frameTime, values };
}
