import type { VmcMode } from "../../export/vmc/modes.ts";
import { VmcEncoder } from "../../export/vmc/vmc.ts";
import type { SolvedFrame } from "../../retarget/solved.ts";
import type { Rig } from "../../rig/rig.ts";
import type { ResolvedSettings } from "../../stage/resolved-settings.ts";
import { UdpSender, type UdpTarget } from "./udp-sender.ts";

export interface VmcTarget extends UdpTarget {
  readonly mode: VmcMode;
}

/** Sends one person's poses to a VMC receiver. */
export class VmcSender {
  readonly #udp: UdpSender;
  readonly #mode: VmcMode;
  #encoder: { rig: Rig; space: string; encoder: VmcEncoder } | undefined;
  #followed: string | undefined;

  static async open(target: VmcTarget): Promise<VmcSender> {
    return new VmcSender(await UdpSender.open(target, "VMC"), target.mode);
  }

  private constructor(udp: UdpSender, mode: VmcMode) {
    this.#udp = udp;
    this.#mode = mode;
  }

  get failure(): string | undefined {
    return this.#udp.failure;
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
      this.#encoder = { rig, space, encoder: new VmcEncoder(rig, { mode: this.#mode, space }) };
    }
    this.#udp.send(this.#encoder.encoder.encode(solved, time));
  }

  close(): Promise<void> {
    return this.#udp.close();
  }
}
