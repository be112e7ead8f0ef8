import { jsonBytesOf } from "../pieces.ts";

/** `Response.json`, for a value that may hold a stage's scene. */
export async function jsonResponse(value: unknown): Promise<Response> {
  return new Response(await jsonBytesOf(value), { headers: { "content-type": "application/json" } });
}
