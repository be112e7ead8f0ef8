// One humanoid bone in the bone map: a menu of the rig's nodes, and how its own was found.
import type { HumanBone } from "../../pose/humanoid.ts";
import type { FoundBy } from "../../rig/report.ts";
import { type Choice, element, setChoices, setText } from "../dom.ts";
import type { BoneDraft, Correction } from "./draft.ts";

const FOUND_BY: Readonly<Record<FoundBy, string>> = {
  user: "your choice",
  file: "from the file",
  name: "by name",
  shape: "by shape",
  "built-in": "built in",
};

const inWords = (bone: string): string => bone.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

function stateOf(bone: HumanBone, draft: BoneDraft): [className: string, words: string] {
  const { report, changes } = draft, [rival] = draft.rivalsOf(bone);
  if (rival) return ["doubtful", `same node as ${inWords(rival)}`];
  if (changes.has(bone)) return ["changed", "changed"];
  const found = report.bones.find((entry) => entry.bone === bone);
  if (!found) return report.missing.includes(bone) ? ["missing", "required"] : ["", "optional"];
  return found.doubts.length > 0 ? ["doubtful", `${FOUND_BY[found.foundBy]}, doubtful`] : ["", FOUND_BY[found.foundBy]];
}

export class BoneRow {
  readonly element: HTMLElement;
  readonly select: HTMLSelectElement;
  readonly #state = element("small");

  constructor(readonly bone: HumanBone, readonly draft: BoneDraft) {
    const select = this.select = element("select", { id: `bone-${bone}` });
    // Names may be absent or repeated, so each choice also shows its index.
    const nodes = draft.report.nodes.map(({ index, name }): Choice => [`${index}`, `${name || "unnamed"} (${index})`]);
    const auto = bone in draft.applied ? "Find it automatically" : draft.nodeOf(bone) === "auto" && "Not found";
    setChoices(select, [...auto ? [["auto", auto] as const] : [], ["none", "None"], ...nodes], "none");
    const label = inWords(bone).replace(/^./, (first) => first.toUpperCase());
    this.element = element("label", {}, element("span", {}, label, this.#state), select);
  }

  get chosen(): Correction {
    const { value } = this.select;
    return value === "auto" ? value : value === "none" ? null : Number(value);
  }

  render(): void {
    const [className, words] = stateOf(this.bone, this.draft);
    this.select.value = String(this.draft.nodeOf(this.bone) ?? "none");
    this.element.className = `row ${className}`;
    setText(this.#state, words);
  }
}
