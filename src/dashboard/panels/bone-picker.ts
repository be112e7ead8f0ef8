// A rig's mapping report, as a menu of nodes for each humanoid bone.
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import type { FoundBy, RigReport } from "../../rig/report.ts";
import { byId, type Choice, element, setChoices, setText } from "../dom.ts";

/** A node's index, `null` for no node, or `undefined` to take a correction back. */
export type Correction = number | null | undefined;

export interface BonePickerOptions {
  readonly report: RigReport;
  /** The bones that the user has corrected. */
  readonly corrected: readonly string[];
  /** Absent for a rig that cannot be changed. */
  readonly correct?: (bone: HumanBone, node: Correction) => void;
}

const FOUND_BY: Readonly<Record<FoundBy, string>> = {
  user: "your choice",
  file: "from the file",
  name: "by name",
  shape: "by shape",
  "built-in": "built in",
};

const GROUPS: readonly (readonly [title: string, bones: RegExp])[] = [
  ["Trunk", /^(?!left|right)/],
  ["Arms", /Shoulder|Arm|Hand/],
  ["Legs", /Leg|Foot|Toes/],
  ["Fingers", /Thumb|Index|Middle|Ring|Little/],
];

const inWords = (bone: string): string =>
  bone[0].toUpperCase() + bone.slice(1).replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

function boneRow(
  bone: HumanBone,
  { report, corrected, correct }: BonePickerOptions,
  nodes: readonly Choice[],
): HTMLElement {
  const found = report.bones.find((entry) => entry.bone === bone), missing = report.missing.includes(bone);
  const select = element("select", { id: `bone-${bone}`, disabled: !correct });
  const undo: Choice[] = corrected.includes(bone) ? [["auto", "Find it automatically"]] : [];
  setChoices(select, [...undo, ["none", "None"], ...nodes], String(found?.index ?? "none"));
  select.onchange = () =>
    correct?.(bone, select.value === "auto" ? undefined : select.value === "none" ? null : +select.value);
  const doubtful = found !== undefined && found.doubts.length > 0;
  const how = found ? FOUND_BY[found.foundBy] + (doubtful ? ", doubtful" : "") : missing ? "required" : "optional";
  const className = `row ${missing ? "missing" : doubtful ? "doubtful" : ""}`;
  return element("label", { className }, element("span", {}, inWords(bone), element("small", {}, how)), select);
}

export function showBonePicker(options: BonePickerOptions, error = ""): void {
  const { name, bones, missing, nodes, warnings } = options.report;
  // Names may be absent or repeated, so each choice also shows its index.
  const choices = nodes.map(({ index, name }): Choice => [String(index), `${name || "unnamed"} (${index})`]);
  const section = (title: string, members: readonly HumanBone[]): HTMLElement[] =>
    members.length > 0 ? [element("h3", {}, title), ...members.map((bone) => boneRow(bone, options, choices))] : [];
  const advice = missing.length > 0
    ? "Choose a node for each missing bone, and it will be worn."
    : options.correct
    ? "Choose another node to correct a bone."
    : "A built-in rig cannot be changed.";

  const focused = document.activeElement?.id;
  setText(byId("mapping-title"), name);
  setText(
    byId("mapping-summary"),
    `${bones.length} of ${HUMAN_BONES.length} bones found among ${nodes.length} nodes. ${advice}`,
  );
  setText(byId("mapping-error"), error);
  byId("mapping-error").hidden = !error;
  byId("mapping-notes").replaceChildren(...warnings.map((warning) => element("li", {}, warning)));
  byId("mapping-bones").replaceChildren(
    ...section("Missing", missing),
    ...GROUPS.flatMap(([title, pattern]) =>
      section(title, HUMAN_BONES.filter((bone) => pattern.test(bone) && !missing.includes(bone)))
    ),
  );
  const dialog = byId<HTMLDialogElement>("mapping");
  if (!dialog.open) dialog.showModal();
  else if (focused) document.getElementById(focused)?.focus();
}
