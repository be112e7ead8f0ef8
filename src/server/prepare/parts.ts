// Plain data of any size, between threads. One message would be cloned in one go, at about a microsecond an object, so
// a large value goes in parts, and the receiver asks for each.

type Key = string | number;
type Container = Record<Key, unknown> | Map<Key, unknown>;

/** Values, each with the keys that lead to it from the whole. A container that is too large comes empty, and first. */
export interface MessagePart {
  readonly entries: readonly (readonly [path: readonly Key[], value: unknown])[];
  readonly isLast: boolean;
}

/** About half a millisecond's cloning. */
const PART_WEIGHT = 2000;
const OBJECT_WEIGHT = 4, ARRAY_BUFFER_WEIGHT = 20, BYTES_PER_WEIGHT = 256;
/** A typed array that is shorter than this is quicker to clone than to transfer. */
const TRANSFER_BYTES = 16 * 1024;

const isContainer = (value: unknown): value is Container =>
  typeof value === "object" && value !== null && !ArrayBuffer.isView(value);

const entriesOf = (value: Container): Iterable<[Key, unknown]> =>
  value instanceof Map || Array.isArray(value) ? value.entries() : Object.entries(value);

const emptyLike = (value: Container): Container =>
  value instanceof Map ? new Map() : Array.isArray(value) ? [] as never : {};

function put(container: Container, key: Key, value: unknown): void {
  if (container instanceof Map) container.set(key, value);
  else if (key !== "__proto__") container[key] = value;
  else Object.defineProperty(container, key, { value, enumerable: true, writable: true, configurable: true });
}

/** What it costs to clone, where a number costs 1. It stops counting once past `limit`. */
export function weightOf(value: unknown, limit: number): number {
  if (ArrayBuffer.isView(value)) return ARRAY_BUFFER_WEIGHT + value.byteLength / BYTES_PER_WEIGHT;
  if (!isContainer(value)) return typeof value === "string" ? 1 + value.length / BYTES_PER_WEIGHT : 1;
  let weight = OBJECT_WEIGHT;
  for (const [, child] of entriesOf(value)) if ((weight += weightOf(child, limit - weight)) > limit) break;
  return weight;
}

/** The sender keeps its own arrays, and a view does not bring the rest of its buffer along. */
function withOwnArrays(value: unknown, transfer: ArrayBuffer[]): unknown {
  if (ArrayBuffer.isView(value)) {
    const copy = new (value.constructor as Float64ArrayConstructor)(value as Float64Array);
    if (copy.byteLength >= TRANSFER_BYTES) transfer.push(copy.buffer);
    return copy;
  }
  if (!isContainer(value)) return value;
  const copy = emptyLike(value);
  for (const [key, child] of entriesOf(value)) put(copy, key, withOwnArrays(child, transfer));
  return copy;
}

function* leavesOf(value: unknown, path: Key[]): Generator<{ path: Key[]; value: unknown; weight: number }> {
  const weight = weightOf(value, PART_WEIGHT);
  if (weight <= PART_WEIGHT || !isContainer(value)) return yield { path, value, weight };
  yield { path, value: emptyLike(value), weight: OBJECT_WEIGHT };
  for (const [key, child] of entriesOf(value)) yield* leavesOf(child, [...path, key]);
}

/** `whole` is made of objects, arrays, maps, typed arrays and primitives. What it holds twice arrives as two copies. */
export function* partsOf(whole: unknown): Generator<{ part: MessagePart; transfer: ArrayBuffer[] }> {
  let entries: [Key[], unknown][] = [], transfer: ArrayBuffer[] = [], total = 0;
  for (const { path, value, weight } of leavesOf(whole, [])) {
    if (total >= PART_WEIGHT) {
      yield { part: { entries, isLast: false }, transfer };
      [entries, transfer, total] = [[], [], 0];
    }
    entries.push([path, withOwnArrays(value, transfer)]);
    total += weight + 2 * OBJECT_WEIGHT + path.length;
  }
  yield { part: { entries, isLast: true }, transfer };
}

/** Adds a part to what the earlier ones gave. */
export function withPart(whole: unknown, { entries }: MessagePart): unknown {
  for (const [path, value] of entries) {
    let parent = whole as Container;
    for (const key of path.slice(0, -1)) parent = (parent instanceof Map ? parent.get(key) : parent[key]) as Container;
    if (path.length > 0) put(parent, path.at(-1)!, value);
    else whole = value;
  }
  return whole;
}
