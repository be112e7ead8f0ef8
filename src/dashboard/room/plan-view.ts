// The room from above, with +Z up the page and so +X to its left. The drawing's unit is the metre.
import { DEGREE } from "../../math/scalar.ts";
import type { RoomEvent, RoomPerson } from "../../solve/room/document.ts";
import type { SensorPose } from "../../solve/room/options.ts";
import { svgElement } from "../dom.ts";

/** Metres. */
export type Zone = [minX: number, maxX: number, minZ: number, maxZ: number];
export type FloorPoint = readonly [x: number, z: number];

/** Where a Kinect v2 tracks bodies. */
const HALF_ANGLE = 35 * DEGREE, NEAREST = 0.5, FURTHEST = 4.5;
const MARGIN = 0.7;
/** Lines of text in the drawing's larger side. */
const LINES = 42;
const FLASH_MS = 1500;

const onPage = ([x, z]: FloorPoint): string => `${-x},${-z}`;
const at = ([x, z]: FloorPoint): Record<string, string> => ({ transform: `translate(${onPage([x, z])})` });
const floorPoint = ([x, , z]: readonly number[]): FloorPoint => [x, z];

export const eventText = (event: RoomEvent): string =>
  "side" in event ? `${event.type} ${event.side}` : "zone" in event ? `${event.type} ${event.zone}` : event.type;

function fieldOf({ position: [x, , z] = [0, 0, 0], yaw = 0 }: SensorPose): FloorPoint[] {
  return [[NEAREST, -1], [FURTHEST, -1], [FURTHEST, 1], [NEAREST, 1]].map(([depth, side]) => {
    const angle = yaw * DEGREE + side * HALF_ANGLE, range = depth / Math.cos(HALF_ANGLE);
    return [x + range * Math.sin(angle), z + range * Math.cos(angle)];
  });
}

function personShape({ slot, position, joints, raised }: RoomPerson): SVGElement {
  const arms = [joints.handLeft, joints.shoulderLeft, joints.shoulderRight, joints.handRight].map(floorPoint);
  const hands = raised.map((side) =>
    svgElement("circle", { class: "raised", r: 0.1, ...at(arms[side === "left" ? 0 : 3]) })
  );
  return svgElement(
    "g",
    { class: "person" },
    svgElement("polyline", { points: arms.map(onPage).join(" ") }),
    svgElement(
      "g",
      at(floorPoint(position)),
      svgElement("circle", { r: 0.16 }),
      svgElement("text", { dy: "0.35em" }, String(slot)),
    ),
    ...hands,
  );
}

export class PlanView {
  readonly #floor = svgElement("g", {});
  readonly #zones = svgElement("g", {});
  readonly #people = svgElement("g", {});
  readonly #flashes = svgElement("g", { class: "flashes" });
  /** By slot, and kept for the event that says that they have left. */
  readonly #places = new Map<number, FloorPoint>();
  /** The height of a line of text, in metres. */
  #line = 0;

  constructor(readonly svg: SVGSVGElement) {
    svg.append(this.#floor, this.#zones, this.#people, this.#flashes);
  }

  /** Where a pointer is on the floor. */
  pointAt({ clientX, clientY }: PointerEvent): FloorPoint {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM()!.inverse());
    return [-x, -y];
  }

  /** Fits the drawing to the sensor's field and the zones. */
  showRoom(sensor: SensorPose, zones: ReadonlyMap<string, Zone>): void {
    const field = fieldOf(sensor), place = floorPoint(sensor.position ?? [0, 0, 0]);
    const all = [place, ...field, ...[...zones.values()].flatMap(([x0, x1, z0, z1]) => [[x0, z0], [x1, z1]])];
    const [[x0, x1], [z0, z1]] = [0, 1].map((axis) => {
      const values = all.map((point) => point[axis]);
      return [Math.min(...values) - MARGIN, Math.max(...values) + MARGIN];
    });
    const size = Math.max(x1 - x0, z1 - z0), step = Math.ceil(size / 16);
    this.svg.setAttribute("viewBox", `${-x1} ${-z1} ${x1 - x0} ${z1 - z0}`);
    this.svg.setAttribute("font-size", String(this.#line = size / LINES));
    const marks = (from: number, to: number): number[] =>
      Array.from(
        { length: Math.floor(to / step) - Math.ceil(from / step) + 1 },
        (_, i) => step * (Math.ceil(from / step) + i),
      );
    const rule = (from: FloorPoint, to: FloorPoint, label: string): SVGElement[] => [
      svgElement("polyline", { class: "rule", points: `${onPage(from)} ${onPage(to)}` }),
      svgElement("text", { class: "mark", ...at(from) }, label),
    ];
    this.#floor.replaceChildren(
      ...marks(x0 + MARGIN, x1 - MARGIN).flatMap((x) => rule([x, z0 + this.#line], [x, z1], `x ${x}`)),
      ...marks(z0 + MARGIN, z1 - MARGIN).flatMap((z) => rule([x1 - 2 * this.#line, z], [x0, z], `z ${z}`)),
      svgElement("polygon", { class: "field", points: field.map(onPage).join(" ") }),
      svgElement("rect", {
        ...{ class: "sensor", x: -0.13, y: -0.04, width: 0.26, height: 0.08 },
        transform: `${at(place).transform} rotate(${-(sensor.yaw ?? 0)})`,
      }),
    );
    this.showZones(zones);
  }

  /** Each has its name as `data-zone`, and a corner has the indices in the `Zone` of its x and z as `data-corner`. */
  showZones(zones: ReadonlyMap<string, Zone>): void {
    this.#zones.replaceChildren(...[...zones].map(([name, zone]) => {
      const [x0, x1, z0, z1] = zone, corners = [[0, 2], [0, 3], [1, 2], [1, 3]];
      return svgElement(
        "g",
        { class: "zone", "data-zone": name },
        svgElement("rect", { x: -x1, y: -z1, width: x1 - x0, height: z1 - z0 }),
        svgElement("text", at([(x0 + x1) / 2, z1 + 0.4 * this.#line]), name),
        ...corners.map(([x, z]) =>
          svgElement("circle", { "data-corner": `${x}${z}`, r: 0.4 * this.#line, ...at([zone[x], zone[z]]) })
        ),
      );
    }));
  }

  showPeople(people: readonly RoomPerson[]): void {
    for (const { slot, position } of people) this.#places.set(slot, floorPoint(position));
    this.#people.replaceChildren(...people.map(personShape));
    for (const zone of this.#zones.children as HTMLCollectionOf<SVGElement>) {
      zone.classList.toggle("occupied", people.some(({ zones }) => zones.includes(zone.dataset.zone!)));
    }
  }

  /** Shows an event for a moment, where its person is once the frame that follows it has come. */
  flash(event: RoomEvent): void {
    requestAnimationFrame(() => {
      const [x, z] = this.#places.get(event.slot) ?? [0, 0], line = 2 + this.#flashes.childElementCount;
      const text = this.#flashes.appendChild(
        svgElement("text", at([x, z + 1.2 * line * this.#line]), eventText(event)),
      );
      setTimeout(() => text.remove(), FLASH_MS);
    });
  }
}
