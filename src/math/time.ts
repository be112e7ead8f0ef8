/** Seconds. Times this close are the same instant: files round theirs to the millisecond or better. */
export const SAME_SECONDS = 0.0005;
