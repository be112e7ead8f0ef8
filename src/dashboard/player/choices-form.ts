// The controls for what is chosen of the open recording. Each is named after its option, and an empty one sets nothing.
import * as z from "zod";
import { inputOptionsSchema } from "../../capture/options.ts";
import { type Format, FORMATS } from "../../export/formats.ts";
import { editOptionsSchema, type Edits } from "../../retarget/edit/options.ts";
import { clipOptionsSchema, retargetOptionsSchema } from "../../retarget/options.ts";
import { ChangeDetector } from "../change-detector.ts";
import { byId, type Choice, element, setChoices } from "../dom.ts";
import { followChoices, personLabel } from "../people-labels.ts";
import { type ChosenOptions, type QuerySource, rigKeyOf, stageRigOf, unusedBy } from "./queries.ts";

type Field = HTMLInputElement | HTMLSelectElement;

const FORMAT_LABELS: Readonly<Record<Format, string>> = {
  json: "Poses (JSON)",
  jsonl: "Poses (JSON Lines)",
  pwp: "Poses (binary)",
  glb: "Animated model (GLB)",
  fbx: "Animated model (FBX)",
  md3: "Vertex animation (MD3)",
  vrma: "VRM animation",
  bvh: "BVH",
  csv: "Joint angles (CSV)",
  joints: "Joint positions (CSV)",
  trc: "Joint positions (TRC)",
};

const ROOT_LABELS: Readonly<Record<Edits["root"], string>> = {
  start: "Where they start",
  sensor: "Under the sensor",
  "in-place": "Stay in place",
  motion: "Root motion",
};

const AS_STAGED: Choice = ["", "As on the stage"];

const { bridge, offset } = editOptionsSchema.shape, { fps } = retargetOptionsSchema.shape;
/** The options that have no control in the page's markup. The service's messages may name any of them. */
const MORE_OPTIONS = { fps, bridge, offset, ...inputOptionsSchema.shape, ...clipOptionsSchema.shape };

function rowFor(name: string, schema: z.ZodOptional): HTMLElement {
  const kind = schema.unwrap(),
    values = kind instanceof z.ZodEnum ? kind.options : kind instanceof z.ZodBoolean && [true];
  const field = values
    ? element("select", { name }, ...["", ...values].map((value) => element("option", {}, String(value))))
    : element("input", { name, type: "text", autocomplete: "off", spellcheck: false });
  return element("label", { className: "row", title: schema.description }, name, field);
}

const isSwitch = (field: Field): field is HTMLInputElement => field.type === "checkbox";

export class ChoicesForm {
  readonly #format = byId<HTMLSelectElement>("player-format");
  #shown: ChosenOptions = {};
  readonly #peopleRows = new ChangeDetector();

  /** `onChange` is given the one option that was set. */
  constructor(onChange: (change: ChosenOptions) => void) {
    setChoices(this.#format, FORMATS.map((format) => [format, FORMAT_LABELS[format]]), FORMATS[0]);
    setChoices(byId("edit-root"), [AS_STAGED, ...Object.entries(ROOT_LABELS)], "");
    byId("file-options").append(...Object.entries(MORE_OPTIONS).map(([name, schema]) => rowFor(name, schema)));
    byId("edit").onchange = this.#format.onchange = ({ target }) => {
      const field = target as Field;
      onChange({ [field.name]: isSwitch(field) && !field.checked ? "" : field.value.trim() });
    };
  }

  /** The last that was chosen, for any recording. */
  get format(): string {
    return this.#format.value || FORMATS[0];
  }

  /** `rigs` are the names that a person's can be chosen from. Text that is being typed is left alone. */
  show({ settings, choices, people }: QuerySource, rigs: readonly string[]): void {
    const followed = followChoices([...people, ...choices.follow ? [choices.follow] : []]);
    setChoices(byId("edit-follow"), [AS_STAGED, ...followed], choices.follow ?? "");
    const staged = people.map((id) => stageRigOf(settings, id));
    if (this.#peopleRows.hasChanged(people, staged, rigs)) {
      byId("edit-people").replaceChildren(...people.map((id, i) => {
        const select = element("select", { name: rigKeyOf(id) }), own = choices[select.name];
        const names = [...new Set([...rigs, ...own ? [own] : []])].map((name): Choice => [name, name]);
        setChoices(select, [["", `${staged[i]} (stage)`], ...names], "");
        return element("label", { className: "row", title: id }, personLabel(id), select);
      }));
    }
    const unused = unusedBy(choices.format as Format);
    for (const field of [this.#format, ...byId("edit").querySelectorAll<Field>("[name]")]) {
      const { name } = field, value = unused.includes(name) ? "" : choices[name] ?? "";
      const isTyping = field === document.activeElement && field.tagName === "INPUT" &&
        choices[name] === this.#shown[name];
      field.disabled = unused.includes(name);
      if (isSwitch(field)) field.checked = value !== "";
      else if (!isTyping) field.value = value;
    }
    this.#shown = choices;
  }
}
