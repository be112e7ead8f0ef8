// One kept-alive connection to the service, and what its answers mean in plain words.
import { Buffer } from "node:buffer";
import * as http from "node:http";
import * as https from "node:https";
import { BINARY_TYPES } from "../../src/capture/binary/records.ts";

const TIMEOUT_MS = 3000;
/** The service's answers are a line long. Whatever else is at that address is not read to its end. */
const MAX_ANSWER_LENGTH = 16384;

export interface Failure {
  /** The same for repeats of one fault, whose messages may differ in detail. */
  readonly kind: string;
  readonly message: string;
  /** The service is there, and may only be objecting to what the body held. */
  readonly aboutBody?: boolean;
}

const NETWORK_ADVICE: Readonly<Record<string, string>> = {
  ECONNREFUSED: "nothing is listening there. Start it; on another machine it needs --host 0.0.0.0",
  ECONNRESET: "the connection was cut",
  EPIPE: "the connection was cut",
  ENOTFOUND: "that name is unknown. Check --url",
  EPROTO: "it does not speak HTTPS. Try http://",
  ABORT_ERR: `no answer within ${TIMEOUT_MS / 1000} s. Check --url and the firewall`,
};

function parseObject(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

export class ServiceConnection {
  readonly endpoint: URL;
  readonly #headers: http.OutgoingHttpHeaders;
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(endpoint: URL, token: string | undefined) {
    this.endpoint = endpoint;
    this.#headers = token ? { authorization: `Bearer ${token}` } : {};
    this.#transport = endpoint.protocol === "https:" ? https : http;
    this.#agent = new this.#transport.Agent({ keepAlive: true, maxSockets: 1, noDelay: true });
  }

  /** Posts JSON text or binary frames. Resolves to nothing if the service took them. Never rejects. */
  async post(body: string | Uint8Array): Promise<Failure | undefined> {
    try {
      const { status, text } = await this.#exchange(body);
      return this.#failureOf(status, parseObject(text));
    } catch (error) {
      const { code = "", message } = error as Error & { code?: string };
      const cause = NETWORK_ADVICE[code] ?? (code || message);
      return { kind: `network ${cause}`, message: `Cannot reach the service at ${this.endpoint.origin}: ${cause}.` };
    }
  }

  async #exchange(body: string | Uint8Array): Promise<{ status: number; text: string }> {
    const headers = {
      ...this.#headers,
      "content-type": typeof body === "string" ? "application/json" : BINARY_TYPES.frames,
      "content-length": Buffer.byteLength(body),
    };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await new Promise<http.IncomingMessage>(
      (resolve, reject) => {
        this.#transport.request(this.endpoint, { method: "POST", agent: this.#agent, headers, signal }, resolve)
          .on("error", reject).end(body);
      },
    );
    let text = "";
    for await (const part of response.setEncoding("utf8")) {
      if ((text += part).length > MAX_ANSWER_LENGTH) break;
    }
    return { status: response.statusCode!, text };
  }

  #failureOf(status: number, { accepted, code, detail }: Record<string, unknown>): Failure | undefined {
    if (status < 300 && typeof accepted === "number") return undefined;
    const kind = `${status} ${code}`;
    if (status === 401) {
      const fault = this.#headers.authorization ? "refused the token" : "needs a token";
      return { kind, message: `The service ${fault}: give --token the value that the service was started with.` };
    }
    const message = typeof detail === "string"
      ? `The service refused: ${detail.replace(/\p{Cc}+/gu, " ")}`
      : `${this.endpoint.origin} answered ${status}, but not as Posewire does. Check --url.`;
    return { kind, message, aboutBody: [400, 413, 422, 500].includes(status) };
  }
}
