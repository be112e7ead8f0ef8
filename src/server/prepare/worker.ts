// Prepares one thing after another, in a thread of its own.
import { recoverFromTrap } from "../../kernels/wasm.ts";
import { toFault } from "../pool/messages.ts";
import { Channel, type Port } from "./channel.ts";
import { type JobRequest, runJob } from "./jobs.ts";

async function serve(channel: Channel): Promise<never> {
  while (true) await channel.send(outcomeOf(await channel.receive() as JobRequest));
}

function outcomeOf(request: JobRequest): object {
  try {
    return { result: runJob(request) };
  } catch (error) {
    recoverFromTrap(error);
    return { fault: toFault(error) };
  }
}

serve(new Channel(self as unknown as Port));
