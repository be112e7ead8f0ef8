// The bone map dialog: a rig's report, edited as a draft and applied whole.
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import type { RigReport } from "../../rig/report.ts";
import type { BoneOverrides } from "../../stage/protocol.ts";
import { confirmLoss } from "../confirm.ts";
import { byId, element, messageOf, setText, singleClick } from "../dom.ts";
import { BoneDraft } from "./draft.ts";
import { BoneRow } from "./row.ts";

export interface PickedRig {
  readonly report: RigReport;
  /** The corrections that the report was made with. */
  readonly boneMap: BoneOverrides;
  /** Of the file on the service. Absent for one that is built in or was refused. */
  readonly revision?: string;
  /** Shown over the bones, for a rig that is not on the stage. */
  readonly diagram?: Element;
  /** Points a node out, by its index in the report, or none. */
  light(node: number | undefined): void;
  /** Absent for a rig that cannot be changed. Resolves with the rig as it then is. */
  apply?(boneMap: BoneOverrides): Promise<PickedRig>;
}

const GROUPS: readonly (readonly [title: string, bones: RegExp])[] = [
  ["Trunk", /^(?!left|right)/],
  ["Arms", /Shoulder|Arm|Hand/],
  ["Legs", /Leg|Foot|Toes/],
  ["Fingers", /Thumb|Index|Middle|Ring|Little/],
];

function summaryOf({ report: { bones, nodes, missing }, apply }: PickedRig): string {
  const advice = missing.length > 0
    ? "Choose a node for each missing bone and apply, and it will be worn."
    : apply
    ? "Choose another node to correct a bone, then apply. The bone that you point at is lit."
    : "A built-in rig cannot be changed.";
  return `${bones.length} of ${HUMAN_BONES.length} bones found among ${nodes.length} nodes. ${advice}`;
}

export class BonePicker {
  readonly #dialog = byId<HTMLDialogElement>("mapping");
  #rig: PickedRig | undefined;
  #draft!: BoneDraft;
  #rows: BoneRow[] = [];
  #lit: BoneRow | undefined;
  #isApplying = false;

  constructor() {
    byId("mapping-swap").onclick = singleClick(() => this.#edit((draft) => draft.swapSides()));
    byId("mapping-reset").onclick = () => this.#edit((draft) => draft.reset());
    byId("mapping-discard").onclick = () => this.#edit(({ changes }) => changes.clear());
    byId("mapping-apply").onclick = () => this.#apply();
    byId("mapping-close").onclick = () => this.#close();
    // Not `oncancel`, which a browser lets a page refuse only once.
    addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !this.#dialog.open || document.querySelector("dialog.question[open]")) return;
      event.preventDefault();
      this.#close();
    });
    this.#dialog.onclose = (): void => {
      this.#light(undefined);
      if (!this.#dialog.open) this.#rig = undefined;
    };
    addEventListener("beforeunload", (event) => this.#unsaved > 0 && event.preventDefault());
  }

  /** The rig in the dialog, while that is open. */
  get rig(): PickedRig | undefined {
    return this.#rig;
  }

