// What the tracker finds in a picture, and the messages that carry it from its worker.

export interface Landmark {
  readonly x: number;
  readonly y: number;
  readonly z: number;
  /** 0 to 1. */
  readonly visibility: number;
}

/** MediaPipe Pose's 33 landmarks, unmirrored and unfiltered. Both lists are empty when nobody is in view. */
export interface Detection {
  /** Pixels. */
  readonly width: number;
  readonly height: number;
  /** Metres from between the hips: +Y down, −Z toward the camera. */
  readonly poseWorldLandmarks: readonly Landmark[];
  /** Shares of the picture's width and height, from its top left. */
  readonly poseLandmarks: readonly Landmark[];
}

/** As a stage and the readers take it. */
export interface LandmarkFrame extends Detection {
  readonly sensor: "mediapipe";
  /** Seconds. */
  readonly time: number;
}

export interface Picture {
  readonly image: ImageBitmap;
  /** Seconds from the first of its stream. */
  readonly time: number;
}

/** The worker says once that it is ready, and then answers each picture in turn. */
export type TrackerAnswer =
  | { readonly ready: true }
  | { readonly detection: Detection }
  | { readonly failure: string };
