/** Long work that pauses often, so that its caller can let other work in. No step takes over about a millisecond. */
export type Steps<Result> = Generator<void, Result>;

/** Takes all the steps at once. */
export function finish<Result>(steps: Steps<Result>): Result {
  while (true) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}
