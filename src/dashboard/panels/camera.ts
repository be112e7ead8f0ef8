// The camera's controls, and who is in charge of it: this page, or a director elsewhere.
import type { CameraState } from "../../motion/orbit-camera.ts";
import type { BodyBone } from "../../pose/humanoid.ts";
import type { SceneInput } from "../../stage/scene/schema.ts";
import { byId, type Choice, setChoices, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { personLabel } from "../people-labels.ts";
import { type CameraMove, listenToCameraInput } from "../scene/camera-input.ts";
import type { Viewport } from "../scene/viewport.ts";
import { CameraPublisher } from "./camera-publisher.ts";
import { attempt } from "../toast.ts";

/** Viewers ease between states, so this rate looks continuous. */
const PUBLISH_EVERY_MS = 66;

export function setUpCamera(canvas: HTMLCanvasElement, feed: FeedClient, viewport: Viewport): void {
  const [direct, obey, turn, lens, height] = ["direct", "obey", "camera-turn", "lens", "camera-height"]
    .map((id) => byId<HTMLInputElement>(id));
  const bone = byId<HTMLSelectElement>("camera-bone"), person = byId<HTMLSelectElement>("camera-person");
  const { camera } = viewport, publisher = new CameraPublisher();
  let director: CameraState | null = null, people: readonly string[] = [], characters: string[] | undefined;

  function render(): void {
    const { follow, focalLength, height: metres } = camera.state;
    bone.value = follow?.bone ?? "";
    turn.checked = follow?.turn ?? false;
    const ids = new Set([...characters ?? people, ...follow?.person ? [follow.person] : []]);
    const choices = [...ids].map((id): Choice => [id, characters ? id : personLabel(id)]);
    setChoices(person, [["", "The first in view"], ...choices], follow?.person ?? "");
    byId("following").hidden = !follow;
    byId("director").hidden = !director || direct.checked;
    lens.valueAsNumber = focalLength;
    height.valueAsNumber = metres;
    setText(byId("lens-value"), `${focalLength.toFixed(0)} mm`);
    setText(byId("camera-height-value"), `${metres.toFixed(2)} m`);
  }

  function takeOver(move: CameraMove): void {
    if (director) obey.checked = false;
    viewport.leaveDirector();
    if (move === "reset") viewport.resetCamera();
    if (move === "reframe") viewport.automatic = false;
  }

  function adjust(changes: Partial<CameraState>): void {
    takeOver("reframe");
    camera.set(changes);
    render();
  }

  function setFollow(): void {
    if (!bone.value) return adjust({ follow: null });
    const follow = { bone: bone.value as BodyBone, person: person.value || undefined, turn: turn.checked };
    adjust({ follow, height: 0, pan: [0, 0], ...turn.checked ? {} : { targetRotation: [0, 0, 0, 1] } });
  }

  listenToCameraInput(canvas, viewport, takeOver);
  bone.onchange = person.onchange = turn.onchange = setFollow;
  lens.oninput = () => adjust({ focalLength: lens.valueAsNumber });
  height.oninput = () => adjust({ height: height.valueAsNumber });
  byId("camera-reset").onclick = () => takeOver("reset");
  byId("camera-release").onclick = () => attempt(() => publisher.withdraw());
  obey.onchange = () => obey.checked && viewport.followDirector(director);
  direct.onchange = () => {
    obey.checked = !direct.checked;
    if (direct.checked) publisher.begin();
    else attempt(() => publisher.withdraw());
  };

  feed.on("camera", (state) => {
    const wasFollowing = obey.checked && director !== null;
    director = state;
    if (state && direct.checked && publisher.hasLostTo(state)) [direct.checked, obey.checked] = [false, true];
    if (!state) direct.checked = false;
    if (obey.checked && (state || wasFollowing)) viewport.followDirector(state);
    if (!state) obey.checked = true;
  });
  feed.on("connection", ({ state }) => publisher.setConnected(state === "open"));
  feed.on("cast", ({ settings }) => {
    const scene = settings.scene as SceneInput | undefined;
    characters = scene && (scene.characters ?? []).map(({ id }) => id);
  });
  feed.on("status", (status) => people = status.people);
  setInterval(() => {
    if (document.hidden) return;
    viewport.directs = direct.checked;
    if (direct.checked) publisher.publish(viewport.sceneCamera);
    // A menu is left alone while it may be open.
    if (document.activeElement !== bone && document.activeElement !== person) render();
  }, PUBLISH_EVERY_MS);
}
