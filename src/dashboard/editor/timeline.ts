// The scene's clock, with a mark for each command, which can be dragged, and for each event that has been seen.
import { clamp } from "../../math/scalar.ts";
import type { SceneEvent } from "../../retarget/document.ts";
import { ChangeDetector } from "../change-detector.ts";
import { byId, clockText, element, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { latestOnly } from "./latest-only.ts";
import type { SceneController } from "./scene-controller.ts";
import { describeCommand } from "./script.ts";

/** Seconds that the timeline spans at least, for a scene in which nothing is scripted. */
const DEFAULT_SPAN = 10;
/** A kind of mark is drawn at most once in each of this many equal parts of the timeline. */
const MARK_BUCKETS = 200;
/** A mark that has moved less than this many pixels was clicked. */
const DRAG_PIXELS = 4;

interface Mark {
  readonly time: number;
  readonly kind: "command" | "track" | "move";
  readonly text: string;
}

interface CommandMark extends Mark {
  readonly index: number;
  readonly isChosen: boolean;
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

export function setUpTimeline(feed: FeedClient, controller: SceneController): void {
  const scrub = byId<HTMLInputElement>("scene-scrub"), player = byId<HTMLSelectElement>("mixer-player");
  const [commandLane, eventLane] = byId("scene-marks").children;
  /** Seconds: what the ruler spans, and how far the clock has been since the scene changed, even past its duration. */
  let span = DEFAULT_SPAN, furthest = 0;
  /** `isHeld` says that a pointer is down on the ruler or on a mark. */
  let isPaused = false, isHeld = false, eventMarks: Mark[] = [];
  let revision = controller.document.revision;
  const drawnCommands = new ChangeDetector(), drawnEvents = new ChangeDetector();
  const seek = latestOnly((time: number) =>
    controller.act(() => controller.command({ do: "pause" }, { do: "seek", time }))
  );

  /** Of the marks that would lie on each other, keeps the last. */
  function thinned<Each extends Mark>(marks: Each[]): Each[] {
    const bucketOf = ({ kind, time }: Mark): string => `${kind} ${Math.round(MARK_BUCKETS * time / span)}`;
    return [...new Map(marks.filter(({ time }) => time <= span).map((mark) => [bucketOf(mark), mark])).values()];
  }

  function markElement({ time, kind, text }: Mark): HTMLElement {
    const mark = element("i", { className: kind, title: `${clockText(time)} ${text}`, onclick: () => seek(time) });
    mark.style.left = `${100 * time / span}%`;
    return mark;
  }

  function commandElement(mark: CommandMark): HTMLElement {
    const made = markElement(mark), seenIn = revision;
    made.classList.toggle("chosen", mark.isChosen);
    made.onpointerdown = ({ clientX: from, pointerId }) => {
      let at: number | undefined;
      isHeld = true;
      made.setPointerCapture(pointerId);
      made.onpointermove = ({ clientX }) => {
        if (at === undefined && Math.abs(clientX - from) < DRAG_PIXELS) return;
        at = Number(clamp(mark.time + span * (clientX - from) / commandLane.clientWidth, 0, span).toFixed(2));
        made.style.left = `${100 * at / span}%`;
        setText(byId("scene-event"), `${clockText(at)} ${mark.text}`);
      };
      made.onpointerup = made.onpointercancel = ({ type }) => {
        made.onpointermove = null;
        if (at === undefined) return;
        made.onclick = null;
        drawnCommands.reset();
        const edit = { edit: "move-command", index: mark.index, at } as const;
        if (type === "pointerup") controller.act(() => controller.edit([edit], seenIn));
      };
    };
    return made;
  }

  /** The chosen character's come last, and so lie on top. */
  const commandMarks = (): CommandMark[] =>
    (controller.spec?.commands ?? []).map((command, index): CommandMark => {
      const { at: time = 0, id } = command;
      return {
        time,
        kind: "command",
        text: `${id}: ${describeCommand(command)}`,
        index,
        isChosen: id === player.value,
      };
    }).sort((a, b) => Number(a.isChosen) - Number(b.isChosen));

  function drawMarks(): void {
    if (isHeld || controller.isBusy) return;
    if (drawnCommands.hasChanged(span, revision, player.value)) {
      commandLane.replaceChildren(...thinned(commandMarks()).map(commandElement));
    }
    if (drawnEvents.hasChanged(span, eventMarks)) {
      eventLane.replaceChildren(...thinned(eventMarks).map(markElement));
    }
  }

  /** The ruler always starts at 0. Past the scene's duration, it doubles whenever the clock reaches its end. */
  function fitRuler(): void {
    const { spec, cast } = controller, duration = cast?.duration ?? 0;
    const length = spec?.duration ?? (spec?.loop && duration || Math.max(duration, DEFAULT_SPAN));
    if (!isHeld) scrub.max = String(span = length * 2 ** Math.max(Math.ceil(Math.log2(furthest / length)), 0));
    byId("scene-marks").style.setProperty("--end", `${100 * (duration || span) / span}%`);
  }

  byId("scene-play").onclick = () => {
    const command = { do: isPaused ? "resume" : "pause" } as const;
    controller.act(() => controller.command(command));
  };
  byId("scene-rewind").onclick = () => controller.act(() => controller.command({ do: "seek", time: 0 }));
  // The very end of a loop is its start again.
  scrub.oninput = () =>
    seek(Math.min(scrub.valueAsNumber, (controller.spec?.loop && controller.cast?.duration || span) - 0.001));
  scrub.onpointerdown = () => isHeld = true;
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => isHeld = false);

  controller.on("scene", () => {
    byId("timeline").hidden = !controller.spec;
    if (revision === controller.document.revision) return;
    revision = controller.document.revision;
    [eventMarks, furthest] = [[], 0];
    setText(byId("scene-event"), "");
    fitRuler();
  });
  controller.on("state", () => {
    const { runsOnTo } = controller.state!, rewind = byId("scene-rewind");
    rewind.hidden = runsOnTo === undefined;
    rewind.title = `While you write, the loop waits until ${clockText(runsOnTo ?? 0)}`;
    drawMarks();
  });
  feed.on("pose", ({ scene, events = [] }) => {
    if (!scene) return;
    isPaused = scene.paused;
    // The ruler does not shrink under a scrub, but does when the scene starts again.
    furthest = scene.time < 0.1 && !isHeld || controller.spec?.loop ? scene.time : Math.max(furthest, scene.time);
    fitRuler();
    if (!isHeld) scrub.valueAsNumber = scene.time;
    setText(byId("scene-play"), isPaused ? "Play" : "Pause");
    setText(byId("scene-time"), `${clockText(scene.time)} / ${clockText(controller.cast?.duration || span)}`);
    const marks = events.map(eventMark), last = marks.at(-1);
    if (!last) return;
    eventMarks = thinned([...eventMarks, ...marks]);
    setText(byId("scene-event"), `${clockText(last.time)} ${last.text}`);
  });
}
