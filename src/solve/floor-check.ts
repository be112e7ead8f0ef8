import type { FrameChunk } from "../capture/chunk.ts";
import { Joint } from "../capture/joints.ts";
import { uprightness } from "../capture/layouts/anatomy.ts";
import type { Warning } from "../errors.ts";
import { BODY_STRIDE, TRACKED } from "../kernels/body-layout.ts";
import { SENSED_ANKLE_HEIGHT } from "./floor-fit.ts";
import type { FloorSource } from "./floor.ts";

/** Seconds between the frames that are looked at. */
const INTERVAL = 0.5;
/** Metres. Positions that are measured from the floor put the sensor at 0, give or take the estimate's error. */
const POSSIBLE_HEIGHTS = [-0.2, 10];
/** Cosines between a trunk and the floor's normal: within 60° of it, and within 45° of the opposite. */
const UPRIGHT = 0.5;
const INVERTED = -0.7;
/** A fixed floor is wrong once this many looks in a row have had the lower ankle further from it than so many metres. */
const MISFIT_LOOKS = 10;
const MISFIT = 0.25;

/** Notices a floor, or bodies on it, that cannot be as the recording has them. */
export class FloorCheck {
  /** The sensor's height by a plane of its own, where that was not believed. */
  droppedHeight: number | undefined;
  /** The looks in a row at which nobody stood on the floor, and how far off the last one's ankle was. */
  #misfit = { looks: 0, metres: 0 };
  #lastTime = -Infinity;
  #bodies = 0;
  #upright = 0;
  #inverted = 0;

  observe({ times, firstBody, bodies }: FrameChunk, frame: number, plane: Float64Array): void {
    if (times[frame] - this.#lastTime < INTERVAL) return;
    for (let body = firstBody[frame]; body < firstBody[frame + 1]; body++) {
      const cosine = uprightness(bodies.subarray(BODY_STRIDE * body), [plane[0], plane[1], plane[2]]);
      if (Number.isNaN(cosine)) continue;
      this.#lastTime = times[frame];
      this.#bodies++;
      this.#watchFeet(bodies.subarray(BODY_STRIDE * body), plane);
      if (cosine > UPRIGHT) this.#upright++;
      if (cosine < INVERTED) this.#inverted++;
    }
  }

  /** Call when the floor has been fixed, or set free. */
  forgetFeet(): void {
    this.#misfit.looks = 0;
  }

  warnings(plane: Float64Array, source: FloorSource, isFixed: boolean): Warning[] {
    if (isFixed && this.#misfit.looks >= MISFIT_LOOKS) {
      const message = `People's feet are well ${this.#misfit.metres > 0 ? "above" : "below"} the floor that ` +
        "sensor.floor fixes. If the sensor has been moved, remove that setting, and fix the floor again.";
      return [{ code: "floor-misfit", message }];
    }
    const remedy = "Unless that is so, give the positions with +Y up, or give the sensor's floor plane.";
    if (2 * this.#inverted > this.#bodies) {
      return [{ code: "not-upright", message: `The body is upside down in most frames. ${remedy}` }];
    }
    if (source !== "estimated") return [];
    if (this.#bodies > 0 && this.#upright === 0) {
      return [{ code: "not-upright", message: `The body lies down in every frame. ${remedy}` }];
    }
    const isPossible = plane[3] > POSSIBLE_HEIGHTS[0] && plane[3] < POSSIBLE_HEIGHTS[1];
    if (isPossible && this.droppedHeight === undefined) return [];
    const height = (isPossible ? this.droppedHeight! : plane[3]).toFixed(2);
    const message = isPossible
      ? `The floor plane puts the sensor ${height} m above the floor, so the height was taken from the feet. ` +
        "Check the sign and the unit of the plane's w."
      : `The feet put the sensor ${height} m above the floor, which cannot be. ` +
        "Check that the positions are measured from the sensor, with +Y up.";
    return [{ code: "odd-sensor-height", message }];
  }

  #watchFeet(row: Float32Array, plane: Float64Array): void {
    const ankles = [4 * Joint.ankleLeft, 4 * Joint.ankleRight];
    if (ankles.some((at) => row[at + 3] < TRACKED)) return;
    const heights = ankles.map((at) => plane[0] * row[at] + plane[1] * row[at + 1] + plane[2] * row[at + 2] + plane[3]);
    const metres = Math.min(...heights) - SENSED_ANKLE_HEIGHT;
    this.#misfit = { looks: Math.abs(metres) > MISFIT ? this.#misfit.looks + 1 : 0, metres };
  }
}
