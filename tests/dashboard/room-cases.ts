import { VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import { visitor } from "../solve/room-support.ts";
import { answer, assertClose, eventually, holdPose, pageTest, shows } from "./browser.ts";

function standingAt(x, z, action = "stand", seconds = 0) {
  const { time: _time, ...frame } = new VirtualSensor().sense([visitor(action, seconds, { x, z })], 0);
  return frame;
}

/** The pixel of a point on the floor, from the grid's labelled lines. */
async function pixelOf(page, x, z) {
  const middle = (label) =>
    page.locator(`#plan .mark:text-is("${label}")`).evaluate(({ previousElementSibling: rule }) => {
      const { x, y, width, height } = rule.getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    });
  const [[x0], [x1], [, z0], [, z1]] = await Promise.all(["x 0", "x 1", "z 0", "z 1"].map(middle));
  return [x0 + x * (x1 - x0), z0 + z * (z1 - z0)];
}

async function drag(page, from, to) {
  const [start, end] = [await pixelOf(page, ...from), await pixelOf(page, ...to)];
  await page.mouse.move(...start);
  await page.mouse.down();
  await page.mouse.move(...end, { steps: 3 });
  await page.mouse.up();
}

pageTest(
  "a zone is drawn, named, moved and deleted on the plan, and people and events show there",
  {},
  async (test) => {
    await using bridge = holdPose(test.service, standingAt(-1, 3));
    const page = await test.open("/", { tabs: true, size: [1000, 640] }), name = "<b>door</b>";
    const zoneIs = (name, wanted) =>
      eventually(
        () => test.call("GET", "/v1/stages/main"),
        ({ zones = {} }) => assertClose(zones[name] ?? [], wanted, 0.06),
      );
    await page.click("#toast-close");
    await page.click("#tab-room");
    await shows(page, "#room-events", /slot 0: enter/);
    const person = () =>
      page.evaluate(() => {
        const { x, y, width, height } = document.querySelector("#plan .person circle")?.getBoundingClientRect() ?? {};
        return [x + width / 2, y + height / 2];
      });
    const wanted = await pixelOf(page, -1, 3);
    await eventually(person, (found) => assertClose(found, wanted, 6));

    await drag(page, [1.5, 2.5], [0.5, 3.5]);
    await zoneIs("zone1", [0.5, 1.5, 2.5, 3.5]);
    await page.waitForSelector("#zones input:focus");
    await page.keyboard.type(`${name}\n`);
    await zoneIs("zone1", []);
    await page.waitForSelector(`[data-zone="${name}"]`);
    await drag(page, [1, 2.8], [-1, 2.8]);
    await zoneIs(name, [-1.5, -0.5, 2.5, 3.5]);
    await shows(page, "#room-events", /zone-enter <b>door<\/b>/);
    await page.waitForSelector("#plan .occupied");
    await drag(page, [-0.5, 2.5], [0, 2]);
    await zoneIs(name, [-1.5, 0, 2, 3.5]);
    bridge.frame = standingAt(-1, 3, "wave", 1.2);
    await shows(page, "#room-events", /hand-up/);
    await page.waitForSelector("#plan .raised");

    await page.reload();
    await page.fill("#sensor-x", "3");
    await page.keyboard.press("Enter");
    await shows(page, "#room-events", /zone-leave/);
    await page.click("#zones button");
    await answer(page, /Delete/, "Cancel");
    await zoneIs(name, [-1.5, 0, 2, 3.5]);
    await page.click("#zones button");
    await answer(page, /Delete/, "Delete");
    await zoneIs(name, []);
  },
);
