// The little of OSC 1.0 that VMC needs. Messages are laid out once per rig; a frame only overwrites their floats.

export interface OscMessage {
  readonly address: string;
  /** Its arguments, in this order. Floats stay floats even when whole: receivers ignore a bone with an `i` in it. */
  readonly text?: string;
  readonly integer?: number;
  readonly floats?: readonly number[];
}

/** Where a message's floats start. */
export interface FloatPlace {
  readonly bundle: number;
  readonly byte: number;
}

function text(value: string): number[] {
  const bytes = new TextEncoder().encode(value);
  return [...bytes, ...new Uint8Array(4 - bytes.length % 4)];
}

function word(setter: "setInt32" | "setFloat32", value: number): number[] {
  const view = new DataView(new ArrayBuffer(4));
  view[setter](0, value);
  return [...new Uint8Array(view.buffer)];
}

/** The time tag 1 means "immediately". */
const BUNDLE_HEAD = [...text("#bundle"), ...word("setInt32", 0), ...word("setInt32", 1)];

function encodeMessage({ address, text: name, integer, floats = [] }: OscMessage): number[] {
  const tags = `,${name === undefined ? "" : "s"}${integer === undefined ? "" : "i"}${"f".repeat(floats.length)}`;
  return [
    ...text(address),
    ...text(tags),
    ...(name === undefined ? [] : text(name)),
    ...(integer === undefined ? [] : word("setInt32", integer)),
    ...floats.flatMap((value) => word("setFloat32", value)),
  ];
}

/** The elements that come nearest to filling `room` bytes, and among such sets the one that ends earliest. */
function fullest(elements: ReadonlySet<number[]>, room: number): number[][] {
  const bySize = new Map<number, number[][]>([[0, []]]);
  for (const element of elements) {
    for (const [size, chosen] of [...bySize]) {
      const grown = size + element.length;
      if (grown <= room && !bySize.has(grown)) bySize.set(grown, [...chosen, element]);
    }
  }
  return bySize.get(Math.max(...bySize.keys()))!;
}

/**
 * Packs messages, each small enough for a bundle, nearly in order. Strictly in order, the room wasted at each bundle's
 * end would often cost one more datagram a frame. `places` has an entry per message.
 */
export function packBundles(
  messages: readonly OscMessage[],
  maxBytes: number,
): { bundles: Uint8Array[]; places: FloatPlace[] } {
  const elements = messages.map(encodeMessage).map((bytes) => [...word("setInt32", bytes.length), ...bytes]);
  const room = maxBytes - BUNDLE_HEAD.length;
  if (elements.some(({ length }) => length > room)) throw new RangeError("An OSC message is larger than a bundle.");
  const bundles: Uint8Array[] = [], places: FloatPlace[] = [];
  for (const left = new Set(elements); left.size > 0;) {
    const bytes = [...BUNDLE_HEAD];
    for (const element of fullest(left, room)) {
      const i = elements.indexOf(element), end = bytes.push(...element);
      places[i] = { bundle: bundles.length, byte: end - 4 * (messages[i].floats?.length ?? 0) };
      left.delete(element);
    }
    bundles.push(Uint8Array.from(bytes));
  }
  return { bundles, places };
}
