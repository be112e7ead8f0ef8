// The NATS client removes a socket's listeners as it closes. A reset that is already on its way, as after a wrong
// password, then has none, and ends the process. The client has no setting for this, so its transport is extended.
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import type { ConnectionOptions, NatsConnection } from "@nats-io/transport-node";
import { NatsConnectionImpl, setTransportFactory } from "@nats-io/transport-node/lib/nats-base-client.js";
import { nodeResolveHost, NodeTransport } from "@nats-io/transport-node/lib/node_transport.js";

/** While the client still uses the socket, its own listener hears the error too. */
function keepErrorListener<T extends Socket>(socket: T): T {
  const removeAll = socket.removeAllListeners.bind(socket), listen = (): T => socket.on("error", () => {});
  socket.removeAllListeners = (...event: [string?]): T => (removeAll(...event), listen());
  return listen();
}

class Transport extends NodeTransport {
  override async dial(address: { hostname: string; port: number }): Promise<Socket> {
    return keepErrorListener(await super.dial(address));
  }

  override async startTLS(): Promise<TLSSocket> {
    return keepErrorListener(await super.startTLS());
  }
}

export function connect(options: ConnectionOptions): Promise<NatsConnection> {
  setTransportFactory({ factory: () => new Transport(), dnsResolveFn: nodeResolveHost });
  return NatsConnectionImpl.connect(options);
}
