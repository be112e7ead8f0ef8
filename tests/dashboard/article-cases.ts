import assert from "node:assert/strict";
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

pageTest("no page has inline code or styles, or is wider than a phone", {}, async ({ service, open }) => {
  for (const path of ["/", "/api", "/bench", "/overlay"]) {
    const html = await (await fetch(service.url + path)).text();
    assert.doesNotMatch(html, /<style|\sstyle=|\son\w+=|<script(?![^>]* src=)/);
    const page = await open(path);
    await page.setViewportSize({ width: 360, height: 640 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    await page.close();
  }
});
