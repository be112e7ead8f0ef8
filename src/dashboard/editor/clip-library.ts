// What the mixer can play: the scene's clips, the built-in ones, and those of every uploaded file.
import type { EditOf } from "../../stage/scene/edit/schema.ts";
import { GAIT, LIVE } from "../../stage/scene/schema.ts";
import { freeName } from "../../text/free-name.ts";
import { byId, type Choice, setChoices } from "../dom.ts";
import { uploadAll, uploadName } from "../files/uploads.ts";
import { showTab } from "../panels/tabs.ts";
import { getJson } from "../service.ts";
import type { SceneController } from "./scene-controller.ts";

interface ClipFile {
  readonly name: string;
  readonly clips: readonly { readonly name: string }[];
}

/** A clip by the name that it has in the scene, or will have once `editsToList` has put it there. */
interface Entry {
  readonly name: string;
  readonly source?: EditOf<"add-clip">["clip"];
  readonly isListed: boolean;
}

/** Characters, which leaves room for the number that makes a name free. */
const MAX_STEM_LENGTH = 190;

export class ClipLibrary {
  readonly #controller: SceneController;
  readonly #select = byId<HTMLSelectElement>("mixer-clip");
  #files: readonly ClipFile[] = [];
  #builtIn: readonly string[] = [];

  constructor(controller: SceneController) {
    this.#controller = controller;
    controller.on("scene", () => this.#render());
    // Another page may have uploaded one.
    this.#select.onfocus = () => this.refresh();
  }

  async refresh(): Promise<void> {
    try {
      if (this.#builtIn.length === 0) this.#builtIn = (await getJson<{ names: string[] }>("/v1/built-in-clips")).names;
      this.#files = (await getJson<{ files: ClipFile[] }>("/v1/clips")).files;
    } catch {
      // It shows as a lost feed.
    }
    this.#render();
  }

  /** Uploads a file and chooses its first clip in the mixer. Viewers see nothing of it until it is played. */
  async add(file: File): Promise<void> {
    const name = uploadName(file);
    if (!await uploadAll([{ kind: "clips", name, bytes: await file.bytes() }])) return;
    await this.refresh();
    this.#select.value = this.#entries().find(({ source }) => source?.file === name)?.name ?? this.#select.value;
    this.#select.dispatchEvent(new Event("input", { bubbles: true }));
    showTab("scene");
    this.#select.focus();
  }

  /** The edits that the scene needs before it can play the clip. */
  editsToList(name: string): EditOf<"add-clip">[] {
    const { source, isListed } = this.#entries().find((entry) => entry.name === name) ?? {};
    return source && !isListed ? [{ edit: "add-clip", name, clip: source }] : [];
  }

  #entries(): Entry[] {
    const builtIn = this.#builtIn, listed = Object.entries(this.#controller.spec?.clips ?? {});
    const entries: Entry[] = listed.map(([name, source]) => ({ name, source, isListed: true }));
    const taken = new Set([...listed.map(([name]) => name), ...builtIn, LIVE, GAIT]);
    for (const { name: file, clips } of this.#files) {
      for (const { name: own } of clips) {
        const isAlone = clips.length === 1;
        if (listed.some(([name, each]) => each.file === file && (isAlone || (each.animation ?? name) === own))) {
          continue;
        }
        // A file's only clip is often called "mixamo.com" or "Take 001".
        const stem = (isAlone ? file.replace(/(?<=.)\.\w+$/, "") : own).slice(0, MAX_STEM_LENGTH);
        const name = freeName(stem, (name) => taken.has(name));
        taken.add(name);
        entries.push({ name, source: isAlone ? { file } : { file, animation: own }, isListed: false });
      }
    }
    const unshadowed = builtIn.filter((name) => !listed.some(([other]) => other === name));
    return [...unshadowed.map((name) => ({ name, isListed: true })), ...entries];
  }

  #render(): void {
    const { spec } = this.#controller, { value } = this.#select;
    const choices = this.#entries().map(({ name }): Choice => [name, name]);
    if (spec) choices.push([LIVE, "live capture"], [GAIT, "gait along the path"]);
    setChoices(this.#select, choices, (choices.find(([name]) => name === value) ?? choices[0])?.[0] ?? "");
  }
}
