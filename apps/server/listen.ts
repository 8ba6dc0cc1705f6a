import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { isIPv6 } from "node:net";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { serverMessages } from "../../src/messages/server.ts";

export const LOOPBACK_HOST = "127.0.0.1";

interface HttpListener {
  server: Server;
  url: string;
  /** Sets the request handlers. Until then, the process reports that it is alive but not ready. */
  answerWith: (handlers: { isReady: () => Promise<boolean>; other?: RequestListener }) => void;
}

/** Binds `port` and serves health checks, which need no token, accept any Host header and reveal nothing else. */
export async function startListener(port: number, host: string): Promise<HttpListener> {
  let handlers: Parameters<HttpListener["answerWith"]>[0] | undefined;
  const server = createServer((request, response) => {
    const sendText = (status: number, text: string): void =>
      void response.writeHead(status, { "content-type": "text/plain", "cache-control": "no-store" }).end(`${text}\n`);
    const path = request.url?.split("?")[0];
    if (path === "/healthz") sendText(200, "alive");
    else if (!handlers) sendText(503, "not ready");
    else if (path === "/readyz")
      void handlers.isReady().then((isReady) => (isReady ? sendText(200, "ready") : sendText(503, "not ready")));
    else if (handlers.other) handlers.other(request, response);
    else sendText(404, "not found");
  }).listen(port, host);
  await once(server, "listening").catch((cause: NodeJS.ErrnoException) => {
    throw new CallsheetError("settings", serverMessages.cannotListen(host, port, cause.code ?? cause.message), {
      cause,
    });
  });
  const url = `http://${isIPv6(host) ? `[${host}]` : host}:${Reflect.get(Object(server.address()), "port")}`;
  return { server, url, answerWith: (newHandlers) => void (handlers = newHandlers) };
}
