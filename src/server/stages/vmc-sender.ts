import { createSocket } from "node:dgram";
import type { Socket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { PosewireError, quote } from "../../errors.ts";
import { VmcEncoder } from "../../export/vmc/vmc.ts";
import type { VmcMode } from "../../export/vmc/vmc.ts";
import type { SolvedFrame } from "../../retarget/solved.ts";
import type { Rig } from "../../rig/rig.ts";
import type { ResolvedSettings } from "../../stage/resolved-settings.ts";
import { reasonOf } from "../store/files.ts";

export interface VmcTarget {
  readonly host: string;
  readonly port: number;
  readonly mode: VmcMode;
}

/** Windows reports a datagram that met a closed port to the socket's next call, which is usually its idle read. */
const isReceiverAway = ({ code, syscall }: Error & { code?: string; syscall?: string }): boolean =>
  syscall === "recvmsg" || code === "ECONNRESET";

/** Sends one person's poses to a VMC receiver over UDP. A receiver that is away costs nothing and is not an error. */
export class VmcSender {
  readonly #target: VmcTarget;
  readonly #socket: Socket;
  readonly #address: string;
  #encoder: { rig: Rig; space: string; encoder: VmcEncoder } | undefined;
  #followed: string | undefined;
  /** Why the last packet could not be sent, if it could not. */
  failure: string | undefined;

  /** Looks the host up once, rather than for every packet. IPv4 comes first: most receivers listen on nothing else. */
  static async open(target: VmcTarget): Promise<VmcSender> {
    const found = await lookup(target.host, { all: true }).catch(() => []);
    const chosen = found.find(({ family }) => family === 4) ?? found[0];
    if (chosen) return new VmcSender(target, chosen.address, chosen.family);
    throw new PosewireError("unknown-host", `The VMC host ${quote(target.host)} was not found: give its IP address.`);
  }

  private constructor(target: VmcTarget, address: string, family: number) {
    this.#target = target;
    this.#address = address;
    this.#socket = createSocket(family === 6 ? "udp6" : "udp4").on("error", this.#settle);
  }

  /** The protocol carries one avatar: the first person or character, for as long as they stay in view. */
  send({ time, poses }: SolvedFrame, resolved: ResolvedSettings): void {
    const solved = poses.find(({ id }) => id === this.#followed) ?? poses.at(0), { scene } = resolved;
    this.#followed = solved?.id;
    const own = scene
      ? scene.sceneRigs.get(solved?.rig ?? scene.header.rig)?.rig
      : resolved.rigByPerson.get(solved?.id ?? "");
    const rig = own ?? resolved.rig, { space } = resolved.settings;
    if (this.#encoder?.rig !== rig || this.#encoder.space !== space) {
      this.#encoder = { rig, space, encoder: new VmcEncoder(rig, { mode: this.#target.mode, space }) };
    }
    for (const packet of this.#encoder.encoder.encode(solved, time)) {
      this.#socket.send(packet, this.#target.port, this.#address, this.#settle);
    }
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.#socket.close(resolve));
  }

  readonly #settle = (error: Error | null): void => {
    if (error && isReceiverAway(error)) return;
    const { host, port } = this.#target;
    this.failure = error ? `Cannot send VMC to ${host}:${port}: ${reasonOf(error)}. Check the address.` : undefined;
  };
}
