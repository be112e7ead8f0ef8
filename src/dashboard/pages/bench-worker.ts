// Runs the benchmark off the page's thread, which it would otherwise freeze.
import { type BenchResult, runBench } from "../../bench/run.ts";
import { messageOf } from "../dom.ts";

export type BenchNews = { readonly result: BenchResult } | { readonly error: string } | { readonly done: true };

const tell = (news: BenchNews): void => postMessage(news);

runBench({ onCase: (result) => tell({ result }) })
  .then(() => tell({ done: true }), (error) => tell({ error: messageOf(error) }));
