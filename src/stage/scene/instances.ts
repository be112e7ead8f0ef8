// Who stands where: a character is one instance, and a crowd is an instance for each copy of each route.
import { quote } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Mover, RootState } from "../../motion/mover.ts";
import { type Path, PathFollower, type Stand } from "../../motion/paths/follow.ts";
import { readRoutes, type RouteFile } from "../../motion/routes/csv.ts";
import { Route, type RouteSettings } from "../../motion/routes/route.ts";
import type { Course } from "../../motion/tracks/gait.ts";
import { invalidScene, type SceneAssets, unknownName, within } from "./assets.ts";
import { type CharacterSpec, type CrowdSpec, SCENE_LIMITS } from "./schema.ts";

export interface Instance {
  readonly id: string;
  /** Copies share theirs. */
  readonly course: Course;
  /** Seconds by which its course is put off, and metres by which it keeps to one side of it. */
  readonly delay: number;
  readonly offsetX: number;
  readonly offsetZ: number;
  /** Added to the height. */
  readonly taller: number;
  /** 0 to 1: how far round its loops are when the others' start, so that a crowd is not in step. */
  readonly stagger: number;
}

const ALONE = { offsetX: 0, offsetZ: 0, taller: 0, stagger: 0 };

function standing({ position, rotation }: Stand): Course {
  const mover: Mover = {
    duration: 0,
    at(_time: number, out: RootState): RootState {
      out.position.set(position);
      out.rotation.set(rotation);
      out.present = true;
      out.distance = out.speed = 0;
      return out;
    },
    eventsBetween: () => [],
  };
  return { mover, start: 0, end: 0, flyingStart: false, flyingFinish: false };
}

function onPath(path: Path, stand: Stand): Course {
  const mover = new PathFollower(path, stand);
  // Two passes are a whole period of either kind of loop.
  const once = path.loop === "none" || path.passes === 1 ? mover : new PathFollower({ ...path, passes: 2 }, stand);
  return { mover, start: 0, end: once.duration, flyingStart: false, flyingFinish: false };
}

function onRoute(settings: RouteSettings): Course {
  const mover = new Route(settings), { start, end } = mover;
  return { mover, start, end, flyingStart: settings.before === "absent", flyingFinish: settings.after === "remove" };
}

function routesOf({ rows, csv, file, angles }: CrowdSpec["routes"], assets: SceneAssets): RouteFile["routes"] {
  if (rows) return [{ id: "1", rows }];
  const source = file === undefined ? [csv!].flat().join("\n") : assets.files.read("route", file).bytes;
  const { routes, warnings } = readRoutes(source, { name: file ?? "csv", angles });
  for (const warning of warnings) assets.warnings.add(warning);
  return routes;
}

export function characterInstance(spec: CharacterSpec, assets: SceneAssets, place: string): Instance {
  const { id, position, yaw, path, route, delay } = spec;
  const stand = { position, rotation: quat.fromAxisAngle(vec3.Y, yaw * DEGREE) };
  const course = within(`${place}.${route ? "route" : "path"}`, () => {
    if (!route) return path ? onPath(path, stand) : standing(stand);
    const routes = routesOf(route, assets), ids = routes.map(({ id }) => id);
    if (route.id === undefined && routes.length > 1) {
      throw invalidScene(
        `There are ${ids.length} routes: choose one with "id", such as ${quote(ids[0])}, or make a crowd.`,
      );
    }
    const chosen = routes[route.id === undefined ? 0 : ids.indexOf(route.id)];
    if (!chosen) throw unknownName("route", route.id!, ids);
    return onRoute({ ...route, rows: chosen.rows });
  });
  return { id, course, delay, ...ALONE };
}

/** The n-th of a sequence that covers 0 to 1 evenly, however many are taken. Each irrational `step` gives another. */
const scatter = (n: number, step: number): number => n * step % 1;

/** `room` is how many more instances the scene may have. */
export function crowdInstances(spec: CrowdSpec, room: number, assets: SceneAssets, place: string): Instance[] {
  const { copies, every, spread, heightSpread } = spec;
  const routes = within(`${place}.routes`, () => routesOf(spec.routes, assets));
  within(place, () => {
    if (routes.length * copies <= room) return;
    const count = `${routes.length} routes with ${copies} copies each`;
    throw invalidScene(`${count} take the scene past ${SCENE_LIMITS.members} crowd members: use fewer.`);
  });
  return routes.flatMap(({ id, rows }, index) => {
    const course = onRoute({ ...spec.routes, rows });
    return Array.from({ length: copies }, (_, copy): Instance => {
      const n = index * copies + copy, radius = spread * Math.sqrt(scatter(n, 0.7548776662));
      const angle = 2 * Math.PI * scatter(n, 0.569840291);
      return {
        id: `${spec.id}/${id}${copies > 1 ? `/${copy + 1}` : ""}`,
        course,
        delay: spec.delay + copy * every,
        offsetX: radius * Math.cos(angle),
        offsetZ: radius * Math.sin(angle),
        taller: heightSpread * (2 * scatter(n + 1, Math.SQRT2) - 1),
        stagger: scatter(n, 0.6180339887),
      };
    });
  });
}
