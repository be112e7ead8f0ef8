import { Inbox } from "../inbox.ts";
import { yieldToEventLoop } from "../time.ts";
import { type MessagePart, partsOf, withPart } from "./parts.ts";

/** Either end of a worker. */
export interface Port {
  postMessage(message: unknown, options: { transfer: Transferable[] }): void;
  onmessage: ((event: MessageEvent) => unknown) | null;
}

/** Values of any size between two threads, which take turns: one sends while the other receives. */
export class WorkerChannel {
  readonly #port: Port;
  readonly #inbox = new Inbox<MessagePart | "more" | Error>();

  constructor(port: Port) {
    this.#port = port;
    port.onmessage = ({ data }) => this.#inbox.put(data);
  }

  async send(value: unknown): Promise<void> {
    for (const { part, transfer } of partsOf(value)) {
      this.#port.postMessage(part, { transfer });
      if (!part.isLast) await this.#take();
    }
  }

  async receive(): Promise<unknown> {
    let whole: unknown;
    while (true) {
      const part = await this.#take() as MessagePart;
      whole = withPart(whole, part);
      if (part.isLast) return whole;
      this.#port.postMessage("more", { transfer: [] });
    }
  }

  /** Ends the `send` or `receive` that is under way. */
  fail(error: Error): void {
    this.#inbox.put(error);
  }

  async #take(): Promise<MessagePart | "more"> {
    const message = await this.#inbox.take();
    if (message instanceof Error) throw message;
    // Messages that follow each other closely would otherwise keep the sockets waiting.
    await yieldToEventLoop();
    return message;
  }
}
