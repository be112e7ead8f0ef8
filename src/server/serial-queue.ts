/** Runs async jobs one at a time, in the order given. A job that fails rejects only its own promise. */
export class SerialQueue {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = result.catch(() => {});
    return result;
  }

  /** No later job begins until `ready` has resolved. */
  holdUntil(ready: Promise<unknown>): void {
    this.#last = Promise.all([this.#last, ready]);
  }
}