  /** Opens the dialog, or starts a new draft in it. */
  show(rig: PickedRig): void {
    const { name, missing, warnings } = rig.report, focused = document.activeElement?.id;
    this.#light(undefined);
    this.#rig = rig;
    this.#draft = new BoneDraft(rig.report, rig.boneMap);
    this.#rows = [];
    const section = (title: string, bones: readonly HumanBone[]): HTMLElement[] =>
      bones.length > 0 ? [element("h3", {}, title), ...bones.map((bone) => this.#addRow(bone))] : [];
    setText(byId("mapping-title"), name);
    setText(byId("mapping-summary"), summaryOf(rig));
    byId("mapping-diagram").replaceChildren(rig.diagram ?? "");
    byId("mapping-notes").replaceChildren(...warnings.map((warning) => element("li", {}, warning)));
    byId("mapping-bones").replaceChildren(
      ...section("Missing", missing),
      ...GROUPS.flatMap(([title, pattern]) =>
        section(title, HUMAN_BONES.filter((bone) => pattern.test(bone) && !missing.includes(bone)))
      ),
    );
    byId("mapping-actions").hidden = !rig.apply;
    this.#render();
    if (!this.#dialog.open) this.#dialog.showModal();
    else if (focused) document.getElementById(focused)?.focus();
  }

  /** Follows a change that was made elsewhere. The draft is kept, unless its nodes are those of another file. */
  update(rig: PickedRig): void {
    const shown = this.#rig, keyOf = (of: PickedRig): string => JSON.stringify([of.revision, of.boneMap]);
    if (shown?.report.name !== rig.report.name || this.#isApplying || keyOf(shown) === keyOf(rig)) return;
    const { changes } = this.#draft, isSameFile = shown.revision === rig.revision;
    this.show(rig);
    if (isSameFile) this.#edit((draft) => changes.forEach((node, bone) => draft.set(bone, node)));
    else if (changes.size > 0) this.#render("The model's file has been replaced: check its bones again.");
  }

  /** Asks, if there is a draft to lose. */
  async mayDiscard(): Promise<boolean> {
    const count = this.#isApplying ? 0 : this.#unsaved;
    const detail = `The ${count === 1 ? "change to 1 bone has" : `changes to ${count} bones have`} not been kept.`;
    return count === 0 || await confirmLoss({ title: "Discard the draft?", detail, action: "Discard" });
  }

  /** The bones whose corrections only this page has. The service keeps none for a rig that it refused. */
  get #unsaved(): number {
    if (!this.#rig) return 0;
    return this.#rig.revision ? this.#draft.changes.size : Object.keys(this.#draft.boneMap).length;
  }

  #addRow(bone: HumanBone): HTMLElement {
    const row = new BoneRow(bone, this.#draft);
    row.element.onpointerenter = row.select.onfocus = () => this.#light(row);
    row.select.disabled = !this.#rig!.apply;
    row.select.onchange = (): void => {
      this.#lit = row;
      this.#edit((draft) => draft.set(bone, row.chosen));
    };
    this.#rows.push(row);
    return row.element;
  }

  #edit(change: (draft: BoneDraft) => void): void {
    change(this.#draft);
    this.#render();
    this.#light(this.#lit);
  }

  #light(lit: BoneRow | undefined): void {
    this.#lit = lit;
    for (const row of this.#rows) row.element.ariaCurrent = String(row === lit);
    this.#rig?.light(typeof lit?.chosen === "number" ? lit.chosen : undefined);
  }

  #render(error = ""): void {
    const { changes: { size }, boneMap } = this.#draft;
    for (const row of this.#rows) row.render();
    setText(byId("mapping-error"), error);
    byId("mapping-error").hidden = !error;
    setText(byId("mapping-apply"), size === 0 ? "Apply" : `Apply ${size} ${size === 1 ? "change" : "changes"}`);
    for (const id of ["mapping-apply", "mapping-discard"]) byId<HTMLButtonElement>(id).disabled = size === 0;
    byId<HTMLButtonElement>("mapping-reset").disabled = Object.keys(boneMap).length === 0;
    byId("mapping-bones").inert = byId("mapping-actions").inert = this.#isApplying;
  }

  /** A draft that is refused stays, with the reason beside it. */
  async #apply(): Promise<void> {
    const rig = this.#rig!;
    this.#isApplying = true;
    this.#render();
    const [outcome] = await Promise.allSettled([rig.apply!(this.#draft.boneMap)]);
    this.#isApplying = false;
    if (outcome.status === "fulfilled" && this.#rig === rig) this.show(outcome.value);
    else this.#render(outcome.status === "rejected" && this.#rig === rig ? messageOf(outcome.reason) : "");
  }

  async #close(): Promise<void> {
    if (await this.mayDiscard()) this.#dialog.close();
  }
}
