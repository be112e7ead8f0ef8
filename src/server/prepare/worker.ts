// Prepares one thing after another, in a thread of its own.
import { recoverFromTrap } from "../../kernels/wasm.ts";
import { toPlainError } from "../plain-error.ts";
import { type Port, WorkerChannel } from "./channel.ts";
import { type JobRequest, runJob } from "./jobs.ts";

async function serve(channel: WorkerChannel): Promise<never> {
  while (true) await channel.send(outcomeOf(await channel.receive() as JobRequest));
}

function outcomeOf(request: JobRequest): object {
  try {
    return { result: runJob(request) };
  } catch (error) {
    recoverFromTrap(error);
    return { fault: toPlainError(error) };
  }
}

serve(new WorkerChannel(self as unknown as Port));
