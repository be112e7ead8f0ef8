// V8's heap for `posewire serve`. By default, the arrays of a few dozen requests set off a full collection, which slows
// them by a fifth and holds live frames up. The benchmarks and the soak test start the service with this too.
export const SERVICE_HEAP = "--v8-flags=--initial-old-space-size=64,--max-semi-space-size=8";
