import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { listMediaFiles, type MediaFile } from "../../graphs/service/media.ts";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { serverMessages } from "../../src/messages/server.ts";
import type { RequestContext } from "./route.ts";

const MEDIA_TYPES: Record<MediaFile["type"], string> = {
  script: "application/json",
  citations: "application/json",
  pdf: "application/pdf",
  html: "text/html; charset=utf-8",
  pptx: "application/vnd.openxmlformats-officedocument.presentationml.presentation",
  mp3: "audio/mpeg",
  mp4: "video/mp4",
  srt: "application/x-subrip",
  vtt: "text/vtt; charset=utf-8",
};

/** A player runs its script in an opaque origin, so it cannot read the page's storage or call the API. */
const PLAYER_CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline'",
  "style-src 'unsafe-inline'",
  "img-src data:",
  "font-src data:",
  "media-src blob:",
  "sandbox allow-scripts allow-popups allow-popups-to-escape-sandbox",
  "frame-ancestors 'none'",
].join("; ");

/** Sends the task's file of `requestedType`, in full or as the requested byte range. */
export async function sendMediaFile(request: RequestContext, requestedType: string): Promise<Response> {
  const { req } = request.context;
  const file = (await listMediaFiles(request, request.id)).find(({ type }) => type === requestedType);
  if (!file) throw new CallsheetError("unknown", serverMessages.unknown(requestedType));
  const { type, name, path } = file;
  const convertedBody = type === "vtt" ? Buffer.from(convertSrtToVtt(await readFile(path, "utf8"))) : null;
  const size = convertedBody?.length ?? (await stat(path)).size;
  const isAttachment = type === "pdf" || type === "pptx" || req.query("download") !== undefined;
  const headers = new Headers({
    "content-type": MEDIA_TYPES[type],
    "accept-ranges": "bytes",
    "content-disposition": `${isAttachment ? "attachment" : "inline"}; filename*=UTF-8''${encodeURIComponent(name)}`,
    ...(type === "html" && { "content-security-policy": PLAYER_CONTENT_SECURITY_POLICY }),
  });

  const [range, first = "", last = ""] = /^bytes=(?=-?\d)(\d*)-(\d*)$/.exec(req.header("range") ?? "") ?? [];
  const start = range && !first ? Math.max(0, size - Number(last)) : Number(first);
  const end = first && last ? Math.min(Number(last), size - 1) : size - 1;
  if (range) headers.set("content-range", `bytes ${start > end ? "*" : `${start}-${end}`}/${size}`);
  if (start > end) return new Response(null, { status: range ? 416 : 200, headers });
  headers.set("content-length", String(end - start + 1));
  const status = range ? 206 : 200;
  if (req.raw.method === "HEAD") return new Response(null, { status, headers });
  const { outgoing } = request.context.env;
  outgoing.writeHead(status, Object.fromEntries(headers));
  // A media player closes the connection whenever it seeks.
  pipeline(
    convertedBody ? [convertedBody.subarray(start, end + 1)] : createReadStream(path, { start, end }),
    outgoing,
  ).catch(() => {});
  return RESPONSE_ALREADY_SENT;
}

function convertSrtToVtt(subRip: string): string {
  const escaped = subRip.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `WEBVTT\n\n${escaped.replace(/^(\d+:\d\d:\d\d),(\d+ --> \d+:\d\d:\d\d),/gm, "$1.$2.")}`;
}
