import { swell } from "../clips/built-in/body.ts";
import { run, walk } from "../clips/built-in/gait.ts";
import { idle } from "../clips/built-in/gestures.ts";
import { itemFromJson, type ItemJson } from "./json.ts";
import type { Item } from "./item.ts";

type Slots = NonNullable<ItemJson["slots"]>;

const KEYS_PER_LOOP = 24;

/** A loop as long as the holder's, which bobs twice and rocks once each time round. Metres and degrees. */
function bobbing(duration: number, bob: number, rock: number, lowest: number): NonNullable<ItemJson["clips"]>[string] {
  const keys = Array.from({ length: KEYS_PER_LOOP + 1 }, (_, key) => {
    const phase = key / KEYS_PER_LOOP, sunk = swell(2 * (phase - lowest)), bulge = 0.8 * bob * sunk;
    const translation: [number, number, number] = [0, -bob * sunk, 0];
    const scale: [number, number, number] = [1 + bulge, 1 - 2 * bulge, 1 + bulge];
    const rotation = [0.4 * rock * sunk, 0, rock * swell(phase, 0.3)];
    return { time: duration * phase, nodes: { ring: { translation, rotation, scale } } };
  });
  return { keys };
}

/** Half of the ring as stripes of 60°, from the degrees `start`. The middle one is last, so it covers both joins. */
function half(name: string, start: number, colors: readonly [outer: string, middle: string]): Slots {
  return [0, 2, 1].map((stripe) => ({
    name: `${name}_${stripe}`,
    bone: "ring",
    shape: { kind: "arc", radius: 0.28, tube: 0.075, from: start + 60 * stripe, to: start + 60 * (stripe + 1) },
    color: colors[stripe % 2],
  }));
}

/** Its parts have orders 1, 6 and 11, so the body (5) goes through it and the arms (10) lie over it. */
const swimRing = (): ItemJson => ({
  version: 1,
  bone: "hips",
  // It hangs lower in front, which also opens it into an ellipse when seen from straight ahead.
  nodes: [{ name: "waist", translation: [0, 0.05, 0], rotation: [17, 0, 0] }, { name: "ring", parent: "waist" }],
  slots: [
    ...half("back", 90, ["#d9d5cc", "#c8402f"]),
    { name: "split_back" },
    ...half("front", -90, ["#f0523d", "#fbf8f1"]),
    { name: "split_have" },
  ],
  separators: ["split_back", "split_have"],
  // The ring trails the hips, so it is lowest a little after they are.
  clips: {
    idle: bobbing(idle.duration, 0.005, 2, 0),
    walk: bobbing(walk.duration, 0.014, 5, 0.1),
    run: bobbing(run.duration, 0.035, 6, 0.33),
  },
});

const SOURCES = new Map([["swim-ring", swimRing]]);
const items = new Map<string, Item>();

export const BUILT_IN_ITEM_NAMES: readonly string[] = [...SOURCES.keys()];

/** Made on first use, and the same object on every call after. */
export function builtInItem(name: string): Item | undefined {
  const source = SOURCES.get(name);
  if (source && !items.has(name)) items.set(name, itemFromJson(source(), name));
  return items.get(name);
}
