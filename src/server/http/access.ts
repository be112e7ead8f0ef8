// Who may ask for what: the two tokens.
import { createHash, timingSafeEqual } from "node:crypto";
import { HttpRefusal } from "./problem.ts";

/** An operator has the token, or the service has none. A viewer has the view token. */
export type Role = "operator" | "viewer" | "stranger";

export interface TokenOptions {
  readonly token?: string;
  /** Counts only beside `token`. */
  readonly viewToken?: string;
}

/** Where the view token may go in a URL's query, for clients that cannot set a header. */
export const TOKEN_PARAMETER = "token";

/** Digests are compared, so that the time taken tells nothing of a token's letters or its length. */
const sha256 = (text: string): Uint8Array => createHash("sha256").update(text).digest();
const matches = (given: string | undefined, digest: Uint8Array | undefined): boolean =>
  given !== undefined && digest !== undefined && timingSafeEqual(sha256(given), digest);

const inHeader = (request: Request): string | undefined =>
  /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
/** A token has no spaces, so each was a plus that nobody escaped. */
export const tokenInQuery = (query: URLSearchParams): string | undefined =>
  query.get(TOKEN_PARAMETER)?.replaceAll(" ", "+");

export class Tokens {
  readonly #token: Uint8Array | undefined;
  readonly #viewToken: Uint8Array | undefined;

  constructor({ token, viewToken }: TokenOptions) {
    this.#token = token === undefined ? undefined : sha256(token);
    this.#viewToken = viewToken === undefined ? undefined : sha256(viewToken);
  }

  get required(): boolean {
    return this.#token !== undefined;
  }

  /** The full token does not count in a URL, which browsers and proxies keep. */
  roleOf(request: Request, query: URLSearchParams): Role {
    if (!this.required) return "operator";
    const bearer = inHeader(request);
    if (matches(bearer, this.#token)) return "operator";
    return matches(bearer ?? tokenInQuery(query), this.#viewToken) ? "viewer" : "stranger";
  }

  /** The caller's role, unless it is less than `minRole`. */
  require(minRole: Role, request: Request, query: URLSearchParams): Role {
    const role = this.roleOf(request, query);
    if (role === "operator" || role === minRole || minRole === "stranger") return role;
    const remedy = 'send "Authorization: Bearer TOKEN" with the service\'s token';
    if (role === "viewer") throw new HttpRefusal(403, "view-only", `The view token can only watch: ${remedy}.`);
    const fault = inHeader(request) !== undefined
      ? "The token is wrong"
      : tokenInQuery(query) !== undefined
      ? "A URL may carry only the view token, and this is not it"
      : "This service needs a token";
    throw new HttpRefusal(401, "unauthorized", `${fault}: ${remedy}.`, { "www-authenticate": "Bearer" });
  }
}
