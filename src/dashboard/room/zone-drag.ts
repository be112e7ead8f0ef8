// Drawing a zone on the plan, moving it, and pulling its corners.
import type { FloorPoint, PlanView, Zone } from "./plan-view.ts";

/** Metres: the grid that a drag snaps to, and the side below which a new zone is taken for a click. */
const SNAP = 0.05, MIN_SIDE = 0.1;

const snapped = (value: number): number => +(SNAP * Math.round(value / SNAP)).toFixed(2);

export function freeZoneName(zones: ReadonlyMap<string, Zone>): string {
  let n = 1;
  while (zones.has(`zone${n}`)) n++;
  return `zone${n}`;
}

/** `zone` after a drag. `moved` has a digit for the index of each side that goes with the pointer. */
function dragged(zone: Zone, moved: string, [x0, z0]: FloorPoint, [x, z]: FloorPoint): Zone {
  const [a, b, c, d] = zone.map((side, i) =>
    moved.includes(String(i)) ? +(side + snapped(i < 2 ? x - x0 : z - z0)).toFixed(3) : side
  );
  return [Math.min(a, b), Math.max(a, b), Math.min(c, d), Math.max(c, d)];
}

/** `onDone` gets the zone that has changed, or nothing if the drag came to nothing. */
export function listenToZoneDrags(
  plan: PlanView,
  zonesNow: () => ReadonlyMap<string, Zone>,
  onDone: (changed?: readonly [name: string, zone: Zone]) => void,
): void {
  const { svg } = plan;
  svg.onpointerdown = (down) => {
    if (down.button !== 0) return;
    const target = down.target as SVGElement, from = plan.pointAt(down), [x, z] = from.map(snapped);
    const held = target.closest<SVGElement>("[data-zone]")?.dataset.zone, name = held ?? freeZoneName(zonesNow());
    const before = zonesNow().get(name) ?? [x, x, z, z],
      moved = held === undefined ? "13" : target.dataset.corner ?? "0123";
    const zoneAt = (event: PointerEvent): Zone => dragged(before, moved, from, plan.pointAt(event));
    svg.setPointerCapture(down.pointerId);
    svg.onpointermove = (event) => plan.showZones(new Map(zonesNow()).set(name, zoneAt(event)));
    svg.onpointerup = svg.onpointercancel = (event) => {
      svg.onpointermove = svg.onpointerup = svg.onpointercancel = null;
      const zone = zoneAt(event), isLarge = Math.min(zone[1] - zone[0], zone[3] - zone[2]) >= MIN_SIDE;
      onDone(event.type === "pointerup" && isLarge && String(zone) !== String(before) ? [name, zone] : undefined);
    };
  };
}
