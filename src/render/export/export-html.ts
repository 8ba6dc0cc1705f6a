import { createHash } from "node:crypto";
import { playerMessages } from "../../messages/player.ts";
import { escapeHtml } from "../../scenes/html-text.ts";
import { resolveMessageLanguage } from "../../text/localized.ts";
import type { TimedPlan } from "../schedule.ts";
import { buildPlayerData } from "./build-player-data.ts";
import { bundlePlayer } from "./bundle-player.ts";
import { serializePlayerData } from "./player/player-data.ts";

const ICON = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32'><rect width='32' height='32' rx='7' fill='#c2410c'/><path d='M12 9v14l11-7z' fill='#fff'/></svg>`;

/** Builds the self-contained player of `plan`. `audio` is the sound track to which `plan` is timed. */
export async function exportHtml(plan: TimedPlan, audio?: { mimeType: string; bytes: Buffer }): Promise<Buffer> {
  const [data, { script, style }] = await Promise.all([buildPlayerData(plan), bundlePlayer()]);
  data.audio = audio && { mimeType: audio.mimeType, base64: audio.bytes.toString("base64") };
  // The frames of foreign slides inherit the policy.
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'`,
    "style-src 'unsafe-inline'",
    "img-src data:",
    "font-src data:",
    "media-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const language = resolveMessageLanguage(plan.lang);
  return Buffer.from(`<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="${policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Callsheet">
<title>${escapeHtml(plan.title)}</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
</head>
<body>
<noscript>${playerMessages.needsScript[language]}</noscript>
<script type="text/plain" id="player-data">${serializePlayerData(data)}</script>
<script>${script}</script>
</body>
</html>
`);
}
