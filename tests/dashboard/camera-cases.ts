import assert from "node:assert/strict";
import { Spherical, Vector3 } from "three";
import { assertClose, eventually, frameAt, holdPose, idsIn, pageTest, shows } from "./browser.ts";

const STANDING = frameAt("stand", 0), [PERSON] = idsIn(STANDING);

const pose = (page) => page.evaluate(() => [...eye().position.toArray(), ...eye().quaternion.toArray(), eye().fov]);

/** Once the camera is still: its place, and the direction back from what it looks at. */
async function settled(page) {
  let last = [];
  await eventually(async () => {
    await page.evaluate(() => new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve), 100)));
    return [last, last = await pose(page)];
  }, ([before, now]) => assertClose(before, now, 1e-3));
  const [x, y, z, w] = last.slice(3), position = new Vector3(...last);
  const { theta, phi } = new Spherical().setFromVector3(new Vector3(0, 0, 1).applyQuaternion({ x, y, z, w }));
  return {
    position,
    round: theta * 180 / Math.PI,
    up: 90 - phi * 180 / Math.PI,
    away: position.distanceTo(new Vector3(0, 0.95, 0)),
  };
}

async function touch(page, ...steps) {
  const session = await page.context().newCDPSession(page);
  for (const [i, points] of [...steps, []].entries()) {
    const type = i === 0 ? "touchStart" : points.length > 0 ? "touchMove" : "touchEnd";
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
  }
}

pageTest("keys, mouse, wheel, touch and pinch move the camera, but not into the floor or a body", {}, async (test) => {
  await using _bridge = holdPose(test.service, STANDING);
  const page = await test.open();
  await shows(page, "#state", /Tracking/);
  await page.uncheck("#skeleton");
  await page.click("#camera-reset");
  await page.click("#toast-close");
  await page.waitForFunction((id) => scene.getObjectByName(id) && Math.abs(eye().position.x) < 0.1, PERSON);
  let now = await settled(page), before;
  const start = now;
  const after = async (action) => {
    before = now;
    await action();
    now = await settled(page);
  };
  const hold = (key) => () => page.keyboard.press(key, { delay: 400 });
  const drag = (x, y) => async () => {
    await page.mouse.move(200, 200);
    await page.mouse.down();
    await page.mouse.move(200 + x, 200 + y, { steps: 3 });
    await page.mouse.up();
  };

  await after(hold("ArrowRight"));
  assert.ok(now.round > before.round + 5 && now.position.x > before.position.x);
  await after(hold("ArrowUp"));
  assert.ok(now.up > before.up + 5);
  await after(hold("w"));
  assert.ok(now.away < 0.95 * before.away);
  await after(hold("s"));
  assert.ok(now.away > 1.05 * before.away);
  await after(drag(93, 0));
  assertClose([now.round - before.round], [-50], 1);
  await after(() => page.mouse.wheel(0, 300));
  assert.ok(now.away > 1.2 * before.away);
  await after(() => touch(page, [[250, 200]], [[200, 200]], [[157, 200]]));
  assertClose([now.round - before.round], [50], 1);
  await after(() => touch(page, [[200, 200], [280, 200]], [[180, 200], [300, 200]], [[160, 200], [320, 200]]));
  assertClose([now.away / before.away, now.round], [0.5, before.round], 0.05);

  await after(drag(0, -190));
  assert.ok(now.position.y > 0.05 && now.position.y < 0.1);
  await after(() => page.keyboard.press("f"));
  assertClose(now.position.toArray(), start.position.toArray(), 0.1);
  await page.mouse.move(200, 200);
  for (let i = 0; i < 6; i++) await page.mouse.wheel(0, -900);
  now = await settled(page);
  assert.ok(now.away > 0.25 && now.away < 0.5, `${now.away} m from the body's axis`);
});

pageTest("other viewers and the overlay follow the page that directs the camera", {}, async ({ service, open }) => {
  await using _bridge = holdPose(service, STANDING);
  const director = await open(), viewer = await open();
  const agrees = (page) =>
    eventually(() => Promise.all([pose(page), pose(director)]), ([a, b]) => assertClose(a, b, 2e-3));
  await director.check("#direct");
  await director.selectOption("#camera-bone", "head");
  await director.fill("#lens", "85");
  await director.focus("#view");
  await director.keyboard.press("ArrowLeft", { delay: 400 });
  assert.ok((await settled(director)).round < -5);
  await agrees(viewer);
  const overlay = await open("/overlay");
  await agrees(overlay);
  await overlay.waitForFunction((id) => placeOf(id, "Head"), PERSON);
  const head = await overlay.evaluate((id) => {
    eye().updateMatrixWorld();
    return eye().position.clone().fromArray(placeOf(id, "Head")).project(eye()).toArray();
  }, PERSON);
  assertClose(head.slice(0, 2), [0, 0], 0.01);

  // A viewer who moves the camera has left the director, until they ask to follow again.
  await viewer.keyboard.press("ArrowUp", { delay: 400 });
  assert.equal(await viewer.isChecked("#obey"), false);
  await viewer.check("#obey");
  await agrees(viewer);

  // The overlay is away when the camera is released, and finds out when it comes back.
  await overlay.evaluate(() => setHidden(true));
  await director.uncheck("#direct");
  await viewer.waitForSelector("#director", { state: "hidden" });
  await overlay.evaluate(() => setHidden(false));
  await eventually(() => settled(overlay), ({ round }) => assertClose([round], [0], 0.5));
});
