import { recoverFromTrap } from "../kernels/wasm.ts";
import type { Log, LogFields } from "./log.ts";
import { reasonOf } from "./files.ts";

/** Call, before anything else runs, with an error that is a defect of ours. It is logged, and the kernels are made sound. */
export function containFault(error: unknown, log: Log, fields: LogFields = {}): void {
  const event = recoverFromTrap(error) ? "wasm-trap" : "internal-error";
  const stack = error instanceof Error ? error.stack : undefined;
  log(`Internal error: ${reasonOf(error)}.`, { ...fields, level: "error", event, stack });
}
