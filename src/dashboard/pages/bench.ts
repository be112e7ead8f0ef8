// The benchmark page: a bar for each contender in each case, drawn as the results come in.
import type { Contender } from "../../bench/case.ts";
import type { BenchResult } from "../../bench/run.ts";
import { byId, download, element, setText } from "../dom.ts";
import { setUpHeader } from "../header.ts";
import type { BenchMessage } from "./bench-worker.ts";

const TITLES: Readonly<Record<Contender, string>> = {
  wasm: "WASM SIMD",
  js: "JavaScript",
  glMatrix: "gl-matrix",
  three: "three.js",
};

const timeText = (ns: number): string =>
  ns < 1000 ? `${ns.toFixed(ns < 100 ? 1 : 0)} ns` : `${(ns / 1000).toFixed(2)} µs`;

function verdict({ wasm, js }: BenchResult["nsPerItem"]): string {
  if (!wasm || !js) return "This browser has no WASM SIMD";
  return wasm <= js
    ? `WASM is ${(js / wasm).toFixed(1)}× as fast as JavaScript`
    : `JavaScript is ${(wasm / js).toFixed(1)}× as fast as WASM`;
}

function chart({ name, about, items, nsPerItem }: BenchResult): HTMLElement {
  const slowest = Math.max(...Object.values(nsPerItem));
  const bars = Object.entries(TITLES).flatMap(([contender, title]) => {
    const ns = nsPerItem[contender as Contender], bar = element("i");
    if (ns === undefined) return [];
    bar.style.width = `${100 * ns / slowest}%`;
    return element("div", { className: `bar ${contender}` }, title, bar, element("b", {}, timeText(ns)));
  });
  const title = `${name.split("/")[0]}, ${items.toLocaleString("en")} at a time`;
  return element(
    "section",
    { className: "case" },
    element("h2", {}, title, element("span", {}, verdict(nsPerItem))),
    element("p", {}, about),
    ...bars,
  );
}

setUpHeader();
const run = byId<HTMLButtonElement>("run"), save = byId("save"), progress = byId("progress");

run.onclick = (): void => {
  const worker = new Worker("/bench-worker.js", { type: "module" }), cases: BenchResult[] = [];
  const finish = (text: string): void => {
    worker.terminate();
    setText(progress, text);
    run.disabled = false;
    save.hidden = cases.length === 0;
  };
  run.disabled = save.hidden = true;
  byId("cases").replaceChildren();
  setText(progress, "Running…");
  save.onclick = (): void => download(new Blob([JSON.stringify({ cases })]), "posewire-bench.json");
  worker.onerror = (): void => finish("The benchmark did not load: check that the service is running, then reload.");
  worker.onmessage = ({ data }: MessageEvent<BenchMessage>): void => {
    if ("error" in data) return finish(`The benchmark stopped: ${data.error}`);
    if ("done" in data) return finish(`Finished ${cases.length} cases.`);
    cases.push(data.result);
    byId("cases").append(chart(data.result));
  };
};
