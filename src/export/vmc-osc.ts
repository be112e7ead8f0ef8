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

function bytesOf({ address, text: name, integer, floats = [] }: OscMessage): number[] {
  const tags = `,${name === undefined ? "" : "s"}${integer === undefined ? "" : "i"}${"f".repeat(floats.length)}`;
  return [
    ...text(address),
    ...text(tags),
    ...(name === undefined ? [] : text(name)),
    ...(integer === undefined ? [] : word("setInt32", integer)),
    ...floats.flatMap((value) => word("setFloat32", value)),
  ];
}

/** Packs messages, in order, into as few bundles as hold them. `places` has an entry per message. */
export function packBundles(
  messages: readonly OscMessage[],
  mostBytes: number,
): { bundles: Uint8Array[]; places: FloatPlace[] } {
  const bundles: number[][] = [];
  const places = messages.map((message) => {
    const bytes = bytesOf(message), element = [...word("setInt32", bytes.length), ...bytes];
    if ((bundles.at(-1)?.length ?? Infinity) + element.length > mostBytes) bundles.push([...BUNDLE_HEAD]);
    const bundle = bundles.length - 1, end = bundles[bundle].push(...element);
    return { bundle, byte: end - 4 * (message.floats?.length ?? 0) };
  });
  return { bundles: bundles.map((bytes) => Uint8Array.from(bytes)), places };
}
