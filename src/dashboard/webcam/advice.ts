// What the webcam page says about its tracking and about the stage.
import type { StageStatus } from "../../stage/protocol.ts";
import type { FeedState } from "../event-stream.ts";
import { tracksWhileHidden } from "./camera.ts";
import { isSeen } from "./preview.ts";
import type { WebcamSession } from "./session.ts";

export interface Advice {
  readonly tone: "good" | "waiting" | "bad";
  readonly label: string;
  /** `backticks` mark code. */
  readonly detail?: string;
  /** A button to offer with it. */
  readonly remedy?: "stop-replay" | "take-stage" | "own-stage";
}

export interface StageState {
  readonly connection: FeedState;
  readonly status: StageStatus | undefined;
  readonly hasScene: boolean;
  /** What the stage is playing may be this page's, though it has stopped sending. */
  readonly isOurs: boolean;
}

/** So that a frame or two without a person does not flash a message. */
const NOBODY_MS = 1000;
/** The first picture takes the tracker several seconds on a slow machine. */
const SILENCE_MS = 8000;
/** Frames a second, below which quick movements are missed. */
const MIN_RATE = 10;
const KNEES = [25, 26];

export function trackingAdvice(session: WebcamSession | undefined, now: number): Advice {
  if (!session) return { tone: "waiting", label: "Camera off" };
  const { phase, file, latest, rate } = session;
  if (phase === "opening") {
    if (file) return { tone: "waiting", label: "Opening the video…" };
    return { tone: "waiting", label: "Asking for the camera…", detail: "If the browser asks, allow it." };
  }
  if (!file && document.hidden && !tracksWhileHidden) return { tone: "bad", label: "Paused while hidden" };
  if (!file && phase === "tracking" && now - session.trackedAt > SILENCE_MS) {
    const detail = "The camera is on but sends nothing. Check its shutter or switch, or choose another.";
    return { tone: "bad", label: "No picture", detail };
  }
  if (!latest) return { tone: "waiting", label: "Loading the tracker…" };
  if (latest.poseLandmarks.length === 0 && now - session.foundAt > NOBODY_MS) {
    const detail = file ? undefined : "Face the camera in good light, with at least your head and shoulders in view.";
    return { tone: "waiting", label: "Nobody in view", detail };
  }
  const label = rate > 0 ? `Tracking · ${rate.toFixed(rate < MIN_RATE ? 1 : 0)} fps` : "Tracking";
  if (file) return { tone: "good", label };
  const legsAreOut = latest.poseLandmarks.length > 0 && !KNEES.some((knee) => isSeen(latest.poseLandmarks[knee]));
  const details = [
    legsAreOut && "Your legs are out of view, so they rest. Step back to move them.",
    rate > 0 && rate < MIN_RATE &&
    "This machine tracks slowly. Turn on the browser's hardware acceleration, or film yourself and drop the video here.",
  ];
  return { tone: "good", label, detail: details.filter(Boolean).join(" ") || undefined };
}

export function stageAdvice({ connection, status, hasScene, isOurs }: StageState, session?: WebcamSession): Advice {
  const delivery = session?.uplink.delivery;
  const meanwhile = session?.file ? " The video's take is not affected." : "";
  if (delivery?.outcome === "refused") return { tone: "bad", label: "Frames refused", detail: delivery.detail };
  if (connection.state === "refused") return { tone: "bad", label: "Refused", detail: connection.detail };
  if (connection.state === "lost" || delivery?.outcome === "unreachable") {
    const detail = "Check that it is still running. This page reconnects by itself";
    return { tone: "bad", label: "Service unreachable", detail: `${detail}${session ? ", and keeps tracking" : ""}.` };
  }
  if (status?.replay) {
    const detail = `The stage plays no live frames during a replay.${meanwhile}`;
    return { tone: "waiting", label: "Replaying", detail, remedy: "stop-replay" };
  }
  if (delivery?.outcome === "dropped") {
    const detail = `A bridge or another tab is feeding this stage, so this page's frames are not played.${meanwhile}`;
    return { tone: "bad", label: "Another source", detail, remedy: "take-stage" };
  }
  if (!isOurs && status?.bridge === "sending") {
    const detail = "A bridge or another tab is feeding this stage. Tracking here takes the stage from it.";
    return { tone: "waiting", label: "Another source", detail, remedy: "own-stage" };
  }
  if (hasScene) {
    const detail = "You move only the characters that play `live`. Choose Plain capture in the dashboard to be seen.";
    return { tone: "waiting", label: "Scene", detail };
  }
  if (delivery) return { tone: "good", label: "Your avatar" };
  if (!status) return { tone: "waiting", label: "Connecting…" };
  return { tone: "waiting", label: status.source === "demo" ? "Simulated demo" : "Your avatar" };
}
