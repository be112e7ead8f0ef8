// A slider's sweep, from its first move until it is let go, as one gesture.

/** Without a pointer on it, a slider has been let go after this long at rest. */
const REST_MS = 400;

export interface Sweep extends AsyncIterable<number> {
  /** From its first move to its latest. */
  readonly seconds: number;
}

/** Each sweep gives the slider's latest value whenever its reader is ready for another, and always the last. */
export function onSweep(slider: HTMLInputElement, use: (sweep: Sweep) => void): void {
  let isHeld = false, timer: ReturnType<typeof setTimeout> | undefined;
  let present: { move(): void; end(): void } | undefined;

  function end(): void {
    present?.end();
    present = undefined;
  }

  function begin(): typeof present {
    const began = performance.now();
    let unread: number | undefined, isOver = false, wake = (): void => {};
    const sweep = {
      seconds: 0,
      async *[Symbol.asyncIterator](): AsyncGenerator<number> {
        while (unread !== undefined || !isOver) {
          const value = unread;
          unread = undefined;
          if (value === undefined) await new Promise<void>((resolve) => wake = resolve);
          else yield value;
        }
      },
    };
    use(sweep);
    return {
      move(): void {
        [unread, sweep.seconds] = [slider.valueAsNumber, (performance.now() - began) / 1000];
        wake();
      },
      end(): void {
        isOver = true;
        wake();
      },
    };
  }

  slider.oninput = () => {
    (present ??= begin())!.move();
    clearTimeout(timer);
    timer = setTimeout(() => isHeld || end(), REST_MS);
  };
  slider.onpointerdown = () => isHeld = true;
  slider.onblur = () => isHeld || end();
  for (const name of ["pointerup", "pointercancel"]) {
    addEventListener(name, () => {
      isHeld = false;
      end();
    });
  }
}
