// Which of the files that came with a model each of its URIs means.
import { unescapeUri } from "../../gltf/uri.ts";

/** Without `.` and `..`, and with either slash. macOS spells accents in file names decomposed. */
function segmentsOf(path: string): string[] {
  const segments: string[] = [];
  for (const segment of path.normalize().split(/[/\\]/)) {
    if (segment === "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  return segments;
}

/** How many segments two paths end in alike, whatever their case. */
function sharedEnding(a: readonly string[], b: readonly string[]): number {
  let count = 0;
  while (count < a.length && a.at(-1 - count)!.toLowerCase() === b.at(-1 - count)?.toLowerCase()) count++;
  return count;
}

/** The one item with the highest score, if that is above 0. */
function soleBest<T>(items: readonly T[], score: (item: T) => number): T | undefined {
  const scores = items.map(score), best = Math.max(0, ...scores);
  return best > 0 && scores.indexOf(best) === scores.lastIndexOf(best) ? items[scores.indexOf(best)] : undefined;
}

/**
 * Gives each URI its file's path. That is where the URI leads from the model, if a file is there. But picked files have
 * no folders, and exporters leave absolute paths, so otherwise it is the path that ends most like the URI, provided that
 * no other path or URI fits as well.
 */
export function findSideFiles(model: string, uris: readonly string[], paths: readonly string[]): Map<string, string> {
  const files = paths.map((path) => ({ path, segments: segmentsOf(path) }));
  const byPlace = new Map(files.map((file) => [file.segments.join("/"), file]));
  const placeOf = (relative: string): string => segmentsOf(`${model}/../${relative}`).join("/");
  const places = [...new Set(uris.map((uri) => placeOf(unescapeUri(uri))))];
  const found = new Map<string, string>();
  for (const uri of uris) {
    const place = placeOf(unescapeUri(uri)), exact = byPlace.get(place) ?? byPlace.get(placeOf(uri));
    const file = exact ?? soleBest(files, ({ segments }) => sharedEnding(segments, place.split("/")));
    if (!file) continue;
    if (exact || soleBest(places, (other) => sharedEnding(file.segments, other.split("/"))) === place) {
      found.set(uri, file.path);
    }
  }
  return found;
}
