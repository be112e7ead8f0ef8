// Named values as VMC's blend shapes.
import { clamp } from "../../math/scalar.ts";
import { type OscMessage, packBundles } from "./osc.ts";

/** The protocol asks for VRM 0.x's names. Any other name is sent as it is. */
// deno-fmt-ignore
const VRM0_NAMES: ReadonlyMap<string, string> = new Map(Object.entries({
  happy: "Joy", angry: "Angry", sad: "Sorrow", relaxed: "Fun", neutral: "Neutral",
  aa: "A", ih: "I", ou: "U", ee: "E", oh: "O",
  blink: "Blink", blinkLeft: "Blink_L", blinkRight: "Blink_R",
  lookUp: "LookUp", lookDown: "LookDown", lookLeft: "LookLeft", lookRight: "LookRight",
}));

const APPLY: OscMessage = { address: "/VMC/Ext/Blend/Apply" };

export class VmcValues {
  /** A receiver keeps a value until told otherwise, and a datagram may be lost, so a name once sent is always sent. */
  readonly #names = new Set<string>();

  /** Nothing, until some pose has had a value. */
  encode(values: Readonly<Record<string, number>>, maxBytes: number): Uint8Array[] {
    for (const name of Object.keys(values)) this.#names.add(name);
    if (this.#names.size === 0) return [];
    const messages = [...this.#names].map((name) => ({
      address: "/VMC/Ext/Blend/Val",
      text: VRM0_NAMES.get(name) ?? name,
      floats: [Object.hasOwn(values, name) ? clamp(values[name], 0, 1) : 0],
    }));
    // Over several bundles the packer may change the order, and Apply has to come last.
    const { bundles } = packBundles([...messages, APPLY], maxBytes);
    return bundles.length === 1 ? bundles : [messages, [APPLY]].flatMap((part) => packBundles(part, maxBytes).bundles);
  }
}
