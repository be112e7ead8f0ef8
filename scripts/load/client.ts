// HTTP/1.1 over plain sockets, and no more of it than the rows need: the client shares its cores with the server.
import { joinBytes } from "../../src/text/bytes.ts";

/** In a pose event that has people in it, this comes once, a few bytes before the end. */
export const POSE_END = '}],"receivedAt"';

const encoder = new TextEncoder(), decoder = new TextDecoder();

async function writeAll(socket: Deno.Conn, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length;) at += await socket.write(bytes.subarray(at));
}

async function connect(port: number): Promise<Deno.TcpConn> {
  const socket = await Deno.connect({ hostname: "127.0.0.1", port });
  socket.setNoDelay(true);
  return socket;
}

/** A whole request, put together before the clock starts. */
export function post(path: string, body: Uint8Array, headers: Record<string, string> = {}): Uint8Array {
  const lines = Object.entries({ host: "127.0.0.1", "content-length": body.length, ...headers })
    .map(([name, value]) => `${name}: ${value}\r\n`);
  return joinBytes([encoder.encode(`POST ${path} HTTP/1.1\r\n${lines.join("")}\r\n`), body]);
}

/** One kept-alive connection. */
export class Client implements Disposable {
  readonly #socket: Deno.TcpConn;
  #buffer = new Uint8Array(1 << 16);

  private constructor(socket: Deno.TcpConn) {
    this.#socket = socket;
  }

  static async open(port: number): Promise<Client> {
    return new Client(await connect(port));
  }

  /** The whole body of a 200, which the next call overwrites. */
  async send(request: Uint8Array): Promise<Uint8Array> {
    await writeAll(this.#socket, request);
    let length = 0, head = "";
    while (!head.includes("\r\n\r\n")) {
      length += await this.#read(length);
      head = decoder.decode(this.#buffer.subarray(0, Math.min(length, 1024)));
    }
    const start = head.indexOf("\r\n\r\n") + 4, end = start + Number(/content-length: (\d+)/i.exec(head)?.[1]);
    if (!head.startsWith("HTTP/1.1 200") || !end) throw new Error(`A request failed: ${head}`);
    if (end > this.#buffer.length) this.#buffer = new Uint8Array(this.#buffer.buffer.transfer(2 * end));
    while (length < end) length += await this.#read(length);
    return this.#buffer.subarray(start, end);
  }

  async #read(at: number): Promise<number> {
    const count = await this.#socket.read(this.#buffer.subarray(at));
    if (count === null) throw new Error("The server closed the connection.");
    return count;
  }

  [Symbol.dispose](): void {
    this.#socket.close();
  }
}

/** Reads a feed, and notes when each pose arrives. */
export class Viewer implements Disposable {
  readonly arrivals: number[] = [];
  bytes = 0;
  readonly #socket: Deno.TcpConn;
  readonly #buffer = new Uint8Array(1 << 15);
  #tail = "";

  private constructor(socket: Deno.TcpConn) {
    this.#socket = socket;
  }

  /** Resolves once the feed has begun. */
  static async open(port: number, path: string): Promise<Viewer> {
    const viewer = new Viewer(await connect(port));
    await writeAll(viewer.#socket, encoder.encode(`GET ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n`));
    await viewer.#socket.read(viewer.#buffer);
    const head = decoder.decode(viewer.#buffer.subarray(0, 300));
    if (!head.startsWith("HTTP/1.1 200")) throw new Error(`A feed was refused: ${head}`);
    // Closing the socket ends the read with an error. Any other end shows as missing poses.
    viewer.#listen().catch(() => {});
    return viewer;
  }

  async #listen(): Promise<void> {
    for (let count; (count = await this.#socket.read(this.#buffer)) !== null; this.bytes += count) {
      const now = performance.now(), text = this.#tail + decoder.decode(this.#buffer.subarray(0, count));
      for (let at = -1; (at = text.indexOf(POSE_END, at + 1)) >= 0;) this.arrivals.push(now);
      this.#tail = text.slice(1 - POSE_END.length);
    }
  }

  [Symbol.dispose](): void {
    this.#socket.close();
  }
}
