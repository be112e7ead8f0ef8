// Named values as VMC's blend shapes.
import { clamp } from "../../math/scalar.ts";
import { type OscMessage, packBundles } from "./osc.ts";

// deno-fmt-ignore
const VRM0_NAMES: ReadonlyMap<string, string> = new Map(Object.entries({
  happy: "Joy", angry: "Angry", sad: "Sorrow", relaxed: "Fun", neutral: "Neutral",
  aa: "A", ih: "I", ou: "U", ee: "E", oh: "O",
  blink: "Blink", blinkLeft: "Blink_L", blinkRight: "Blink_R",
  lookUp: "LookUp", lookDown: "LookDown", lookLeft: "LookLeft", lookRight: "LookRight",
}));

const bothSides = (shape: string): string[] => [`${shape}Left`, `${shape}Right`];

/** The nearest of ARKit's shapes to each of VRM's expressions. */
// deno-fmt-ignore
const ARKIT_NAMES: ReadonlyMap<string, readonly string[]> = new Map(Object.entries({
  happy: bothSides("MouthSmile"), angry: bothSides("BrowDown"), sad: bothSides("MouthFrown"),
  aa: ["JawOpen"], ih: bothSides("MouthLowerDown"), ou: ["MouthPucker"], ee: bothSides("MouthStretch"),
  oh: ["MouthFunnel"],
  blink: bothSides("EyeBlink"), blinkLeft: ["EyeBlinkLeft"], blinkRight: ["EyeBlinkRight"],
  lookUp: bothSides("EyeLookUp"), lookDown: bothSides("EyeLookDown"),
  lookLeft: ["EyeLookOutLeft", "EyeLookInRight"], lookRight: ["EyeLookInLeft", "EyeLookOutRight"],
}));

/** The blend shapes that a value moves. */
type ShapeNames = (value: string) => readonly string[];

/** What the protocol asks for. Any other name is sent as it is. */
export const vrm0Names: ShapeNames = (value) => [VRM0_NAMES.get(value) ?? value];

/** With a capital, as Godot's tracker spells them. */
export const arkitNames: ShapeNames = (value) =>
  ARKIT_NAMES.get(value) ?? [value.charAt(0).toUpperCase() + value.slice(1)];

/** A clip's file may call a value anything, but an OSC string ends at a zero, and a message must fit in a datagram. */
const isSendable = (shape: string): boolean => shape.length <= 256 && !shape.includes("\0");

const APPLY: OscMessage = { address: "/VMC/Ext/Blend/Apply" };

export class VmcValues {
  /** A receiver keeps a value until told otherwise, and a datagram may be lost, so a name once sent is always sent. */
  readonly #weights = new Map<string, number>();
  readonly #shapesOf: ShapeNames;

  constructor(shapesOf: ShapeNames) {
    this.#shapesOf = shapesOf;
  }

  /** Nothing, until some pose has had a value. Of two values that move one shape, the larger wins. */
  encode(values: Readonly<Record<string, number>>, maxBytes: number): Uint8Array[] {
    const weights = this.#weights;
    for (const shape of weights.keys()) weights.set(shape, 0);
    for (const [name, value] of Object.entries(values)) {
      for (const shape of this.#shapesOf(name)) {
        if (isSendable(shape)) weights.set(shape, clamp(value, weights.get(shape) ?? 0, 1));
      }
    }
    if (weights.size === 0) return [];
    const messages = [...weights].map(([text, weight]) => ({ address: "/VMC/Ext/Blend/Val", text, floats: [weight] }));
    // Over several bundles the packer may change the order, and Apply has to come last.
    const { bundles } = packBundles([...messages, APPLY], maxBytes);
    return bundles.length === 1 ? bundles : [messages, [APPLY]].flatMap((part) => packBundles(part, maxBytes).bundles);
  }
}
