// The events of a frame, bounded for the frame as a whole: a loop may last a microsecond, or have begun a day ago.
import { MAX_EVENTS } from "../../motion/mover-events.ts";
import type { SceneEvent } from "../../retarget/document.ts";
import type { Steps } from "../../steps.ts";
import type { Instance } from "./instances.ts";

/** However many others are busy, each source keeps this many: enough to appear and be removed in one frame. */
const MIN_SHARE = 2;
const SOURCES_PER_STEP = 256;

/** A track, or one instance's course. It gives its latest `most` events with `from < time ≤ to`. */
export type SceneEventSource = (from: number, to: number, most: number) => readonly SceneEvent[];

const NONE: readonly SceneEvent[] = [];

export const courseEvents = ({ id, course, delay }: Instance): SceneEventSource => (from, to, most) => {
  const events = course.mover.eventsBetween(from - delay, to - delay, most);
  return events.length === 0 ? NONE : events.map(({ time, type, index, name }) => {
    const point = index === undefined ? undefined : { waypoint: index, ...(name !== undefined && { name }) };
    return { time: time + delay, type, id, ...point };
  });
};

/** In order of time. Sources with more than `MIN_SHARE` share `MAX_EVENTS`, and lose their earliest beyond that. */
export function* gatherEvents(
  sources: readonly SceneEventSource[],
  from: number,
  to: number,
): Steps<{ events: SceneEvent[]; areAll: boolean }> {
  const found: { source: SceneEventSource; events: readonly SceneEvent[] }[] = [];
  for (let i = 0; i < sources.length; i++) {
    if (i % SOURCES_PER_STEP === SOURCES_PER_STEP - 1) yield;
    const events = sources[i](from, to, MIN_SHARE + 1);
    if (events.length > 0) found.push({ source: sources[i], events });
  }
  // From the quietest up, so that what one leaves of its share goes to the others.
  let busy = found.filter(({ events }) => events.length > MIN_SHARE), room = MAX_EVENTS, areAll = true;
  while (busy.length > 0) {
    const share = Math.max(Math.floor(room / busy.length), MIN_SHARE);
    for (const each of share > MIN_SHARE ? busy : []) {
      each.events = each.source(from, to, share + 1);
      yield;
    }
    const over = busy.filter(({ events }) => events.length > share);
    if (over.length === busy.length) {
      for (const each of over) each.events = each.events.slice(-share);
      areAll = false;
      break;
    }
    room -= busy.reduce((sum, { events }) => sum + (events.length > share ? 0 : events.length), 0);
    busy = over;
  }
  return { events: found.flatMap(({ events }) => events).sort((a, b) => a.time - b.time), areAll };
}
