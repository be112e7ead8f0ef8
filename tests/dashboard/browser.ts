// Drives the real pages against the real service. The pages have no hooks for tests: their scene is found through the
// event that three.js sends to its developer tools.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { launchChromium } from "../../scripts/chromium.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { openService } from "../../src/server/service.ts";
import { needs } from "../support/needs.ts";
import { startService } from "../support/service.ts";

const PATIENCE_MS = 40_000;
/** The pause between frames. At the display's rate, a page that waits costs a sixth of a core, or all if it draws. */
const FRAME_GAP_MS = 60, DRAWN_FRAME_GAP_MS = 500;

/** This file's browsers, by the function that gave their flags. */
const browsers = new Map();

function browserWith(flags) {
  if (!browsers.has(flags)) browsers.set(flags, launchChromium(flags?.()));
  return browsers.get(flags);
}

Deno.test.afterAll(() => Promise.all(browsers.values().map(async (browser) => await (await browser).close())));

/** The service on a free port of this process, with no worker threads. */
async function serveHere() {
  await using stack = new AsyncDisposableStack();
  const data = stack.adopt(
    await Deno.makeTempDir({ prefix: "posewire-" }),
    (at) => Deno.remove(at, { recursive: true }),
  );
  const service = await openService({ data, log() {} });
  const server = stack.use(Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, service.fetch));
  // It stops first, since the server waits for its feeds to end.
  stack.use(service);
  const { port } = server.addr, running = stack.move();
  return { url: `http://127.0.0.1:${port}`, port, data, [Symbol.asyncDispose]: () => running.disposeAsync() };
}

export function instrument(draws) {
  addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI, sourceFile }) => {
    reportError(new Error(`The policy's ${effectiveDirective} blocked ${blockedURI} in ${sourceFile}`));
  });
  globalThis.__THREE_DEVTOOLS__ = new EventTarget();
  __THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => detail.isScene && (globalThis.scene ??= detail));
  globalThis.boneOf = (person, name) => {
    let found;
    scene.getObjectByName(person)?.traverse((node) => (node.userData.name ?? node.name) === name && (found ??= node));
    return found;
  };
  globalThis.placeOf = (person, name) => boneOf(person, name)?.matrixWorld.elements.slice(12, 15);
  globalThis.eye = () => scene.getObjectByProperty("isPerspectiveCamera", true);
  // A headless browser counts every tab as visible.
  globalThis.setHidden = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  // WebGL is done in software, and slowly. Without it the page still poses its scene and moves its camera.
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return draws || kind === "2d" ? getContext.call(this, kind, options) : null;
  };
}

/** A page that draws also waits for a real frame, so that it cannot run ahead of the GPU. */
function spaceFrames({ gapMs, draws }) {
  const next = draws ? requestAnimationFrame : (callback) => callback(performance.now());
  globalThis.requestAnimationFrame = (callback) => setTimeout(next, gapMs, callback);
}

/** Shows every tab's controls at once, for the tests that are not about finding them. */
function unfoldTabs() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('[role="tabpanel"] { display: block !important }');
  document.adoptedStyleSheets = [sheet];
}

/**
 * A test with a service and a browser profile of its own. It fails if a page throws, breaks its content security policy
 * or reaches for another site. A test that means to cause such a fault takes it out of `faults`. With `args`,
 * the service is a process of `posewire serve`, which can be stopped. `flags` is a function that gives Chromium's, and
 * tests with the same one share a browser. `profile` has options for the context, such as a time zone.
 */
export function pageTest(name, { args, shared = false, needing = [], flags, profile }, run) {
  const options = {
    ...needs("chromium", ...shared ? ["shared"] : [], ...needing),
    sanitizeOps: false,
    sanitizeResources: false,
  };
  Deno.test(name, options, async () => {
    const [browser] = await Promise.all([browserWith(flags), import("../../scripts/build-dashboard.ts")]);
    await using service = await (args ? startService({ args }) : serveHere());
    await using context = await browser.newContext({
      viewport: { width: 800, height: 420 },
      hasTouch: true,
      ...profile,
    });
    const faults = [];
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (fault) => faults.push(fault.error().stack));
    context.on("request", (request) => {
      if (!request.url().replace(/^blob:/, "").startsWith(service.url)) faults.push(`Requested ${request.url()}`);
    });
    /** `tabs` leaves the side bar's tabs folded. `size` is in CSS pixels. A `gapMs` of 0 is the display's rate. */
    const open = async (path = "/", { draws = false, tabs = false, size, gapMs } = {}) => {
      const page = await context.newPage();
      gapMs ??= draws ? DRAWN_FRAME_GAP_MS : FRAME_GAP_MS;
      if (size) await page.setViewportSize({ width: size[0], height: size[1] });
      await page.addInitScript(instrument, draws);
      if (gapMs > 0) await page.addInitScript(spaceFrames, { gapMs, draws });
      if (!tabs) await page.addInitScript(unfoldTabs);
      await page.goto(service.url + path);
      return page;
    };
    const call = async (method, path, body) => {
      const response = await fetch(service.url + path, {
        method,
        body: body instanceof Uint8Array ? body : JSON.stringify(body),
      });
      const text = await response.text();
      assert.ok(response.ok, text);
      return text && JSON.parse(text);
    };
    await run({ service, context, open, call, faults });
    assert.deepEqual(faults, []);
  });
}

/** Waits until `read()` passes `check`, which may throw, and gives that value. */
export async function eventually(read, check = assert.ok, patienceMs = PATIENCE_MS) {
  for (const deadline = performance.now() + patienceMs;;) {
    const value = await read();
    try {
      check(value);
      return value;
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

export const shows = (page, selector, pattern) =>
  eventually(() => page.locator(selector).first().innerText(), (text) => assert.match(text, pattern));

/** Resolves once the page has drawn, and so shows what it was last told. */
export const nextFrame = (page) => page.evaluate(() => new Promise(requestAnimationFrame));

/** Answers the question that a page asks before something is lost. */
export async function answer(page, question, choice) {
  await shows(page, "dialog.question[open]", question);
  await page.locator("dialog.question[open]").getByRole("button", { name: choice }).click();
}

export function assertClose(actual, expected, within) {
  assert.equal(actual?.length, expected.length);
  expected.forEach((value, i) =>
    assert.ok(Math.abs(actual[i] - value) <= within, `Number ${i} is ${actual[i]}, not ${value}`)
  );
}

/** The simulated frame `seconds` into an action, without its time. */
export function frameAt(action, seconds, people = 1) {
  const { time: _time, ...frame } = [...simulateFrames({ action, people, duration: seconds + 0.1, rate: 10 })].at(-1);
  return frame;
}

export const idsIn = (frame) => frame.bodies.filter(({ tracked }) => tracked).map(({ trackingId }) => trackingId);

/** A bridge whose people hold still. Assign `frame` to move them. */
export function holdPose(service, frame, stage = "main") {
  let running = true;
  const bridge = { frame, [Symbol.asyncDispose]: () => (running = false, loop) };
  const loop = (async () => {
    while (running) {
      const posted = fetch(`${service.url}/v1/stages/${stage}/frames`, {
        method: "POST",
        body: JSON.stringify(bridge.frame),
      });
      await posted.then((response) => response.body.cancel(), () => {});
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  })();
  return bridge;
}

export async function drop(page, name, contents) {
  await page.evaluate(([name, base64]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
    document.querySelector("canvas").dispatchEvent(
      new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }),
    );
  }, [name, Buffer.from(contents).toString("base64")]);
}
