import { STATUS_CODES } from "node:http";
import { PosewireError } from "../errors.ts";
import { MissingBonesError } from "../rig/load.ts";
import type { Problem } from "../stage/protocol.ts";

/** A refusal for which 400 is not the right status. */
export class HttpRefusal extends PosewireError {
  constructor(readonly status: number, code: string, message: string, readonly headers: Record<string, string> = {}) {
    super(code, message);
  }
}

/** The answer to anything thrown. A defect of ours goes to `log`, and its details stay out of the answer. */
export function problemResponse(error: unknown, log: (message: string) => void): Response {
  if (!(error instanceof PosewireError)) {
    log(`Internal error: ${error instanceof Error ? error.stack : error}`);
    const detail = "The service failed on this request. Its log has the cause: please report it.";
    return problemResponse(new HttpRefusal(500, "internal-error", detail), log);
  }
  const { status, headers } = error instanceof HttpRefusal ? error : { status: 400, headers: {} };
  const problem: Problem = { title: STATUS_CODES[status]!, status, code: error.code, detail: error.message };
  // A refused rig is not stored, so this is a client's one chance to see the nodes that it could choose from.
  const report = error instanceof MissingBonesError ? error.report : undefined;
  return new Response(JSON.stringify({ ...problem, report }), {
    status,
    headers: { ...headers, "content-type": "application/problem+json" },
  });
}
