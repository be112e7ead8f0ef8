// The real worker, except that it dies of a job that asks for a mirror.
import "../../src/server/pool/worker.ts";

const work = self.onmessage;
self.onmessage = (event) => {
  if (event.data.job?.options.mirror) throw new Error("A simulated crash.");
  work(event);
};
