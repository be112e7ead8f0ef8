// Where a scene's characters go: from its paths and routes to plain data, and from that to movers.
import { quote } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Mover, RootState } from "../../motion/mover.ts";
import { type CompiledPath, compilePath } from "../../motion/paths/compile.ts";
import { PathFollower } from "../../motion/paths/follow.ts";
import type { StartTransform } from "../../motion/paths/knots.ts";
import { readRoutes, type RouteFile } from "../../motion/routes/csv.ts";
import { type CompiledRoute, compileRoute, Route } from "../../motion/routes/route.ts";
import type { Course } from "../../motion/tracks/pace.ts";
import { invalidScene, type SceneAssets, unknownName, within } from "./assets.ts";
import { type CharacterSpec, type CrowdSpec, SCENE_LIMITS } from "./schema.ts";

/** `id` tells a crowd's routes apart. */
export type CompiledCourse =
  | { readonly stand: StartTransform }
  | { readonly path: CompiledPath }
  | { readonly route: CompiledRoute; readonly id: string };

function routesOf({ rows, csv, file, angles }: CrowdSpec["routes"], assets: SceneAssets): RouteFile["routes"] {
  if (rows) return [{ id: "1", rows }];
  const source = file === undefined ? [csv!].flat().join("\n") : assets.files.read("route", file).bytes;
  const { routes, warnings } = readRoutes(source, { name: file ?? "csv", angles });
  for (const warning of warnings) assets.warnings.add(warning);
  return routes;
}

export function characterCourse(spec: CharacterSpec, assets: SceneAssets, place: string): CompiledCourse {
  const { position, yaw, path, route } = spec, stand = { position, rotation: quat.fromAxisAngle(vec3.Y, yaw * DEGREE) };
  return within(`${place}.${route ? "route" : "path"}`, () => {
    if (!route) return path ? { path: compilePath(path, stand) } : { stand };
    const routes = routesOf(route, assets), ids = routes.map(({ id }) => id);
    if (route.id === undefined && routes.length > 1) {
      throw invalidScene(
        `There are ${ids.length} routes: choose one with "id", such as ${quote(ids[0])}, or make a crowd.`,
      );
    }
    const chosen = routes[route.id === undefined ? 0 : ids.indexOf(route.id)];
    if (!chosen) throw unknownName("route", route.id!, ids);
    return { id: chosen.id, route: compileRoute({ ...route, rows: chosen.rows }) };
  });
}

/** `room` is how many more crowd members the scene may have. */
export function crowdCourses(spec: CrowdSpec, room: number, assets: SceneAssets, place: string): CompiledCourse[] {
  const routes = within(`${place}.routes`, () => routesOf(spec.routes, assets));
  within(place, () => {
    if (routes.length * spec.copies <= room) return;
    const count = `${routes.length} routes with ${spec.copies} copies each`;
    throw invalidScene(`${count} take the scene past ${SCENE_LIMITS.members} crowd members: use fewer.`);
  });
  return routes.map(({ id, rows }) => ({ id, route: compileRoute({ ...spec.routes, rows }) }));
}

function standing({ position, rotation }: StartTransform): Mover {
  return {
    duration: 0,
    at(_time: number, out: RootState): RootState {
      out.position.set(position);
      out.rotation.set(rotation);
      out.present = true;
      out.distance = out.speed = 0;
      return out;
    },
    distanceAt: () => 0,
    meanSpeed: () => 0,
    eventsBetween: () => [],
  };
}

export function courseOf(compiled: CompiledCourse): Course {
  if ("route" in compiled) {
    const { before, after } = compiled.route, mover = new Route(compiled.route), { start, end } = mover;
    return { mover, start, end, flyingStart: before === "absent", flyingFinish: after === "remove" };
  }
  const fromRest = { start: 0, flyingStart: false, flyingFinish: false };
  if ("stand" in compiled) return { mover: standing(compiled.stand), end: 0, ...fromRest };
  // Two passes are a whole period of either kind of loop.
  const { passes, pingpong, period } = compiled.path, end = passes === 1 || pingpong ? period : 2 * period;
  return { mover: new PathFollower(compiled.path), end, ...fromRest };
}
