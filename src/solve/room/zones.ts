import type { Vec3 } from "../../math/vec3.ts";
import type { RoomOptions } from "./options.ts";

/** Metres: how far into a zone someone must go to enter it, and how far out to leave. Standing, people sway less. */
const ENTER_DEPTH = 0.08;
const LEAVE_DISTANCE = 0.15;
/** Seconds for which they must be there: two of the sensor's frames. */
const DWELL = 0.05;

/** Which zones one person is in. */
export class ZoneWatch {
  /** In order of entry. It is replaced, never changed. */
  inside: readonly string[] = [];
  /** By zone: how long they have been on its other side. */
  readonly #contrarySeconds = new Map<string, number>();

  /** `position` is in room space. */
  watch(zones: RoomOptions["zones"] = {}, [x, , z]: Vec3, dt: number): void {
    const crossed = this.inside.filter((name) => !Object.hasOwn(zones, name)), seconds = this.#contrarySeconds;
    for (const [name, [minX, maxX, minZ, maxZ]] of Object.entries(zones)) {
      const depth = Math.min(x - minX, maxX - x, z - minZ, maxZ - z);
      const isContrary = this.inside.includes(name)
        ? depth < -LEAVE_DISTANCE
        : depth > Math.min(ENTER_DEPTH, (maxX - minX) / 4, (maxZ - minZ) / 4);
      const contrary = isContrary ? (seconds.get(name) ?? 0) + dt : 0;
      if (contrary > DWELL) crossed.push(name);
      if (contrary > 0 && contrary <= DWELL) seconds.set(name, contrary);
      else seconds.delete(name);
    }
    if (crossed.length === 0) return;
    const entered = crossed.filter((name) => !this.inside.includes(name));
    this.inside = [...this.inside.filter((name) => !crossed.includes(name)), ...entered];
  }
}
