// A scene after an edit. What an edit does not touch stays as it was written. Compiling the result checks it.
import { invalidScene, unknownName, within } from "../assets.ts";
import type { SceneInput } from "../schema.ts";
import { addCommand } from "./commands.ts";
import type { SceneEdit } from "./schema.ts";
import { addWaypoint, moveWaypoint, type PathInput, removeWaypoint, setCurve } from "./waypoints.ts";

/** For the buttons that undo and redo. */
export const EDIT_NAMES: Readonly<Record<SceneEdit["edit"], string>> = {
  "add-command": "writing a command",
  "move-command": "moving a command",
  "remove-command": "removing a command",
  "add-waypoint": "adding a waypoint",
  "move-waypoint": "moving a waypoint",
  "remove-waypoint": "removing a waypoint",
  "set-curve": "changing a path's curve",
  "set-height": "changing a height",
  "add-clip": "adding a clip",
  "set-scene": "changing the title, length or loop",
};

function checked(kind: string, index: number, count: number): number {
  if (index < count) return index;
  throw invalidScene(`There is no ${kind} ${index}: ${count > 0 ? `give 0 to ${count - 1}` : "add one first"}.`);
}

function withPath(scene: SceneInput, id: string, change: (path: PathInput) => PathInput): SceneInput {
  const { characters = [] } = scene, walkers = characters.filter(({ path }) => path);
  const walker = walkers.find((each) => each.id === id);
  if (!walker) throw unknownName("character", id, walkers.map(({ id }) => id), ", who have paths");
  return {
    ...scene,
    characters: characters.with(characters.indexOf(walker), { ...walker, path: change(walker.path!) }),
  };
}

function withHeight(scene: SceneInput, id: string, height: number): SceneInput {
  const { characters, crowds } = scene, ids = [...characters ?? [], ...crowds ?? []].map(({ id }) => id);
  if (!ids.includes(id)) throw unknownName("character", id, ids);
  const change = <Player extends { id: string }>(each: Player): Player => each.id === id ? { ...each, height } : each;
  return { ...scene, characters: characters?.map(change), crowds: crowds?.map(change) };
}

function applyEdit(scene: SceneInput, edit: SceneEdit, time: number): SceneInput {
  const { commands = [] } = scene;
  switch (edit.edit) {
    case "add-command":
      return { ...scene, commands: addCommand(commands, edit, time) };
    case "move-command": {
      const index = checked("command", edit.index, commands.length);
      return { ...scene, commands: commands.with(index, { ...commands[index], at: edit.at }) };
    }
    case "remove-command":
      return { ...scene, commands: commands.toSpliced(checked("command", edit.index, commands.length), 1) };
    case "set-curve":
      return withPath(scene, edit.id, (path) => setCurve(path, edit.curve));
    case "set-height":
      return withHeight(scene, edit.id, edit.height);
    case "add-clip":
      return { ...scene, clips: { ...scene.clips, [edit.name]: edit.clip } };
    case "set-scene": {
      const { edit: _, ...fields } = edit;
      return { ...scene, ...fields };
    }
    default:
      return withPath(scene, edit.id, (path) => {
        const index = checked("waypoint", edit.index, path.points.length + Number(edit.edit === "add-waypoint"));
        if (edit.edit === "remove-waypoint") return removeWaypoint(path, index);
        return (edit.edit === "add-waypoint" ? addWaypoint : moveWaypoint)(path, index, edit.point);
      });
  }
}

/** `time` is the scene's present one, in seconds. */
export const applyEdits = (scene: SceneInput, edits: readonly SceneEdit[], time: number): SceneInput =>
  edits.reduce((edited, edit, i) => within(`edits.${i}`, () => applyEdit(edited, edit, time)), scene);
