import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { readRoutes } from "../../src/motion/routes/csv.ts";
import { compileRoute, Route } from "../../src/motion/routes/route.ts";
import { near, routeSchema, stateAt } from "./path-support.ts";

const ROWS = [[0, 5000.5, 2, 5000, 1.5, 0, 0], [5, 5005, 3, 5000, 0, 0.1, 0], [10, 5005, 4, 5005.25, -2.25, 0, 0.2]];
const HEADER = "time,x,y,z,yaw,pitch,roll", BODY = ROWS.join("\n"), CLEAN = `${HEADER}\n${BODY}\n`;
const read = (source, angles) => readRoutes(source, { name: "walk.csv", angles });
const eachRow = (write) => ROWS.map(write).join("\n");

Deno.test("a route reads the same however it was saved", () => {
  const forms = [
    CLEAN,
    BODY,
    `Evacuation drill\n\n${BODY}\n\n`,
    `Evacuation, run 3\r\n\r\n${CLEAN.toUpperCase().replaceAll("\n", "\r\n")}`,
    CLEAN.replaceAll(",", ";").replaceAll(".", ","),
    BODY.replaceAll(",", "\t"),
    `# ${CLEAN}`,
    eachRow((row) => `${row},,`),
    `Roll,Pitch,Heading (rad),Pos Z,pos_y,X [m],Time (s)\n${eachRow((row) => row.toReversed())}`,
    eachRow((row) => `${HEADER}\n${row}\n${row}`),
    Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
    gzipSync(CLEAN),
  ];
  for (const form of forms) {
    assert.deepEqual(read(form), { routes: [{ id: "1", rows: ROWS }], warnings: [] }, String(form));
  }
});

Deno.test("an id column makes many routes, with their rows in any mix", () => {
  const ids = ["72057594037928243", "72057594037928244"], expected = ids.map((id) => ({ id, rows: ROWS }));
  const idFirst = eachRow((row) => ids.map((id) => `${id},${row}`).join("\n"));
  assert.deepEqual(read(`Agent ID,${HEADER}\n${idFirst}`), { routes: expected, warnings: [] });
  assert.deepEqual(read(idFirst).routes, expected);
  assert.match(read(idFirst).warnings[0].message, /column 1 was taken for the id/);
  assert.deepEqual(read(ids.map((id) => eachRow((row) => `${row},${id}`)).join("\n")).routes, expected);
  assert.deepEqual(read("ann,0,1,2,3\nbo,0,4,5,6").routes, [{ id: "ann", rows: [[0, 1, 2, 3]] }, {
    id: "bo",
    rows: [[0, 4, 5, 6]],
  }]);
});

Deno.test("units in the header are converted, and y and the angles may be left out", () => {
  const [row] = read("time_ms,x (mm),y (cm),z,yawDeg\n1500,2000,50,3,90").routes[0].rows;
  [1.5, 2, 0.5, 3, Math.PI / 2, 0, 0].forEach((value, i) => near(row[i], value, 1e-12));
  assert.equal(read("t,x,z,yaw (°)\n0,0,0,90", "degrees").routes[0].rows[0][4], 90);
  assert.deepEqual(read("t,x,z,yaw\n0,1,2,").routes[0].rows, [[0, 1, 0, 2]]);
});

Deno.test("doubtful units, axes and columns are warned about", () => {
  assert.match(
    read("0,0,0,0,0\n1,0,0,1,90").warnings.map(({ message }) => message).join(),
    /line 2, yaw is 90 radians.*"degrees"/,
  );
  assert.deepEqual(read("0,0,0,0,0\n1,0,0,1,90", "degrees").warnings, []);
  assert.match(read("0,0,0,0\n9,8,7,0").warnings.map(({ message }) => message).join(), /y is up/);
  assert.match(
    read("ann,0,0,0,0\nann,1,0,0,0\nAnn,2,0,0,0").warnings.map(({ message }) => message).join(),
    /"ann" and "Ann".*line 3, "Ann" is a route of one/,
  );
  assert.match(read("1700000000,0,0,0").warnings.map(({ message }) => message).join(), /start of the scene/);
  assert.match(read("t,x,y,z,bearing\n0,0,0,0,1").warnings.map(({ message }) => message).join(), /not used: "bearing"/);
});

Deno.test("a broken route is refused with its line, and a short row never shifts the rest", () => {
  const refusals = [
    [`${CLEAN}\n15,1,2,3,0,0\n20,1,2,3,0,0,0`, /^Route file "walk.csv": Line 6 has 6 values, where 7/],
    [`-1,2,3\n${BODY}`, /Line 1 has 3 values/],
    [`-1,2,3,4\n${BODY}`, /Line 1 has 4 values/],
    ["t,x,y,z,speed\n0,1,2,3,4\n1,2,3,4", /Line 3 has 4 values/],
    [`${CLEAN}15,1,5,2,3,0,0,0`, /Line 5 has 8 values/],
    [`${CLEAN}15,1,,3,0,0,0`, /line 5, y is ""/],
    [`${CLEAN}15,far,2,3,0,0,0`, /line 5, column "x" is "far"/],
    [`${CLEAN}10,1,2,3,0,0,0`, /line 5, time is "10": expected a time after 10.*"id" column/],
    [`${CLEAN}15,1e30,2,3,0,0,0`, /line 5, x is "1e30"/],
    ["time,x,y\n0,1,2", /line 1.*no z column/],
    ["when,east,up,north\n0,1,2,3", /line 1.*no time column/],
    ["t,x,X,z\n0,1,2,3", /could each be the x column/],
    ["t,x (yd),z\n0,1,2", /unit of "x \(yd\)" is unknown/],
    ["id,t,x,z\n,0,1,2", /line 2, the id is empty/],
    ["0,1,2,3,4,5", /Line 1 has 6 values.*add a header/],
    [HEADER, /no rows/],
    ["", /no rows/],
  ];
  for (const [text, message] of refusals) assert.throws(() => read(text), { code: "invalid-route", message }, text);
});

Deno.test("a damaged file is refused or gives routes that play", async () => {
  const scrap = fc.constantFrom("", ",", ";", "\n", '"', "-", "e99", "NaN", "#", " ", "\0", "id", ".", "9", "(");
  const edits = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(12), scrap), { minLength: 1, maxLength: 4 });
  let played = 0;
  const survives = (clean, edits) => {
    const text = edits.reduce((text, [at, cut, scrap]) => text.slice(0, at) + scrap + text.slice(at + cut), clean);
    let routes = [];
    try {
      routes = read(Buffer.from(text)).routes;
    } catch (error) {
      assert.equal(error.code, "invalid-route", error.stack);
    }
    for (const { rows } of routes) {
      const { position, rotation, distance, speed } = stateAt(new Route(compileRoute(routeSchema.parse({ rows }))), 6);
      assert([...position, ...rotation, distance, speed].every(Number.isFinite));
      played++;
    }
  };
  await fc.assert(fc.property(fc.constantFrom(CLEAN, BODY), edits, survives), { seed: 8, numRuns: 1500 });
  assert(played > 50);
});
