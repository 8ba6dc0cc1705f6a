import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** A forward proxy on loopback that connects to nothing: `listener` answers every request, tunnelled or not. */
export async function startProxyServer(listener: RequestListener) {
  /** The method and target of each request to the proxy, and of each request inside a tunnel. */
  const requests: string[] = [];
  const credentials = new Set<string | undefined>();
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    credentials.add(request.headers["proxy-authorization"]);
    listener(request, response);
  });
  server.on("connect", (request, socket) => {
    requests.push(`CONNECT ${request.url}`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, credentials };
}
