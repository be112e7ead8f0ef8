import { type CameraStore, storedCameraSchema } from "../store/camera-store.ts";
import { parseValue, type StoreAdapter } from "./store-adapters.ts";

/** The published cameras, as the catalogue sees them. */
export function cameraAdapter(cameras: CameraStore): StoreAdapter {
  return {
    kind: "camera",
    all: () => cameras.stored(),
    put(name, json): Promise<void> {
      const { camera } = storedCameraSchema.parse(parseValue(json));
      return cameras.adopt(name, camera);
    },
    remove: (name) => cameras.adopt(name, undefined),
  };
}
