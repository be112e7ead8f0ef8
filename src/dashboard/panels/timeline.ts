// The scene's clock, with a mark for each command and for each event that has been seen.
import type { SceneEvent } from "../../retarget/document.ts";
import type { CommandInput } from "../../stage/scene/schema.ts";
import { latestOnly, type SceneController } from "../scene-controller.ts";
import { byId, clockText, element, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { attempt } from "./toast.ts";

/** Seconds that the timeline spans, for a scene in which nothing is scripted. */
const DEFAULT_SPAN = 10;
/** A kind of mark is drawn at most once in each of this many equal parts of the timeline. */
const MARK_BUCKETS = 200;

interface Mark {
  readonly time: number;
  readonly kind: "command" | "track" | "move";
  readonly text: string;
}

function eventMark({ time, type, id, clip, waypoint = 0, name }: SceneEvent): Mark {
  const did = {
    appear: "appears",
    remove: "leaves",
    start: `starts ${clip}`,
    complete: `completes ${clip ?? "its way"}`,
    end: `ends ${clip}`,
    waypoint: `reaches ${name ?? `waypoint ${waypoint + 1}`}`,
    loop: "goes round again",
  }[type];
  return { time, kind: clip === undefined ? "move" : "track", text: `${id} ${did}` };
}

function commandMark(command: CommandInput): Mark {
  const what = "clip" in command ? command.clip ?? "a fade out" : `track ${command.track ?? "height"}`;
  return { time: command.at ?? 0, kind: "command", text: `${command.id}: ${command.do} ${what}` };
}

export function setUpTimeline(feed: FeedClient, controller: SceneController): void {
  const scrub = byId<HTMLInputElement>("scene-scrub"), seen = new Map<string, Mark>();
  let paused = false, held = false, start = 0, span = DEFAULT_SPAN, drawn = "";
  const bucketOf = ({ time, kind }: Mark): string => `${kind} ${Math.round(MARK_BUCKETS * (time - start) / span)}`;
  const seek = latestOnly((time: number) => attempt(() => controller.command({ do: "pause" }, { do: "seek", time })));

  function drawMarks(): void {
    const commands = [...controller.scene?.spec.commands ?? [], ...controller.sentCommands].map(commandMark);
    const marks = [...new Map([...commands.map((mark) => [bucketOf(mark), mark] as const), ...seen]).values()]
      .filter(({ time }) => time >= start && time <= start + span);
    if (drawn === (drawn = JSON.stringify([start, span, marks]))) return;
    byId("scene-marks").replaceChildren(...marks.map(({ time, kind, text }) => {
      const mark = element("i", { className: kind, title: `${clockText(time)} ${text}`, onclick: () => seek(time) });
      mark.style.left = `${100 * (time - start) / span}%`;
      return mark;
    }));
  }

  byId("scene-play").onclick = () => attempt(() => controller.command({ do: paused ? "resume" : "pause" }));
  // The very end of a loop is its start again.
  scrub.oninput = () => seek(start + Math.min(scrub.valueAsNumber, span - 0.001));
  scrub.onpointerdown = () => held = true;
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => held = false);

  controller.on("scene", () => {
    byId("timeline").hidden = !controller.scene;
    scrub.max = String(span = controller.scene?.duration || DEFAULT_SPAN);
    seen.clear();
    setText(byId("scene-event"), "");
  });
  controller.on("state", drawMarks);
  feed.on("pose", ({ scene, events = [] }) => {
    if (!scene) return;
    paused = scene.paused;
    // A scene that does not loop runs on past its duration, and the timeline moves on to the next span.
    if (start !== (start = span * Math.floor(scene.time / span))) seen.clear();
    if (!held) scrub.valueAsNumber = scene.time - start;
    setText(byId("scene-play"), paused ? "Play" : "Pause");
    setText(byId("scene-time"), `${clockText(scene.time)} / ${clockText(start + span)}`);
    const marks = events.map(eventMark), last = marks.at(-1);
    for (const mark of marks) seen.set(bucketOf(mark), mark);
    if (last) setText(byId("scene-event"), `${clockText(last.time)} ${last.text}`);
  });
}
