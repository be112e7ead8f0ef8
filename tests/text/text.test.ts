import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { joinBytes } from "../../src/text/bytes.ts";
import { ByteDecoder, decodeText } from "../../src/text/decode.ts";
import { LineSplitter } from "../../src/text/lines.ts";
import { parseNumber } from "../../src/text/number.ts";
import { readTable } from "../../src/text/table.ts";
import { assertRefuses, bytesOf, read } from "../capture/support.ts";

const TEXT = "x;y\né;𝄞 日本\n".repeat(9);
const wide = (text) => Buffer.from(text, "utf16le");

Deno.test("every encoding gives the same text, however its bytes are split", () => {
  const plain = [TEXT, `\uFEFF${TEXT}`].flatMap((text) => [bytesOf(text), wide(text), wide(text).swap16()]);
  const members = joinBytes([gzipSync(TEXT.slice(0, 4)), gzipSync(TEXT.slice(4)), new Uint8Array(5)]);
  for (const bytes of [...plain, ...plain.map((bytes) => gzipSync(bytes)), members]) {
    assert.equal(decodeText(bytes), TEXT);
    const decoder = new ByteDecoder(), pieces = [...bytes].flatMap((byte) => [...decoder.push(Uint8Array.of(byte))]);
    assert.deepEqual(joinBytes([...pieces, ...decoder.finish()]), bytesOf(TEXT));
  }
  assert.equal(decodeText(Buffer.from("café", "latin1")), "café");
  assert.equal(decodeText(gzipSync("ab".repeat(1 << 16))), "ab".repeat(1 << 16));
});

Deno.test("gzip that is damaged, cut off or packed twice is refused", () => {
  const packed = new Uint8Array(gzipSync(TEXT, { level: 0 }));
  assertRefuses(() => decodeText(packed.with(30, 65)), "invalid-gzip", /damaged/);
  assertRefuses(() => decodeText(packed.slice(0, -3)), "invalid-gzip", /cut off/);
  assertRefuses(() => decodeText(gzipSync(packed)), "invalid-gzip", /twice/);
  assertRefuses(() => decodeText(bytesOf("PK\x03\x04")), "unsupported-encoding", /save the sheet as CSV/);
});

Deno.test("a gzip bomb of 4 GB is refused within its first 12 MB", () => {
  const bomb = joinBytes(Array(4096).fill(gzipSync(Buffer.alloc(1 << 20, " "))));
  let unpacked = 0;
  const unpack = () => new ByteDecoder().push(bomb).forEach((piece) => unpacked += piece.length);
  assertRefuses(unpack, "gzip-too-large", /100 times its size/);
  assert.ok(unpacked < 12 << 20);
  assertRefuses(() => read(joinBytes([gzipSync("["), bomb]), { maxBytes: 1 << 20 }), "gzip-too-large", /1 MB/);
});

Deno.test("lines end in LF, CRLF or CR, are numbered as in an editor, and have a limit", () => {
  const splitter = new LineSplitter(), lines = [..."a\r\n\r\nb\rc\nd"].flatMap((letter) => splitter.push(letter));
  assert.deepEqual([...lines, ...splitter.finish()].map(({ line, text }) => line + text), ["1a", "3b", "4c", "5d"]);
  assertRefuses(() => read(`a\n${"1,".repeat(1 << 20)}`), "line-too-long", /Line 2.*1 MB/);
});

Deno.test("numbers are read as people write them, and nothing else is", () => {
  for (const text of ["-1234.5", "−1,234.5", "(1 234.5)", "1234.5-", "-１２３４.５", "-1.2345E+3"]) {
    assert.equal(parseNumber(text), -1234.5, text);
  }
  assert.equal(parseNumber("1.234,5", ","), 1234.5);
  for (const text of ["", "0x10", "1e999", "1,5", "1.2.3", "5 m"]) assert.equal(parseNumber(text), undefined, text);
});

Deno.test("a table is the same with any separator, decimal mark, quotes, titles and comments", () => {
  const texts = [
    "x,y,name\n1.5,2,a b\n3,,c",
    "sep=;\nMy route\n\nx;y;name\n1,5;2;a b\n;;\n3;#N/A;c\n",
    '# made by hand\n"x","y","name"\n"1,5","2","a b"\n# more\n"3","","c"',
    'x  y name\n1.5 2 "a b"\n3 NaN c',
    "x\ty\tname\tlap\n1.5\t2\ta b\tlap 1\n3\t\tc\tlap 2",
    "x\ty\tname\r1.5\t2\ta b\r3\t\tc\r",
  ];
  for (const text of texts) {
    const { header, rows, number } = readTable(text);
    assert.deepEqual(header.cells.slice(0, 3), ["x", "y", "name"], text);
    const values = rows.map((row) => [number(row, 0), number(row, 1), row.cells[2]]);
    assert.deepEqual(values, [[1.5, 2, "a b"], [3, undefined, "c"]], text);
  }
  const { rows, number } = readTable('x,y\n\n"1,234",2');
  assertRefuses(() => number(rows[0], 0), "invalid-table", /line 3, column "x" is "1,234".*decimals or thousands/);
});
