import { PosewireError } from "../../errors.ts";
import { MissingBonesError } from "../../rig/read-skeleton.ts";
import type { Problem } from "../../stage/protocol.ts";

/** Each status that a problem may have. `node:http` has them too, but would take every thread 30 ms to load. */
const TITLES = {
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  405: "Method Not Allowed",
  408: "Request Timeout",
  409: "Conflict",
  413: "Payload Too Large",
  415: "Unsupported Media Type",
  500: "Internal Server Error",
  503: "Service Unavailable",
  507: "Insufficient Storage",
};

export type ProblemStatus = keyof typeof TITLES;

/** A refusal for which 400 is not the right status. */
export class HttpRefusal extends PosewireError {
  constructor(
    readonly status: ProblemStatus,
    code: string,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(code, message);
  }
}

/** For a defect of ours that has been logged. */
export const internalError = (): HttpRefusal =>
  new HttpRefusal(
    500,
    "internal-error",
    "The service failed on this request. Its log has the cause: please report it.",
  );

export const shuttingDown = (): HttpRefusal =>
  new HttpRefusal(503, "shutting-down", "The service is stopping: try again later.");

/** A mistyped URL, such as `/poses&token=…`, puts the token in a path or a value that a refusal would quote. */
const withoutTokens = (detail: string): string => detail.replace(/(token(?:=|%3D))[^\s"]+/gi, "$1…");

/** The answer to anything thrown. The details of a defect of ours stay out of it. */
export function problemResponse(error: unknown): Response {
  if (!(error instanceof PosewireError)) return problemResponse(internalError());
  const { status, headers } = error instanceof HttpRefusal ? error : { status: 400 as const, headers: {} };
  const problem: Problem = {
    title: TITLES[status],
    status,
    code: error.code,
    detail: withoutTokens(error.message),
  };
  // A refused rig is not stored, so this is a client's one chance to see the nodes that it could choose from.
  const report = error instanceof MissingBonesError ? error.report : undefined;
  return new Response(JSON.stringify({ ...problem, report }), {
    status,
    headers: { ...headers, "content-type": "application/problem+json" },
  });
}
