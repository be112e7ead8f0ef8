import assert from "node:assert/strict";
import { commandSchema } from "../../src/stage/scene/schema.ts";
import { pageTest, shows } from "./browser.ts";

pageTest("the API page shows every operation of /openapi.json, with its options", {}, async ({ open, call }) => {
  const { paths } = await call("GET", "/openapi.json"), page = await open("/api");
  await page.click("#retarget > summary");
  await shows(page, ".route[open]", /mirror[^]*reflection[^]*default false/);
  const shown = await page.$$eval(
    ".route > summary",
    (all) => all.map(({ children: [a, b] }) => `${a.textContent} ${b.textContent}`),
  );
  const described = Object.entries(paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => `${method} ${path}`)
  );
  assert.deepEqual(shown.sort(), described.sort());
});

pageTest("the API page shows every command, and a frame that can be posted as it is", {}, async ({ open, call }) => {
  const page = await open("/api");
  await page.waitForSelector("#retarget");
  const commands = await page.locator('.route:has(code:text("/commands")) summary:text-matches("^do: ")')
    .allTextContents();
  assert.deepEqual(
    [...new Set(commands.map((text) => /"(\w+)"/.exec(text)[1]))],
    commandSchema.options.map(({ shape }) => shape.do.value),
  );
  assert.ok(commands.some((text) => /"stop".*Fades the track out/.test(text)));
  const { frames, warnings } = await call("POST", "/v1/retarget", JSON.parse(await page.textContent("#retarget pre")));
  assert.deepEqual([frames[0].poses.length, warnings], [1, []]);
  assert.ok(Math.abs(frames[0].poses[0].hips[1] - 1) < 0.1);
});

pageTest("no page has inline code or styles, or is wider than a phone", {}, async ({ service, open }) => {
  for (const path of ["/", "/api", "/bench", "/overlay", "/webcam"]) {
    const html = await (await fetch(service.url + path)).text();
    assert.match(html, /^<!DOCTYPE html>/);
    assert.doesNotMatch(html, /<style|\sstyle=|\son\w+=|<script(?![^>]* src=)/);
    const page = await open(path, { size: [360, 640] });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    await page.close();
  }
});

pageTest("the benchmark page times WASM and JavaScript in a worker and draws bars to scale", {}, async ({ open }) => {
  const page = await open("/bench");
  await page.click("#run");
  // The first case shows that it works. The rest would only keep the machine busy.
  await shows(page, ".case h2", /^convert, 1,024 at a time[^]*× as fast as/);
  await shows(page, ".case p", /quaternions are converted/);
  const [wasm, js] = await page.locator(".case").first().evaluate((chart) =>
    ["wasm", "js"].map((name) => {
      const [figure, unit] = chart.querySelector(`.${name} b`).textContent.split(" ");
      return {
        ns: figure * (unit === "ns" ? 1 : 1000),
        width: chart.querySelector(`.${name} i`).getBoundingClientRect().width,
      };
    })
  );
  assert.ok(Math.abs(wasm.width - js.width * wasm.ns / js.ns) < 3);
});

pageTest("every link in a page's header keeps its stage, and the page's own is marked", {}, async ({ open }) => {
  for (const path of ["/", "/webcam", "/bench", "/api"]) {
    const page = await open(`${path}?stage=desk`);
    assert.equal(await page.getAttribute("nav [aria-current]", "href"), `${path}?stage=desk`);
    const searches = await page.$$eval("header a", (links) => links.map(({ search }) => search));
    assert.deepEqual([...new Set(searches)], ["?stage=desk"]);
    await page.close();
  }
});
