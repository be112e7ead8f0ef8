import { PosewireError } from "../../errors.ts";

const DEFAULT_PORT = 4222;

export interface BusAddress {
  /** `host:port` each. This is the only part that may be shown. */
  readonly servers: readonly string[];
  readonly tls: boolean;
  readonly credentials: { readonly user?: string; readonly pass?: string; readonly token?: string };
}

/** Never quotes the text: a password may be anywhere in a mistyped URL. */
function refusal(fault: string): PosewireError {
  const remedy = "give nats://HOST:PORT or tls://HOST:PORT, with any USER:PASSWORD@ or TOKEN@ percent-encoded";
  return new PosewireError("invalid-option", `--bus ${fault}: ${remedy}.`);
}

function credentialsOf({ username, password }: URL): BusAddress["credentials"] {
  try {
    const user = decodeURIComponent(username);
    return password ? { user, pass: decodeURIComponent(password) } : { token: user };
  } catch {
    throw refusal("has a stray % in its credentials");
  }
}

/** One URL, or those of a cluster's servers with commas between them. */
export function parseBusAddress(text: string): BusAddress {
  const urls = text.split(",").map((item) => {
    const url = URL.parse(item.trim());
    if (!url?.hostname || !["nats:", "tls:"].includes(url.protocol)) throw refusal("is not a NATS URL");
    if (url.pathname.length > 1 || url.search || url.hash) throw refusal("has something after its port");
    return url;
  });
  const withCredentials = urls.find((url) => url.username || url.password);
  return {
    servers: urls.map(({ hostname, port }) => `${hostname}:${port || DEFAULT_PORT}`),
    tls: urls.some((url) => url.protocol === "tls:"),
    credentials: withCredentials ? credentialsOf(withCredentials) : {},
  };
}
