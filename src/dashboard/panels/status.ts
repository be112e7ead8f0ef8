// What the stage is doing, how fast, and what to do when it is doing nothing.
import { DEFAULT_STAGE, type StageStatus } from "../../stage/protocol.ts";
import { ChangeDetector } from "../change-detector.ts";
import { byId, element, setText, withCode } from "../dom.ts";
import type { FeedState } from "../event-stream.ts";
import type { FeedClient } from "../feed.ts";
import type { Viewport } from "../scene/viewport.ts";
import { measureClockOffset, stageName } from "../service.ts";
import { withdrawNoAnswer } from "../toast.ts";

type Summary = readonly [tone: "good" | "waiting" | "bad", label: string, advice?: string];

const SILENT = "The bridge is running but its sensor is silent. Check the sensor's power and its USB 3 port.";

/** The bridge and its sensor, whatever the stage is playing. */
const BRIDGE: Readonly<Record<StageStatus["bridge"], Summary>> = {
  absent: ["waiting", "No bridge", "No sensor or webcam is sending to this stage."],
  silent: ["bad", "Sensor silent", SILENT],
  sending: ["good", "Sensor sending", "A sensor or a webcam is sending frames to this stage."],
};

function summarizeNobody({ source, inView, warnings, warningCodes }: StageStatus): Summary {
  const gone = warnings[warningCodes.indexOf("followed-person-gone")];
  if (gone) return ["bad", "The chosen person has gone", gone];
  if (inView.length > 0) {
    return ["waiting", `${inView.length} in view, none chosen`, "The stage's `follow` and `zone` leave them out."];
  }
  const advice = source === "live" ? "Stand 1.5 to 4 m from the sensor, with your whole body in view." : undefined;
  return ["waiting", "Nobody in view", advice];
}

function summarize(connection: FeedState, status: StageStatus | undefined, hasScene: boolean): Summary {
  if (connection.state === "refused") return ["bad", "Refused", connection.detail];
  if (connection.state === "lost") {
    return ["bad", "Service unreachable", "Start it again. This page reconnects by itself."];
  }
  if (connection.state === "paused") return ["waiting", "Paused while hidden"];
  if (!status) return ["waiting", "Connecting…"];
  const { state, source, simulated, people, bridge } = status, advice = bridge === "silent" ? SILENT : undefined;
  if (hasScene) {
    const capture = simulated ? "simulated capture" : `${people.length} in view`;
    return ["good", state === "tracking" ? `Scene · ${capture}` : "Scene", advice];
  }
  if (state === "no-bridge") {
    const which = stageName === DEFAULT_STAGE ? "" : ` for the stage \`${stageName}\``;
    const advice = `Start the bridge${which} on the sensor's PC, open Webcam, or drop a recording here.`;
    return ["waiting", "No bridge", `${advice} With no sensor, \`posewire serve --demo\` plays a simulated demo.`];
  }
  if (state === "no-frames") return ["waiting", "No frames", advice];
  if (state === "nobody") return summarizeNobody(status);
  const doing = simulated ? "Simulated demo" : source === "replay" ? "Replaying" : "Tracking";
  // Green is for what somebody asked for, and the demo only fills a silence.
  const tone = source === "demo" ? "waiting" : "good";
  return [tone, `${doing} · ${people.length} ${people.length === 1 ? "person" : "people"}`, advice];
}

function showPill(id: string, [tone, label]: Summary): void {
  byId(id).className = `pill ${tone}`;
  setText(byId(id), label);
}

function describeFloor({ source, plane }: StageStatus["floor"]): string {
  if (source === "none") return "not found yet";
  return `${source === "sensor" ? "seen" : "estimated"}, ${plane[3].toFixed(2)} m below the sensor`;
}

export function setUpStatus(feed: FeedClient, viewport: Viewport): void {
  let connection: FeedState = { state: "connecting" }, status: StageStatus | undefined;
  let clockOffset = 0, delays: number[] = [], hasScene = false;
  const messages = new ChangeDetector();

  function render(): void {
    const summary = summarize(connection, status, hasScene), [, label, advice] = summary;
    const notes = [...viewport.characters.notes, ...status?.warnings ?? []].filter((note) => note !== advice);
    setText(byId("sensor-rate"), status?.fps ? status.fps.toFixed(0) : "–");
    setText(byId("floor"), status ? describeFloor(status.floor) : "–");
    setText(byId("backend"), status ? { "wasm-simd": "WASM SIMD", js: "JavaScript" }[status.backend] : "–");
    setText(byId("viewers"), String(status?.viewers ?? "–"));
    const bridge = status && BRIDGE[status.bridge];
    showPill("state", summary);
    if (bridge) showPill("bridge", bridge);
    byId("bridge").hidden = !bridge || bridge[1] === label;
    setText(byId("source"), bridge?.[2] ?? "");
    if (!messages.hasChanged(label, advice, notes)) return;
    byId("warnings").hidden = notes.length === 0;
    setText(byId("warning-count"), `${notes.length} ${notes.length === 1 ? "warning" : "warnings"}`);
    byId("advice").hidden = !advice;
    byId("advice").replaceChildren(element("strong", {}, label), element("p", {}, ...withCode(advice ?? "")));
    byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  }

  feed.on("connection", (latest) => {
    connection = latest;
    if (latest.state === "open") {
      measureClockOffset().then((offset) => clockOffset = offset, () => {});
      withdrawNoAnswer();
    } else status = undefined;
    render();
  });
  feed.on("cast", ({ scene }) => {
    hasScene = scene !== undefined;
    render();
  });
  feed.on("status", (latest) => {
    status = latest;
    render();
  });
  feed.on("pose", ({ receivedAt }) => delays.push(Date.now() + clockOffset - receivedAt));

  let last = { drawn: 0, ms: performance.now() };
  setInterval(() => {
    const now = { drawn: viewport.drawn, ms: performance.now() };
    setText(byId("display-rate"), (1000 * (now.drawn - last.drawn) / (now.ms - last.ms)).toFixed(0));
    const median = delays.sort((a, b) => a - b).at(delays.length >> 1);
    setText(byId("latency"), median === undefined ? "–" : Math.max(0, median).toFixed(0));
    last = now;
    delays = [];
  }, 1000);
}
