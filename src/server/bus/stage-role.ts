import type { Audience } from "./audience.ts";
import type { Connection } from "./connection.ts";
import type { Ownership } from "./ownership.ts";

/**
 * - `owner`: it has the lease, plays the stage and publishes it.
 * - `relay`: it passes on what another instance publishes.
 * - `alone`: the bus is down and frames are being posted here, so it plays them for its own viewers.
 * - `waiting`: it knows of nobody who is playing the stage.
 */
export type StageRole = "owner" | "relay" | "alone" | "waiting";

export const plays = (role: StageRole): boolean => role === "owner" || role === "alone";

/** This instance's part in one stage, as the stage's feeds need to know it. */
export interface StageShare {
  readonly stage: string;
  readonly connection: Connection;
  readonly ownership: Ownership;
  readonly audience: Audience;
  role(): StageRole;
  /** Whether its role is to play the stage, and its copy has been made ready for that. */
  isPlaying(): boolean;
}
