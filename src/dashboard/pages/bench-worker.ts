// Runs the benchmark off the page's thread, which it would otherwise freeze.
import { type BenchResult, runBench } from "../../bench/run.ts";
import { messageOf } from "../dom.ts";

export type BenchMessage = { readonly result: BenchResult } | { readonly error: string } | { readonly done: true };

const post = (message: BenchMessage): void => postMessage(message);

runBench({ onCase: (result) => post({ result }) })
  .then(() => post({ done: true }), (error) => post({ error: messageOf(error) }));
