import assert from "node:assert/strict";
import { openFeed } from "../support/service.ts";
import { assertClose, eventually, frameAt, holdPose, idsIn, pageTest, shows } from "./browser.ts";

const STANDING = frameAt("stand", 0), [PERSON] = idsIn(STANDING);
const toneOf = (page, id) => page.getAttribute(id, "class");

pageTest("a first visit shows three steps, and the tab that is chosen outlives a reload", {}, async ({ open }) => {
  const page = await open("/", { tabs: true }), titles = () => page.locator("aside h2:visible").allInnerTexts();
  await eventually(titles, (found) => assert.deepEqual(found, ["1 Choose a source", "2 Drop a model", "3 Record"]));
  await page.click("#choose-sensor");
  await shows(page, "#sensor-help", /posewire-bridge --url http:\/\/127/);
  await page.keyboard.press("Escape");
  await page.click("#tab-start");
  await page.keyboard.press("ArrowLeft");
  await page.reload();
  await page.waitForSelector("#lens");
  assert.equal(await page.isVisible("#record"), false);
});

pageTest("the bridge's state shows beside the demo, which is never green", { args: ["--demo"] }, async (test) => {
  const page = await test.open();
  await shows(page, "#state", /Simulated demo/);
  await shows(page, "#bridge", /No bridge/);
  await page.evaluate(() => {
    const advice = document.getElementById("advice");
    new MutationObserver(() => globalThis.told += advice.textContent).observe(advice, { childList: true });
  });
  {
    await using _bridge = holdPose(test.service, STANDING);
    await shows(page, "#state", /Tracking/);
    assert.deepEqual([await toneOf(page, "#state"), await toneOf(page, "#bridge")], ["pill good", "pill good"]);
  }
  await shows(page, "#state", /Simulated demo/);
  await shows(page, "#bridge", /No bridge/);
  assert.equal(await toneOf(page, "#state"), "pill waiting");
  assert.doesNotMatch(await page.evaluate(() => told), /power/);

  await using _heartbeats = holdPose(test.service, []);
  await shows(page, "#bridge", /Sensor silent/);
  await shows(page, "#advice", /Check the sensor's power/);
});

pageTest("warnings are in the picture, and a person who has gone can be replaced there", {}, async (test) => {
  const bones = "Hips,Spine,Head,LeftArm,RightArm,LeftUpLeg,RightUpLeg".split(",");
  const places = [[0, 1, 0], [0, 0.1, 0], [0, 0.5, 0], [0.2, 0.4, 0], [-0.2, 0.4, 0], [0.1, -0.05, 0], [
    -0.1,
    -0.05,
    0,
  ]];
  const skeleton = bones.map((name, i) => ({ name, parent: [-1, 0, 1, 1, 1, 0, 0][i], translation: places[i] }));
  const ends = [[0.6, 0, 0], [-0.6, 0, 0], [0, -0.9, 0], [0, -0.9, 0]];
  skeleton.push(...ends.map((translation, i) => ({ name: `${bones[3 + i]}_End`, parent: 3 + i, translation })));
  await test.call("PUT", "/v1/rigs/stiff", { version: 1, skeleton });
  await test.call("PATCH", "/v1/stages/main", { rig: "stiff", follow: "gone" });
  await using _bridge = holdPose(test.service, STANDING);
  const page = await test.open("/", { tabs: true });
  await shows(page, "#advice", new RegExp(`"gone", has gone.*In view: "${PERSON}"`, "s"));
  await page.click("#tab-motion");
  await page.selectOption("#follow", PERSON);
  await shows(page, "#state", /Tracking/);
  await page.locator("#viewers").scrollIntoViewIfNeeded();
  const { y, height } = await page.locator("#notes li").first().boundingBox();
  assert.ok(y > 0 && y + height < page.viewportSize().height);
});

pageTest("that the service did not answer is taken back once it has", {}, async ({ open, context }) => {
  const page = await open();
  await shows(page, "#state", /No bridge/);
  await context.route("**/v1/**", (route) => route.abort());
  await page.click("#skeleton");
  await page.click("#mirror");
  await shows(page, "#toast", /did not answer/);
  await context.unroute("**/v1/**");
  await page.waitForSelector("#toast", { state: "hidden" });
});

pageTest("a director centres the character, keeps the orbit, and knows when the shot is lost", {}, async (test) => {
  await using _bridge = holdPose(test.service, STANDING);
  const first = await test.open(), overlay = await test.open("/overlay");
  const across = (page) =>
    page.evaluate((id) => {
      eye().updateMatrixWorld();
      return placeOf(id, "Hips") && [eye().position.clone().fromArray(placeOf(id, "Hips")).project(eye()).x];
    }, PERSON);
  await eventually(() => across(first), ([x]) => assert.ok(x < -0.15));
  await first.fill("#lens", "50");
  await first.check("#direct");
  const stageCamera = async () => {
    await using feed = await openFeed(`${test.service.url}/v1/stages/main/poses`);
    return (await feed.next("camera", () => true, 40)).data;
  };
  await eventually(stageCamera, ({ focalLength }) => assert.equal(focalLength, 50));
  for (const page of [first, overlay]) await eventually(() => across(page), (x) => assertClose(x, [0], 0.02));
  await overlay.close();

  await first.selectOption("#camera-bone", "head");
  await first.focus("#view");
  await first.keyboard.press("ArrowLeft", { delay: 500 });
  await first.selectOption("#camera-bone", "");
  const kept = await eventually(
    stageCamera,
    ({ follow, yaw }) => assert.ok(follow === null && Math.abs(yaw - 180) > 5),
  );
  assert.equal(kept.focalLength, 50);

  const second = await test.open();
  await second.waitForSelector("#director");
  await second.check("#direct");
  await second.fill("#lens", "20");
  await eventually(() => first.isChecked("#direct"), (isOn) => assert.equal(isOn, false));
  await shows(first, "#lens-value", /20 mm/);
  assert.equal(await second.isChecked("#direct"), true);
});
