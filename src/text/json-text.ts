// JSON that is kept as its bytes, so that passing on a large value never costs a parse or a `JSON.stringify`.

/** Stands in the text for a `JsonText`. No user can guess it. */
const PLACEHOLDER = `json-text-${Math.random()}${Math.random()}`;

/** While `jsonPieces` is at work: the bytes behind each placeholder so far. */
let spliced: Uint8Array[] | undefined;

export class JsonText {
  constructor(readonly bytes: Uint8Array) {}

  toJSON(): unknown {
    if (!spliced) return JSON.parse(new TextDecoder().decode(this.bytes));
    spliced.push(this.bytes);
    return PLACEHOLDER;
  }
}

/** What `JSON.stringify` gives, as UTF-8 in pieces. The bytes of any `JsonText` in it are pieces as they are. */
export function jsonPieces(value: unknown, indent?: number): Uint8Array[] {
  const texts: Uint8Array[] = spliced = [], encoder = new TextEncoder();
  try {
    return JSON.stringify(value, null, indent).split(`"${PLACEHOLDER}"`)
      .flatMap((text, i) => [...i > 0 ? [texts[i - 1]] : [], encoder.encode(text)]);
  } finally {
    spliced = undefined;
  }
}
