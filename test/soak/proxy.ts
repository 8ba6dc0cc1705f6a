import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** A TCP proxy that forwards each loopback connection to the port that `target` returns at that moment. */
export async function startProxy(target: () => number | undefined) {
  const open = new Set<Socket>();
  let downUntil = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const port = Date.now() < downUntil ? undefined : target();
    if (!port) return void client.resetAndDestroy();
    const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
    open.add(client);
    client.on("error", () => {}).on("close", () => (open.delete(client), upstream.end()));
    upstream.on("error", () => client.destroy());
    client.pipe(upstream).pipe(client);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  /** Resets every connection, and each new one for `milliseconds`. */
  function resetConnections(milliseconds = 0) {
    downUntil = Math.max(downUntil, Date.now() + milliseconds);
    for (const socket of open) if (!socket.destroyed && !socket.writableEnded) socket.resetAndDestroy();
  }
  return {
    port: (server.address() as AddressInfo).port,
    resetConnections,
    close: () => (resetConnections(), void server.close()),
  };
}
