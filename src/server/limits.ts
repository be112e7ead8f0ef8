export const MEGABYTE = 1024 * 1024;

/** Each is far above real use. docs/operating.md states them. */
export const LIMITS = {
  /** About 13 minutes of one person in kinect2's JSON. The CLI has no limit. */
  frameBytes: 256 * MEGABYTE,
  /** POST /v1/retarget holds its answer until the input has proved good. */
  answerBytes: 256 * MEGABYTE,
  /** An answer is made no further ahead of its reader than this. */
  unreadBytes: 8 * MEGABYTE,
  /** Requests that may wait for a worker, and for how long. */
  queuePerWorker: 4,
  queueSeconds: 15,
  /** A request loses its worker once no bytes have moved for between this long and twice it. */
  stallSeconds: 30,
  rigBytes: 128 * MEGABYTE,
  /** A file of clips, or an item. */
  uploadBytes: 64 * MEGABYTE,
  jsonBytes: 8 * MEGABYTE,
  /** Arrays and objects inside each other, in a JSON body. Frames and rig files have readers and limits of their own. */
  jsonDepth: 64,
  stages: 256,
  rigs: 256,
  /** Clip files, and as many item files. */
  uploads: 256,
  /** Saved by name. */
  scenes: 256,
  /** For each stage: how many changes to its scene can be undone, and the size of the scenes that this keeps. */
  undoSteps: 200,
  undoBytes: 32 * MEGABYTE,
  /** Open feeds, on all stages together. */
  viewers: 4096,
  /** All recordings together: the default of --recording-limit. */
  recordingBytes: 20_000 * MEGABYTE,
  /** After this long, a stage that is unused and has nothing to keep is forgotten. */
  idleStageSeconds: 600,
} as const;

/** Viewers with only the view token get this share of the stages and feeds, so that they cannot shut the operator out. */
export const VIEW_TOKEN_SHARE = 7 / 8;
