import { BUFFER_LENGTHS, type Buffers, type Kernels } from "./kernels.ts";
import { writeSegmentTable, writeSensorTable } from "./tables.ts";
import { aim } from "./twins/aim.ts";
import { keepContacts } from "./twins/arms.ts";
import { findContacts } from "./twins/contacts.ts";
import { solveOrientations } from "./twins/orientations.ts";
import { fit, fitFingers } from "./twins/fit.ts";
import { mirror } from "./twins/mirror.ts";
import { plant } from "./twins/plant.ts";
import { reachGoals } from "./twins/reach.ts";
import { rejectOutliers } from "./twins/outliers.ts";
import { smoothAhead, smoothLive } from "./twins/smooth.ts";
import { solve } from "./twins/solve.ts";
import { plainArrays } from "./wasm.ts";

/** The TypeScript twins. They need no copies, so `own` may hand them the caller's arrays, of any length. */
export function jsKernels(own: Partial<Buffers> = {}): Kernels {
  const buffers: Buffers = { ...plainArrays(BUFFER_LENGTHS), ...own };
  writeSegmentTable(buffers.segments);
  writeSensorTable(buffers.sensor);
  return {
    backend: "js",
    buffers: () => buffers,
    solveOrientations: (first, count) => solveOrientations(buffers, first, count),
    rejectOutliers: (first, count, raw) => rejectOutliers(buffers, first, count, raw),
    smoothLive: (first, count, smoothing) => smoothLive(buffers, first, count, smoothing),
    smoothAhead: (first, count, total, smoothing) => smoothAhead(buffers, first, count, total, smoothing),
    solve: (first, count, raw) => solve(buffers, first, count, raw),
    aim: (first, count) => aim(buffers, first, count),
    findContacts: (first, count) => findContacts(buffers, first, count),
    mirror: (first, count) => mirror(buffers, first, count),
    plant: (first, count) => plant(buffers, first, count),
    reachGoals: (first, count, keepHands) => reachGoals(buffers, first, count, keepHands),
    keepContacts: (first, count, isSensed) => keepContacts(buffers, first, count, isSensed),
    fit: (first, count, adapted = false) => fit(buffers, first, count, adapted),
    fitFingers: (first, count) => fitFingers(buffers, first, count),
  };
}
