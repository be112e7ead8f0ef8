import { createSocket, type Socket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { PosewireError, quote } from "../../errors.ts";
import { reasonOf } from "../system-errors.ts";
import { sleep, waitAtMost } from "../time.ts";

const CLOSE_WAIT_MS = 200;

export interface UdpTarget {
  readonly host: string;
  readonly port: number;
}

/** Windows reports a datagram that met a closed port to the socket's next call, which is usually its idle read. */
const isReceiverAway = ({ code, syscall }: Error & { code?: string; syscall?: string }): boolean =>
  syscall === "recvmsg" || code === "ECONNRESET";

/** Sends datagrams to one receiver. One that is away costs nothing and is not an error. */
export class UdpSender {
  readonly #target: UdpTarget;
  readonly #protocol: string;
  readonly #socket: Socket;
  readonly #address: string;
  #lastSent = Promise.resolve();
  /** Why the last packet could not be sent, if it could not. */
  failure: string | undefined;

  /** Looks the host up once, rather than for every packet. IPv4 comes first: most receivers listen on nothing else. */
  static async open(target: UdpTarget, protocol: "VMC" | "OSC"): Promise<UdpSender> {
    const found = await lookup(target.host, { all: true }).catch(() => []);
    const chosen = found.find(({ family }) => family === 4) ?? found[0];
    if (!chosen) {
      const fault = `The ${protocol} host ${quote(target.host)} was not found`;
      throw new PosewireError("unknown-host", `${fault}: give its IP address.`);
    }
    const sender = new UdpSender(target, protocol, chosen);
    // Packets that wait for a new socket leave in reverse, so it is bound now, and the timer has Deno see it is ready.
    await new Promise<void>((resolve) => sender.#socket.once("error", () => resolve()).bind(0, resolve));
    await sleep(1);
    return sender;
  }

  private constructor(target: UdpTarget, protocol: string, { address, family }: { address: string; family: number }) {
    this.#target = target;
    this.#protocol = protocol;
    this.#address = address;
    this.#socket = createSocket(family === 6 ? "udp6" : "udp4").on("error", (error) => this.#settle(error));
  }

  send(packets: readonly Uint8Array[]): void {
    for (const packet of packets) {
      const { promise, resolve } = Promise.withResolvers<void>();
      this.#lastSent = promise;
      this.#socket.send(packet, this.#target.port, this.#address, (error) => resolve(this.#settle(error)));
    }
  }

  /** Lets the last packet go first. */
  async close(): Promise<void> {
    await waitAtMost(CLOSE_WAIT_MS, this.#lastSent);
    await new Promise<void>((resolve) => this.#socket.close(resolve));
  }

  #settle(error: Error | null): void {
    if (error && isReceiverAway(error)) return;
    const { host, port } = this.#target;
    this.failure = error
      ? `Cannot send ${this.#protocol} to ${host}:${port}: ${reasonOf(error)}. Check the address.`
      : undefined;
  }
}
