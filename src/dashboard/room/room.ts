// The Room tab: the plan, its zones, the sensor's place and the events. It listens to the room only while it is open.
import type { SensorPose } from "../../solve/room/options.ts";
import type { RoomEvents, StageSettingsPatch, StageStatus } from "../../stage/protocol.ts";
import { ChangeDetector } from "../change-detector.ts";
import { confirmLoss } from "../confirm.ts";
import { byId, element, singleClick } from "../dom.ts";
import { EventStream } from "../event-stream.ts";
import type { FeedClient } from "../feed.ts";
import { onTab } from "../panels/tabs.ts";
import { attempt, showError } from "../toast.ts";
import { patchStage, stagePath } from "../service.ts";
import { eventText, PlanView, type Zone } from "./plan-view.ts";
import { freeZoneName, listenToZoneDrags } from "./zone-drag.ts";

const SIDES = ["least x", "greatest x", "least z", "greatest z"];
const LISTED_EVENTS = 8;

export function setUpRoom(feed: FeedClient): void {
  const plan = new PlanView(document.querySelector("#plan")!), room = new EventStream<RoomEvents>();
  const [x, z, yaw, fixed] = ["x", "z", "yaw", "floor"].map((id) => byId<HTMLInputElement>(`sensor-${id}`));
  let zones = new Map<string, Zone>(), sensor: SensorPose = {}, status: StageStatus | undefined;
  const drawn = new ChangeDetector();
  /** A zone that was just made here, whose name is to be typed once it is listed. */
  let toName: string | undefined;

  async function change(patch: StageSettingsPatch): Promise<void> {
    if (await attempt(() => patchStage(patch))) return;
    drawn.reset();
    render();
  }

  function add(name: string, zone: Zone): void {
    if (!zones.has(name)) toName = name;
    change({ zones: { [name]: zone } });
  }

  function zoneRow([name, zone]: [string, Zone]): HTMLElement {
    const title = element("input", { type: "text", value: name, maxLength: 64, ariaLabel: `Name of ${name}` });
    const sides = zone.map((side, i) =>
      element("input", {
        type: "number",
        step: "any",
        value: String(side),
        title: SIDES[i],
        ariaLabel: `${name}, ${SIDES[i]}`,
      })
    );
    const typed = (): Zone => sides.map(({ valueAsNumber }) => valueAsNumber) as Zone;
    title.onchange = () => {
      if (!zones.has(title.value)) return change({ zones: { [name]: null, [title.value]: typed() } });
      showError(`There is a zone "${title.value}" already: choose another name.`);
      title.value = name;
    };
    for (const side of sides) side.onchange = () => change({ zones: { [name]: typed() } });
    const loss = { title: `Delete “${name}”?`, detail: "The zone is taken off the plan.", action: "Delete" };
    const onclick = singleClick(async () => await confirmLoss(loss) && change({ zones: { [name]: null } }));
    return element("li", {}, title, element("button", { ariaLabel: `Delete ${name}`, onclick }, "Delete"), ...sides);
  }

  function render(): void {
    if (!drawn.hasChanged([...zones], sensor)) return;
    plan.showRoom(sensor, zones);
    const inputs = (): HTMLInputElement[] => [...byId("zones").querySelectorAll("input")];
    const focused = toName ? `Name of ${toName}` : document.activeElement?.ariaLabel;
    byId("zones").replaceChildren(...[...zones].map(zoneRow));
    inputs().find(({ ariaLabel }) => ariaLabel === focused)?.select();
    toName = undefined;
    [x.valueAsNumber, , z.valueAsNumber] = sensor.position ?? [0, 0, 0];
    yaw.valueAsNumber = sensor.yaw ?? 0;
    fixed.checked = sensor.floor !== undefined;
  }

  x.onchange = z.onchange = yaw.onchange = () =>
    change({ sensor: { position: [+x.value, sensor.position?.[1] ?? 0, +z.value], yaw: +yaw.value } });
  fixed.onchange = () => change({ sensor: { floor: fixed.checked ? [...status!.floor.plane] : null } });
  byId("zone-add").onclick = () => add(freeZoneName(zones), [-0.5, 0.5, 2, 3]);
  listenToZoneDrags(plan, () => zones, (changed) => changed ? add(...changed) : plan.showZones(zones));

  feed.on("cast", ({ settings }) => {
    zones = new Map(Object.entries(settings.zones ?? {}));
    sensor = settings.sensor ?? {};
    render();
  });
  feed.on("status", (latest) => {
    status = latest;
    // The demo's floor is not the room's.
    fixed.disabled = !sensor.floor && (latest.floor.source === "none" || latest.source !== "live");
  });
  room.on("people", ({ people }) => plan.showPeople(people));
  room.on("connection", () => plan.showPeople([]));
  room.on("event", (event) => {
    const list = byId("room-events"), time = element("small", {}, new Date().toLocaleTimeString());
    plan.flash(event);
    list.prepend(element("li", {}, time, ` slot ${event.slot}: ${eventText(event)}`));
    list.children[LISTED_EVENTS]?.remove();
  });
  onTab((name) => room.listenTo(name === "room" ? `${stagePath}/people` : undefined));
}
