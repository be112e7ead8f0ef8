import { PosewireError, quote } from "../../errors.ts";
import { containFault } from "../faults.ts";
import type { Call, Handler } from "../http/api.ts";
import { bodyPieces } from "../http/body.ts";
import { problemResponse } from "../http/problem.ts";
import { LIMITS } from "../limits.ts";
import { joinPieces } from "../pieces.ts";
import { reasonOf } from "../system-errors.ts";
import { inSlices, now, sleep } from "../time.ts";
import { forwardCall, type ForwardedCall } from "./calls.ts";
import { busRefusal, type Connection } from "./connection.ts";
import { LEASE_MS } from "./session.ts";
import type { SharedStage } from "./shared-stage.ts";

/** Long enough for a dead owner's lease to run out, so that a request made meanwhile is only late. */
const WAIT_MS = LEASE_MS + 2000;
const POLL_MS = 100;

const FRAMES_ROUTE = "postFrames";
/** What an instance can answer by itself while the bus is down, besides frames. */
const OFFLINE_ROUTES = ["getStage", "stopRecording"];

export interface SharedStages {
  get(name: string): SharedStage | undefined;
  /** Makes the stage if this is its first use. */
  open(name: string): SharedStage;
  /** Learns of stages that were given settings a moment ago. */
  catchUp(): Promise<void>;
}

/** Takes each request for a stage to the instance that owns it, which may be this one. */
export class StageRouter {
  readonly #connection: Connection;
  readonly #stages: SharedStages;
  readonly #handlers = new Map<string, Handler>();

  constructor(connection: Connection, stages: SharedStages) {
    this.#connection = connection;
    this.#stages = stages;
  }

  add(route: string, handle: Handler): Handler {
    this.#handlers.set(route, handle);
    return (call) => this.#route(route, call as Call<ForwardedCall["params"], unknown>, handle);
  }

  /** Answers a request that another instance has forwarded here, unless this one no longer owns the stage. */
  async answer({ route, method, ...call }: ForwardedCall, body: Uint8Array): Promise<Response | undefined> {
    const shared = this.#stages.get(call.params.stage), handle = this.#handlers.get(route);
    if (!shared?.ownership.fencingToken) return undefined;
    try {
      if (!handle) throw busRefusal("The stage's owner does not know this route: upgrade it.", "owner-too-old");
      await shared.reconcile();
      return await handle({ ...call, request: requestOf(method, body) });
    } catch (error) {
      if (!(error instanceof PosewireError)) containFault(error, this.#connection.log, { route });
      return problemResponse(error);
    }
  }

  async #route(route: string, call: Call<ForwardedCall["params"], unknown>, handle: Handler): Promise<Response> {
    const { request, params, query, role } = call, { method } = request, connection = this.#connection;
    if (!["POST", "PUT", "PATCH"].includes(method) && !this.#stages.get(params.stage)) {
      await this.#stages.catchUp();
      // The handler's 404.
      if (!this.#stages.get(params.stage)) return handle(call);
    }
    let body: Uint8Array | undefined;
    const handleLocally = (): ReturnType<Handler> =>
      handle(body ? { ...call, request: requestOf(method, body) } : call);
    for (let deadline = now() + WAIT_MS; now() < deadline;) {
      const shared = this.#stages.open(params.stage);
      if (!connection.session && route === FRAMES_ROUTE) await shared.playAlone();
      if (!connection.session && (route === FRAMES_ROUTE || OFFLINE_ROUTES.includes(route))) return handleLocally();
      const session = connection.require();
      await (shared.ownership.owner ? shared.reconcile() : shared.findOwner());
      const { owner } = shared.ownership;
      if (owner === connection.instance) return handleLocally();
      if (owner !== undefined && !body) {
        const limit = route === FRAMES_ROUTE ? LIMITS.frameBytes : LIMITS.jsonBytes;
        body = await inSlices(joinPieces(await bodyPieces(request, limit, "send less at a time")));
        // An upload can take long enough for anything to have changed.
        deadline = now() + WAIT_MS;
        continue;
      }
      const pending = owner && forwardCall(session, owner, { route, method, params, query, role }, { body });
      const response = pending && await this.#whileOwner(shared, owner, pending);
      if (response) return response;
      await sleep(POLL_MS);
    }
    const detail = `No instance has taken the stage ${quote(params.stage)}: try again, and check NATS and its disk.`;
    throw busRefusal(detail, "no-owner");
  }

  /** Gives up on an owner that hangs. The request is not sent again, since it may have been carried out. */
  async #whileOwner<T>(shared: SharedStage, owner: string, answer: Promise<T>): Promise<T> {
    const replaced = Promise.withResolvers<never>();
    const timer = setInterval(() => {
      const present = shared.ownership.owner;
      if (present === undefined) shared.findOwner();
      else if (present !== owner) replaced.reject(new Error("another instance has taken over"));
    }, 2 * POLL_MS);
    try {
      return await Promise.race([answer, replaced.promise]);
    } catch (error) {
      const remedy = "read the stage to see whether the request was carried out, then try again";
      throw busRefusal(`The stage's owner did not answer (${reasonOf(error)}): ${remedy}.`, "owner-lost");
    } finally {
      clearInterval(timer);
    }
  }
}

function requestOf(method: string, body: Uint8Array): Request {
  const headers = { "content-length": String(body.length) };
  // Handlers read only the body, so the URL names nothing.
  return new Request("http://bus.invalid/", { method, headers, body: body.length > 0 ? body as BodyInit : null });
}
