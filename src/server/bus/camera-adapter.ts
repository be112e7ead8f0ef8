import { type CameraStore, storedCameraSchema } from "../store/camera-store.ts";
import type { StoreAdapter } from "./store-adapters.ts";

/** The published cameras, as the catalogue sees them. */
export function cameraAdapter(cameras: CameraStore): StoreAdapter {
  return {
    kind: "camera",
    all: () => cameras.stored(),
    put(value): Promise<void> {
      const { name, camera } = storedCameraSchema.parse(value);
      return cameras.adopt(name, camera);
    },
    remove: (name) => cameras.adopt(name, undefined),
  };
}
