// A server that only moves the bytes: it reads each body, and answers or tells its viewers with `bytes` of nothing.
// What it takes is the share of a figure that belongs to HTTP, the client and the machine.
import { POSE_END } from "./client.ts";

const viewers = new Set<ReadableStreamDefaultController<Uint8Array>>(),
  fillers = new Map<number, Uint8Array<ArrayBuffer>>();

function filler(bytes: number): Uint8Array<ArrayBuffer> {
  if (!fillers.has(bytes)) fillers.set(bytes, new TextEncoder().encode(`${POSE_END}\n\n`.padStart(bytes)));
  return fillers.get(bytes)!;
}

const onListen = ({ port }: Deno.NetAddr): void => console.error(`listening on http://127.0.0.1:${port} now`);
Deno.serve({ hostname: "127.0.0.1", port: 0, onListen }, async (request) => {
  if (request.method === "GET") {
    let viewer: ReadableStreamDefaultController<Uint8Array>;
    const start = (opened: typeof viewer): void => {
      viewers.add(viewer = opened);
      viewer.enqueue(new TextEncoder().encode("event: cast\n\n"));
    };
    return new Response(new ReadableStream({ start, cancel: () => void viewers.delete(viewer) }));
  }
  const url = new URL(request.url), bytes = filler(Number(url.searchParams.get("bytes")));
  if (url.pathname === "/v1/retarget") {
    for await (const _ of request.body!);
    return new Response(bytes);
  }
  await request.bytes();
  for (const viewer of viewers) viewer.enqueue(bytes);
  return Response.json({});
});
