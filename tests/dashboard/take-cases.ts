import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { answer, eventually, frameAt, holdPose, pageTest, shows } from "./browser.ts";

const MAIN = "/v1/stages/main", FRAMES = [...simulateFrames({ action: "squat", duration: 3 })];

const takesOf = async (call) => (await call("GET", "/v1/recordings")).recordings;
const press = (page, action) => page.locator("#recordings").getByRole("button", { name: action }).first().click();

pageTest("a double click on Record makes one take, and stopping leads to it", {}, async ({ service, open, call }) => {
  await using _bridge = holdPose(service, frameAt("wave", 2));
  const page = await open("/", { tabs: true });
  await shows(page, "#state", /Tracking/);
  await page.click("#toast-close");
  await page.dblclick("#record");
  await shows(page, "#new-take", /recording… · 0:0[1-9]/);
  await page.dblclick("#record", { delay: 100 });
  await shows(page, "#new-take", /^Take \d{4}-[^]*Play/);
  assert.ok(await page.isHidden("#toast"));
  assert.deepEqual((await takesOf(call)).map(({ active }) => active), [false]);
  const play = page.locator("#new-take").getByRole("button", { name: /^Play/ });
  await eventually(() => play.boundingBox(), ({ y, height }) => assert.ok(y > 0 && y + height <= 420));
  await play.click();
  await page.getByLabel("Make a loop").waitFor();

  await page.click("#tab-start");
  await page.click("#record");
  await page.waitForSelector("#player", { state: "hidden" });
  await page.click("#all-takes");
  assert.equal(await page.locator("#recordings li:visible").count(), 2);
});

pageTest("a recording without frames says that there is no take", {}, async ({ open }) => {
  const page = await open();
  await shows(page, "#state", /No bridge/);
  await page.click("#record");
  await page.click("text=Stop recording");
  await shows(page, "#toast-text", /No frames came/);
  await page.waitForSelector("#no-recordings");
});

const IN_TOKYO = { profile: { timezoneId: "Asia/Tokyo", locale: "en-GB" } };

pageTest("a take shows its length and local time, and a title that its files are named after", IN_TOKYO, async (t) => {
  const folder = join(t.service.data, "recordings"), name = "main-20250301-203005";
  await Deno.mkdir(folder, { recursive: true });
  await Deno.writeTextFile(join(folder, `${name}.jsonl`), FRAMES.map((each) => JSON.stringify(each)).join("\n"));
  const page = await t.open(), other = await t.open();
  await shows(page, "#recordings", /Take 2025-03-02 05\.30\.05[^]*0:03\.0 · 2 Mar 2025, 05:30/);
  const rename = async (title, key) => {
    await press(page, "Rename");
    await page.keyboard.insertText(title);
    // The list is fetched again meanwhile.
    await page.waitForResponse("**/v1/recordings");
    await page.keyboard.press(key);
  };
  await rename("Never mind", "Escape");
  await rename('<b>Bow</b>: "deep"', "Enter");
  await shows(other, "#recordings b", /^<b>Bow<\/b>: "deep"$/);
  assert.equal((await takesOf(t.call))[0].title, '<b>Bow</b>: "deep"');
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  assert.equal(saved.suggestedFilename(), "_b_Bow_b_ _deep_.jsonl");
  await rename(" ", "Tab");
  await shows(page, "#recordings b", /^Take 2025-03-02/);
});

pageTest("Replay takes the player's place, and a take is deleted only once that is confirmed", {}, async (t) => {
  await t.call("POST", "/v1/recordings?title=Squat", FRAMES);
  const page = await t.open(), other = await t.open();
  await press(page, /^Play/);
  await shows(page, "#player-name", /Squat/);
  await press(page, "Replay");
  await page.waitForSelector("#player", { state: "hidden" });
  await shows(page, "#state", /Replaying/);

  await press(page, /^Play/);
  await page.waitForSelector("#player");
  await press(page, "Delete");
  await shows(page, "dialog.question", /Delete “Squat”\?[^]*replay will stop/);
  await page.keyboard.press("Enter");
  await press(page, "Delete");
  assert.equal((await takesOf(t.call)).length, 1);
  await answer(page, /Squat/, "Delete");
  await page.waitForSelector("#player", { state: "hidden" });
  await other.waitForSelector("#no-recordings");
  assert.deepEqual(await takesOf(t.call), []);
  assert.equal((await t.call("GET", MAIN)).status.replay, null);
});

pageTest("the same recording can be opened again", {}, async ({ open }) => {
  const page = await open(), buffer = Buffer.from(JSON.stringify(FRAMES));
  await shows(page, "#state", /No bridge/);
  for (let i = 0; i < 2; i++) {
    await page.setInputFiles("#recording-file", { name: "squat.json", mimeType: "text/plain", buffer });
    await shows(page, "#player-name", /squat/);
    await page.click("#player-close");
    assert.equal(await page.inputValue("#recording-file"), "", "or a browser would tell of no change");
  }
});
