// Who may ask for what.
import { createHash, timingSafeEqual } from "node:crypto";
import { quote } from "../errors.ts";
import { HttpRefusal } from "./problem.ts";

const sha256 = (text: string): Uint8Array => createHash("sha256").update(text).digest();

export function requireToken(request: Request, token: string): void {
  const given = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (given !== undefined && timingSafeEqual(sha256(given), sha256(token))) return;
  const fault = given === undefined ? "This service needs a token" : "The token is wrong";
  const detail = `${fault}: send "Authorization: Bearer TOKEN" with the value that --token was given.`;
  throw new HttpRefusal(401, "unauthorized", detail, { "www-authenticate": "Bearer" });
}

/** Addresses and names that no stranger's DNS server answers for. */
const LOCAL_HOSTNAME = /^(\[.*\]|[\d.]+|[^.]+|.+\.(localhost|local|internal|home\.arpa))$/;

/**
 * Refuses a write made by another site's page. Browsers name the page in `Origin`; other clients send none. A site
 * can also point its own name at this machine, so that `Origin` and `Host` agree: only a token makes such a name safe.
 */
export function requireOwnOrigin(request: Request, hasToken: boolean): void {
  const origin = request.headers.get("origin");
  if (origin === null || request.method === "GET" || request.method === "HEAD") return;
  const own = new URL(request.url);
  const refuse = (remedy: string): never => {
    throw new HttpRefusal(403, "foreign-origin", `A page at ${quote(origin)} may not write here: ${remedy}.`);
  };
  if (URL.parse(origin)?.host !== own.host) refuse("use the service's own dashboard, or a client that is not a page");
  if (!hasToken && !LOCAL_HOSTNAME.test(own.hostname)) refuse("open the service by its address, or give it a --token");
}
