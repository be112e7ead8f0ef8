// How the people in view are named in menus.
import type { Choice } from "./dom.ts";

/** Tracking ids have 17 digits and differ only in the last few. */
export const personLabel = (id: string): string => `Person ${id.length > 8 ? `…${id.slice(-4)}` : id}`;

/** The values of the option `follow`, including these ids. */
export function followChoices(ids: readonly string[]): Choice[] {
  const followed = new Map([["all", "Everyone"], ["nearest", "The nearest"], ["first", "The first to arrive"]]);
  for (const id of ids) if (!followed.has(id)) followed.set(id, personLabel(id));
  return [...followed];
}
