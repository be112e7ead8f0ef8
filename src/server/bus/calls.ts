// Calls from one instance to another, answered as HTTP requests are: a stage's go to its owner's own handlers.
import { RequestError } from "@nats-io/transport-node";
import type { Role } from "../http/access.ts";
import { piecesOf } from "../pieces.ts";
import { callSubject, pack, unpack } from "./messages.ts";
import type { Session } from "./session.ts";

/** A post of many thousands of frames can take this long to play. A dead owner is noticed far sooner. */
const CALL_TIMEOUT_MS = 120_000;

/** A request whose token, names and query have been checked. Its headers are not forwarded. */
export interface ForwardedCall {
  readonly route: string;
  readonly method: string;
  readonly params: { readonly stage: string };
  readonly query: unknown;
  readonly role: Role;
}

interface ReplyHead {
  /** Absent if the instance does not own the stage, and so did nothing. */
  readonly status?: number;
  readonly headers?: [string, string][];
}

interface Envelope {
  readonly bytes: Uint8Array;
  /** The name of the object in the `parcels` store that holds the payload, if that was too large for a message. */
  readonly parcel?: string;
}

/** What does not fit in one message goes by the object store. */
async function wrap(session: Session, head: object, body?: Uint8Array): Promise<Envelope> {
  const bytes = pack(head, body);
  if (bytes.length <= session.maxBytes) return { bytes };
  const parcel = await session.put("parcels", piecesOf(bytes));
  return { bytes: pack({ parcel }), parcel };
}

async function unwrap<Head>(session: Session, bytes: Uint8Array): Promise<[Head, Uint8Array, parcel?: string]> {
  const [head, body] = unpack<Head & { parcel?: string }>(bytes);
  if (head.parcel === undefined) return [head, body];
  return [...unpack<Head>(await session.get("parcels", head.parcel)), head.parcel];
}

/** The instance's answer, or undefined if it certainly did nothing. After a rejection, the outcome is unknown. */
export async function forwardCall(
  session: Session,
  instance: string,
  forwarded: object,
  { body, timeout = CALL_TIMEOUT_MS }: { body?: Uint8Array; timeout?: number },
): Promise<Response | undefined> {
  const sent = await wrap(session, forwarded, body);
  try {
    const reply = await session.nats.request(callSubject(instance), sent.bytes, { timeout });
    const [{ status, headers }, answer, parcel] = await unwrap<ReplyHead>(session, reply.data);
    session.discard("parcels", parcel);
    if (status === undefined) return undefined;
    return new Response(answer.length > 0 ? new Uint8Array(answer) : null, { status, headers });
  } catch (error) {
    if (error instanceof RequestError && error.isNoResponders()) return undefined;
    throw error;
  } finally {
    session.discard("parcels", sent.parcel);
  }
}

export function serveCalls<Forwarded>(
  session: Session,
  { instance, onError }: { instance: string; onError: (error: unknown) => void },
  answer: (forwarded: Forwarded, body: Uint8Array) => Promise<Response | undefined>,
): void {
  const reply = async (data: Uint8Array): Promise<Uint8Array> => {
    const [forwarded, body] = await unwrap<Forwarded>(session, data), response = await answer(forwarded, body);
    const head: ReplyHead = response ? { status: response.status, headers: [...response.headers] } : {};
    return (await wrap(session, head, await response?.bytes())).bytes;
  };
  session.nats.subscribe(callSubject(instance), {
    callback(error, message): void {
      if (error) return onError(error);
      // An empty reply fails the call now, rather than at its time limit.
      reply(message.data).catch((error) => void onError(error)).then((bytes) => message.respond(bytes)).catch(onError);
    },
  });
}
