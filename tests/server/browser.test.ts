// The guards as a real browser meets them. The "other site" is a second loopback port that the test opens.
import assert from "node:assert/strict";
import { drop, eventually, pageTest, shows } from "../dashboard/browser.ts";
import { sharedPath } from "../support/needs.ts";
import { startService } from "../support/service.ts";

const TOKENS = ["--token", "operator-secret", "--view-token", "viewer-secret"];

function hasTexturedSkin() {
  let found = false;
  globalThis.scene?.traverse((node) =>
    found ||= node.isSkinnedMesh && [node.material].flat().some((material) => material.map?.image?.width > 1)
  );
  return found;
}

pageTest("under the content security policy, a dropped VRM shows in the dashboard and the view-only overlay", {
  args: ["--demo", ...TOKENS],
  shared: true,
}, async ({ service, context, open, faults }) => {
  const sent = [];
  context.on("request", (request) => sent.push(request.headers().referer));
  const page = await open("/#token=operator-secret");
  await shows(page, "#state", /Simulated demo/);
  await drop(page, "avatar.vrm", await Deno.readFile(sharedPath("data/rigs/vrm0_cool_loops.vrm")));
  await eventually(() => page.evaluate(hasTexturedSkin));
  const overlay = await open("/overlay?stage=main&token=viewer-secret");
  assert.equal(overlay.url(), `${service.url}/overlay?stage=main#token=viewer-secret`);
  await eventually(() => overlay.evaluate(hasTexturedSkin));
  await open("/api");
  await open("/bench");
  assert.deepEqual(faults, []);
  assert.deepEqual(new Set(sent.filter(Boolean)), new Set([`${service.url}/`]));

  await page.evaluate(() => document.body.append(Object.assign(document.createElement("script"), { text: "ran = 1" })));
  assert.match(await eventually(() => faults.shift()), /script-src\S* blocked inline/);
  assert.equal(await page.evaluate(() => globalThis.ran), undefined);
});

pageTest(
  "another site's page can neither read nor write, until --cors names it",
  {},
  async ({ service, context, call }) => {
    await using site = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => new Response("A page."));
    const origin = `http://127.0.0.1:${site.addr.port}`;
    await using page = await context.browser().newPage();
    await page.goto(origin);
    const attempt = (url) =>
      page.evaluate(async (stage) => {
        await fetch(`${stage}/frames`, { method: "POST", mode: "no-cors", body: '{"bodies":[]}' }).catch(() => {});
        const headers = { authorization: "Bearer operator-secret" };
        const write = await fetch(stage, { method: "PATCH", headers, body: "{}" }).then(({ ok }) => ok, () => false);
        const feed = new EventSource(`${stage}/poses?token=viewer-secret`);
        const read = await new Promise((resolve) => {
          feed.addEventListener("cast", () => resolve(true));
          feed.onerror = () => resolve(false);
        });
        feed.close();
        return { read, write };
      }, `${url}/v1/stages/main`);

    assert.deepEqual(await attempt(service.url), { read: false, write: false });
    assert.equal((await call("GET", "/v1/stages/main")).status.frames, 0);
    await using allowing = await startService({ args: ["--cors", origin, ...TOKENS] });
    assert.deepEqual(await attempt(allowing.url), { read: true, write: true });
  },
);
