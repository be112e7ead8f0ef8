import { tell } from "../terminal.ts";

const WIDTH = 30;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** A bar on the terminal's last line, with messages above it. Without a terminal, the messages alone. */
export class ProgressBar implements Disposable {
  readonly #shown = Deno.stderr.isTerminal();
  readonly #files: number;
  readonly #bytes: number;
  #filesDone = 0;
  #bytesDone = 0;
  #drawnAt = -Infinity;

  constructor(files: number, bytes: number) {
    this.#files = files;
    this.#bytes = bytes;
    this.#draw();
  }

  advance(bytes: number, files = 0): void {
    this.#bytesDone += bytes;
    this.#filesDone += files;
    if (files > 0 || performance.now() - this.#drawnAt > REDRAW_MS) this.#draw();
  }

  tell(message: string): void {
    this.#write(CLEAR_LINE);
    tell(message);
    this.#draw();
  }

  [Symbol.dispose](): void {
    this.#write(CLEAR_LINE);
  }

  #draw(): void {
    const share = Math.min(this.#bytesDone / (this.#bytes || 1), 1);
    const bar = "#".repeat(Math.floor(WIDTH * share)).padEnd(WIDTH, "-");
    this.#write(`${CLEAR_LINE}[${bar}] ${Math.floor(100 * share)}%  ${this.#filesDone} of ${this.#files} files`);
    this.#drawnAt = performance.now();
  }

  #write(text: string): void {
    if (this.#shown) Deno.stderr.writeSync(new TextEncoder().encode(text));
  }
}
