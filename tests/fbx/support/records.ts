// Writes a tree of records as either form of FBX. A record is `[name, values, children]`. A number is a double, a
// bigint a 64-bit integer, `int(n)` one of 32 bits, and a Uint8Array an embedded file.
import { Buffer } from "node:buffer";
import { deflateSync } from "node:zlib";

export const int = (value) => ({ int: value });
/** An object's name with its class, which the two forms spell differently. */
export const named = (name, type) => ({ name, type });
/** An array whose header claims `count` doubles, whatever `stored` unpacks to. */
export const claimed = (count, stored) => ({ count, stored });

const ARRAY_CODES = new Map([[Float64Array, "d"], [Float32Array, "f"], [Int32Array, "i"], [BigInt64Array, "l"]]);
const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const words = (...values) => bytesOf(Uint32Array.from(values));
const coded = (code, ...parts) => Buffer.concat([Buffer.from(code), ...parts]);

function binaryValue(value, deflates) {
  if (typeof value === "number") return coded("D", bytesOf(Float64Array.of(value)));
  if (typeof value === "bigint") return coded("L", bytesOf(BigInt64Array.of(value)));
  if (typeof value === "string") return coded("S", words(Buffer.byteLength(value)), Buffer.from(value));
  if (value instanceof Uint8Array) return coded("R", words(value.length), value);
  if ("int" in value) return coded("I", words(value.int));
  if ("type" in value) return binaryValue(`${value.name}\0\x01${value.type}`);
  if ("stored" in value) return coded("d", words(value.count, 1, value.stored.length), value.stored);
  const stored = deflates ? deflateSync(bytesOf(value)) : bytesOf(value);
  return coded(ARRAY_CODES.get(value.constructor), words(value.length, +deflates, stored.length), stored);
}

export function toBinary(records, { version = 7400, deflates = true } = {}) {
  const parts = [Buffer.from("Kaydara FBX Binary  \0\x1a\0"), words(version)], isWide = version >= 7500;
  let length = 27;
  const add = (part) => length += parts[parts.push(part) - 1].length;
  const head = (...counts) => words(...counts.flatMap((count) => isWide ? [count, 0] : [count]));
  const addList = (list) => {
    for (const [name, values = [], children = []] of list) {
      const body = Buffer.concat(values.map((value) => binaryValue(value, deflates))), at = parts.length;
      for (const part of [head(0, 0, 0), Buffer.of(name.length), Buffer.from(name), body]) add(part);
      if (children.length > 0) addList(children);
      parts[at] = head(length, values.length, body.length);
    }
    add(Buffer.alloc(isWide ? 25 : 13));
  };
  addList(records);
  // In place of the footer, which readers expect to have some length.
  return new Uint8Array(Buffer.concat([...parts, Buffer.alloc(176)]));
}

function asciiValue(value) {
  if (typeof value === "string") return `"${value.replaceAll('"', "&quot;")}"`;
  if (value instanceof Uint8Array) return `,\n"${value.toBase64()}"`;
  if (typeof value !== "object") return String(value);
  return "int" in value ? String(value.int) : asciiValue(`${value.type}::${value.name}`);
}

function asciiRecord([name, values = [], children], indent) {
  if (ARRAY_CODES.has(values[0]?.constructor)) {
    const numbers = name === "KeyAttrDataFloat" ? new Int32Array(values[0].buffer) : values[0];
    return `${indent}${name}: *${numbers.length} {\n${indent}\ta: ${numbers.join()}\n${indent}}\n`;
  }
  const block = children && ` {\n${children.map((child) => asciiRecord(child, `${indent}\t`)).join("")}${indent}}`;
  return `${indent}${name}: ${values.map(asciiValue).join(name === "C" ? "," : ", ")}${block ?? ""}\n`;
}

export const toAscii = (records) =>
  `; FBX 7.4.0 project file\n${records.map((record) => asciiRecord(record, "")).join("")}`;
