// What the stage is doing, how fast, and what to do when it is doing nothing.
import { DEFAULT_STAGE, type StageStatus } from "../../stage/protocol.ts";
import { byId, element, setText, withCode } from "../dom.ts";
import type { FeedClient, FeedState } from "../feed.ts";
import type { Viewport } from "../scene/viewport.ts";
import { measureClockOffset, stageName } from "../service.ts";

type Summary = readonly [tone: "good" | "waiting" | "bad", label: string, advice?: string];

function summarize(connection: FeedState, status: StageStatus | undefined, hasScene: boolean): Summary {
  if (connection.state === "refused") return ["bad", "Refused", connection.detail];
  if (connection.state === "lost") {
    return ["bad", "Service unreachable", "Start it again with `deno task start`. This page reconnects by itself."];
  }
  if (connection.state === "paused") return ["waiting", "Paused while hidden"];
  if (!status) return ["waiting", "Connecting…"];
  const { state, source, simulated, people } = status;
  if (hasScene) {
    const capture = simulated ? "simulated capture" : `${people.length} in view`;
    return ["good", state === "tracking" ? `Scene · ${capture}` : "Scene"];
  }
  if (state === "no-bridge") {
    const which = stageName === DEFAULT_STAGE ? "" : ` for the stage \`${stageName}\``;
    const advice = `Start the bridge${which} on the sensor's PC, open Webcam, or drop a recording here.`;
    return ["waiting", "No bridge", `${advice} With no sensor, \`deno task start\` plays a simulated demo.`];
  }
  if (state === "no-frames") {
    const advice = "The bridge is running but its sensor is silent. Check the Kinect's power and its USB 3 port.";
    return ["waiting", "No frames", advice];
  }
  const gone = status.warnings[status.warningCodes.indexOf("followed-person-gone")];
  if (gone) return ["bad", "The chosen person has gone", gone];
  if (state === "nobody" && status.inView.length > 0) {
    return [
      "waiting",
      `${status.inView.length} in view, none chosen`,
      "The stage's `follow` and `zone` leave them out.",
    ];
  }
  if (state === "nobody") {
    const advice = source === "live" ? "Stand 1.5 to 4 m from the sensor, with your whole body in view." : undefined;
    return ["waiting", "Nobody in view", advice];
  }
  const doing = simulated ? "Simulated demo" : source === "replay" ? "Replaying" : "Tracking";
  return ["good", `${doing} · ${people.length} ${people.length === 1 ? "person" : "people"}`];
}

function describeFloor({ source, plane }: StageStatus["floor"]): string {
  if (source === "none") return "not found yet";
  return `${source === "sensor" ? "seen" : "estimated"}, ${plane[3].toFixed(2)} m below the sensor`;
}

export function setUpStatus(feed: FeedClient, viewport: Viewport): void {
  let connection: FeedState = { state: "connecting" }, status: StageStatus | undefined;
  let clockOffset = 0, delays: number[] = [], shown = "", hasScene = false;

  function render(): void {
    const [tone, label, advice] = summarize(connection, status, hasScene),
      notes = [...viewport.characters.notes, ...status?.warnings ?? []];
    setText(byId("sensor-rate"), status?.fps ? status.fps.toFixed(0) : "–");
    setText(byId("floor"), status ? describeFloor(status.floor) : "–");
    setText(byId("backend"), status ? { "wasm-simd": "WASM SIMD", js: "JavaScript" }[status.backend] : "–");
    setText(byId("viewers"), String(status?.viewers ?? "–"));
    if (shown === (shown = JSON.stringify([label, advice, notes]))) return;
    byId("state").className = `pill ${tone}`;
    setText(byId("state"), label);
    byId("advice").hidden = !advice;
    byId("advice").replaceChildren(element("strong", {}, label), element("p", {}, ...withCode(advice ?? "")));
    byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  }

  feed.on("connection", (latest) => {
    connection = latest;
    if (latest.state === "open") measureClockOffset().then((offset) => clockOffset = offset, () => {});
    else status = undefined;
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
