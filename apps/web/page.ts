import { bundlePage } from "./bundle-page.ts";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" fill="#c2410c"/><path d="M8 10h16M8 16h16M8 22h9" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>`;

const HTML = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Callsheet</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/app.css">
<script type="module" src="/app.js"></script>
</head>
<body><noscript>Callsheet needs JavaScript. / JavaScript を有効にしてください。</noscript></body>
</html>
`;

/** Returns the web UI's files by URL path. They hold no secret, so they are served without the token. */
export async function buildPageFiles(): Promise<Record<string, { type: string; body: string }>> {
  const { script, style } = await bundlePage();
  return {
    "/": { type: "text/html; charset=utf-8", body: HTML },
    "/app.js": { type: "text/javascript; charset=utf-8", body: script },
    "/app.css": { type: "text/css; charset=utf-8", body: style },
    "/icon.svg": { type: "image/svg+xml", body: ICON },
  };
}
