// The options that the service's messages may name for a file that is played, and its edits. Each file has its own.
import { z } from "zod";
import { inputOptionsSchema } from "../../capture/options.ts";
import { editOptionsSchema, rangeSchema } from "../../retarget/edit/options.ts";
import { clipOptionsSchema, retargetOptionsSchema } from "../../retarget/options.ts";
import { byId, type Choice, element, setChoices, setText } from "../dom.ts";

const { fps } = retargetOptionsSchema.shape;
const OPTIONS = {
  ...inputOptionsSchema.shape,
  ...clipOptionsSchema.shape,
  fps,
  ...rangeSchema.shape,
  ...editOptionsSchema.shape,
};

function fieldFor(name: string, schema: z.ZodType): HTMLInputElement | HTMLSelectElement {
  const choices = schema instanceof z.ZodEnum ? schema.options : schema instanceof z.ZodBoolean ? [true] : undefined;
  if (!choices) {
    return element("input", { name, type: "text", autocomplete: "off", spellcheck: false });
  }
  const select = element("select", { name });
  setChoices(select, ["", ...choices].map((value): Choice => [String(value), String(value)]), "");
  return select;
}

export class FileOptions {
  readonly #given = new WeakMap<File, Record<string, string>>();
  readonly #fields = Object.entries(OPTIONS).map(([name, schema]) => fieldFor(name, schema.unwrap()));
  #file: File | undefined;

  constructor(onChange: (file: File) => void) {
    const rows = Object.entries(OPTIONS).map(([name, { description }], i) =>
      element("label", { className: "row", title: description }, name, this.#fields[i])
    );
    byId("file-options").append(...rows);
    byId("file-options").onchange = () => {
      const filled = this.#fields.filter(({ value }) => value.trim() !== "");
      this.#given.set(this.#file!, Object.fromEntries(filled.map(({ name, value }) => [name, value.trim()])));
      onChange(this.#file!);
    };
  }

  of(file: File): Record<string, string> {
    return this.#given.get(file) ?? {};
  }

  /** Shows a file's options, or none. */
  show(file: File | undefined): void {
    if (file === this.#file) return;
    this.#file = file;
    byId("file-options").hidden = !file;
    if (!file) return;
    setText(byId("file-options-title"), `Options for ${file.name}`);
    for (const field of this.#fields) field.value = this.of(file)[field.name] ?? "";
  }
}
