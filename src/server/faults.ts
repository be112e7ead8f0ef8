import { recoverFromTrap } from "../kernels/wasm.ts";
import type { Log, LogFields } from "./log.ts";
import { reasonOf } from "./system-errors.ts";

/**
 * Call, before anything else runs, with an error that is a defect of ours. It is logged, and the shared kernels are
 * reset after a trap. Says whether it was a WASM trap.
 */
export function containFault(error: unknown, log: Log, fields: LogFields = {}): boolean {
  const isTrap = recoverFromTrap(error), event = isTrap ? "wasm-trap" : "internal-error";
  const stack = error instanceof Error ? error.stack : undefined;
  log(`Internal error: ${reasonOf(error)}.`, { ...fields, level: "error", event, stack });
  return isTrap;
}
