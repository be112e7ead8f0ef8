import { RoomOscEncoder } from "../../export/room-osc.ts";
import type { RoomFrame } from "../../solve/room/frame.ts";
import type { StageSettings } from "../../stage/protocol.ts";
import { now } from "../time.ts";
import { UdpSender, type UdpTarget } from "./udp-sender.ts";

const HEARTBEAT_MS = 1000;

/** Sends a stage's people and events to an OSC receiver. */
export class OscSender {
  readonly #udp: UdpSender;
  readonly #encoder = new RoomOscEncoder();
  #last = { at: -Infinity, isEmpty: true };

  static async open(target: UdpTarget): Promise<OscSender> {
    return new OscSender(await UdpSender.open(target, "OSC"));
  }

  private constructor(udp: UdpSender) {
    this.#udp = udp;
  }

  get failure(): string | undefined {
    return this.#udp.failure;
  }

  send(frame: Pick<RoomFrame, "people" | "events">, { zones = {} }: StageSettings): void {
    this.#last = { at: now(), isEmpty: frame.people.length === 0 };
    this.#udp.send(this.#encoder.encode(frame, Object.keys(zones)));
  }

  /** While there are no frames, keeps saying that the room is empty, for a receiver that missed it. */
  tick(settings: StageSettings): void {
    if (this.#last.isEmpty && now() - this.#last.at >= HEARTBEAT_MS) this.send({ people: [], events: [] }, settings);
  }

  close(): Promise<void> {
    return this.#udp.close();
  }
}
