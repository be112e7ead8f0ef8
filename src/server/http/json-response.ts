import { jsonPieces } from "../../text/json-text.ts";
import { joinPieces } from "../pieces.ts";
import { inSlices } from "../time.ts";

/** `Response.json`, for a value that may hold a stage's scene. */
export async function jsonResponse(value: unknown): Promise<Response> {
  return new Response(await inSlices(joinPieces(jsonPieces(value))), {
    headers: { "content-type": "application/json" },
  });
}
