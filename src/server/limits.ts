export const MEGABYTE = 1024 * 1024;

/** Each is far above real use. docs/api.md states them. */
export const LIMITS = {
  /** About 13 minutes of one person in kinect2's JSON. The CLI has no limit. */
  frameBytes: 256 * MEGABYTE,
  /** POST /v1/retarget holds its answer until the input has proved good. */
  answerBytes: 256 * MEGABYTE,
  rigBytes: 128 * MEGABYTE,
  jsonBytes: 8 * MEGABYTE,
  stages: 256,
  rigs: 256,
} as const;
