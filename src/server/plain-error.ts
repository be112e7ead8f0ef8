// Errors as plain data, since one that crosses to another thread loses its class and its fields.
import { PosewireError } from "../errors.ts";
import { MissingBonesError } from "../rig/read-skeleton.ts";
import type { RigReport } from "../rig/report.ts";
import { HttpRefusal, type ProblemStatus } from "./http/problem.ts";

/** A refusal, or else a defect of ours. */
export type PlainError =
  | { message: string; code: string; status: ProblemStatus; report?: RigReport }
  | { message: string; stack: string | undefined };

export function toPlainError(error: unknown): PlainError {
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  if (!(error instanceof PosewireError)) return { message, stack };
  const report = error instanceof MissingBonesError ? error.report : undefined;
  return { message, code: error.code, status: error instanceof HttpRefusal ? error.status : 400, report };
}

export function fromPlainError(plain: PlainError): Error {
  if (!("code" in plain)) return Object.assign(new Error(plain.message), { stack: plain.stack });
  const { status, code, message, report } = plain;
  return report
    ? Object.assign(new MissingBonesError(report, []), { message })
    : new HttpRefusal(status, code, message);
}
