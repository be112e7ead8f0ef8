// Scores retargeted motion against optical capture of the same instants. docs/quality.md says what the figures mean.
import { degrees, distance, type Figures, mean, percent, quantile, rounded, sub, type Vector } from "./math.ts";
import { type Bones, forward, type PoseDocument, SIDES } from "./poses.ts";
import { FPS, type KinectFrame } from "./recording.ts";

/** By name, such as `pelvis` or `leftKnee`: metres in glTF's space. */
export type Markers = Readonly<Record<string, Vector>>;

/** kinect2 frames at 30 Hz, each with the markers of its instant. */
export interface MarkedTake {
  readonly frames: readonly (KinectFrame & { readonly truth?: Markers | null })[];
}

/** A bone and its child, and the markers at the two. */
const SEGMENTS = [
  ["UpperArm", "LowerArm", "Shoulder", "Elbow"],
  ["LowerArm", "Hand", "Elbow", "Wrist"],
  ["LowerLeg", "Foot", "Knee", "Ankle"],
];

/** Pools takes, each with its poses for a rig that faces +Z and rests on y = 0. Centimetres are the performer's. */
export function scoreAgainstMarkers(pairs: readonly (readonly [MarkedTake, PoseDocument])[]): Figures {
  const limbErrors = [], hipsErrors = [], slides = [], offFloor = [], stuck = [];
  for (const [take, document] of pairs) {
    const rest = forward(document), real = take.frames.map((frame) => frame.truth) as Markers[];
    const posed = document.frames.map(({ poses: [pose] }) => pose && forward(document, pose)) as Bones[];
    const known = [...real.keys()].filter((i) => real[i] && posed[i]), first = real[known[0]];
    const cm = 100 * distance(first.leftKnee, first.leftAnkle) / distance(rest.leftLowerLeg.p, rest.leftFoot.p);
    const lowest = (marker: string): number =>
      Math.min(...known.flatMap((i) => SIDES.map((side) => real[i][side + marker][1])));
    const lowestAnkle = lowest("Ankle"), lowestToe = lowest("Toe");
    const tallest = known.reduce((best, i) => real[i].pelvis[1] > real[best].pelvis[1] ? i : best);

    for (const i of known) {
      const bones = posed[i], markers = real[i];
      const shownRise = (bones.hips.p[1] - posed[tallest].hips.p[1]) * cm;
      hipsErrors.push(Math.abs(shownRise - (markers.pelvis[1] - real[tallest].pelvis[1]) * 100));
      for (const side of SIDES) {
        for (const [bone, child, from, to] of SEGMENTS) {
          const shown = sub(bones[side + child].p, bones[side + bone].p);
          limbErrors.push(degrees(shown, sub(markers[side + to], markers[side + from])));
        }
        const ankle = markers[`${side}Ankle`], toe = markers[`${side}Toe`], foot = `${side}Foot`;
        const height = (bones[foot].p[1] - rest[foot].p[1]) * cm;
        if (ankle[1] > lowestAnkle + 0.1 && toe[1] > lowestToe + 0.1) stuck.push(height < 3);

        const isStill = [-3, -1, 1, 3].map((k) => real[i + k]?.[`${side}Ankle`])
          .every((nearby) => nearby && distance(nearby, ankle) <= 0.005);
        if (ankle[1] > lowestAnkle + 0.015 || !isStill || !posed[i - 1]) continue;
        const [x, , z] = sub(bones[foot].p, posed[i - 1][foot].p);
        slides.push(Math.hypot(x, z) * cm * FPS);
        offFloor.push(Math.abs(height) > 2.5);
      }
    }
  }
  return rounded({
    takes: pairs.length,
    limbDeg: quantile(limbErrors, 0.5),
    limbDeg95: quantile(limbErrors, 0.95),
    hipsCm95: quantile(hipsErrors, 0.95),
    down: slides.length,
    slideCmS: mean(slides),
    offFloorPct: percent(offFloor),
    up: stuck.length,
    stuckPct: percent(stuck),
  }, 2);
}
