import { redactUrl } from "../../access/redact-url.ts";
import type { ExtractedDocument } from "../../sources/format.ts";
import type { Source } from "../../sources/source.ts";
import { LINK } from "../../text/markup.ts";
import type { FetchedSource } from "../searcher.ts";

const MAX_LINK_COUNT = 3000;
const SEARCHED_CHARACTERS = 500_000;
const LABEL_CHARACTERS = 200;
const NOT_TEXT = /\.(?:png|jpe?g|gif|webp|svg|ico|mp[34]|webm|zip|gz|exe|dmg|css|js)$/i;

export const BARE_URL = /https?:\/\/(?:[^\s<>()[\]"`|、。（）「」]|\([^\s()]{0,200}\)){0,2000}(?<![.,;:!?'*])/g;

const TRACKING_PARAMETER =
  /^(?:utm_\w+|(?:fb|g|d|ms|tw|tt|y)cl(?:k)?id|[gw]braid|mc_[ce]id|igshid|srsltid|mkt_tok|ref_src|_ga|_gl|_hsenc|_hsmi)(?:=|$)/i;
const MAX_URL_CHARACTERS = 4000;

/** The canonical URL, without fragment, tracking parameters or credentials. Null unless `address` is an http(s) URL. */
export function normalizeUrl(address: string, base?: string): URL | null {
  const url = address.length <= MAX_URL_CHARACTERS && URL.canParse(address, base) ? new URL(address, base) : null;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return null;
  url.hash = url.username = url.password = "";
  url.hostname = url.hostname.replace(/\.$/, "");
  // Avoids `searchParams`, which would re-encode the other parameters.
  url.search = url.search
    .slice(1)
    .split("&")
    .filter((pair) => pair !== "" && !TRACKING_PARAMETER.test(pair))
    .join("&");
  return url;
}

/** The other pages that a source's own text links to, each once. Menus and advertisements are not in that text. */
export function extractLinks({
  source,
  extracted,
}: {
  source: Source;
  extracted: ExtractedDocument;
}): FetchedSource["links"] {
  const markupLinks =
    extracted.links ??
    Array.from(extracted.markdown.matchAll(LINK), ([, label = "", target = ""]) => ({
      url: target.replace(/ ["'].*/, "").replace(/^<|>$/g, ""),
      label,
    }));
  const bareLinks = Array.from(source.text.matchAll(BARE_URL), ([url]) => ({ url, label: url }));
  const bodyText = stripMarkup(source.text.slice(0, SEARCHED_CHARACTERS));
  const pageUrl = normalizeUrl(source.url ?? "")?.href;

  const labels = new Map<string, string>();
  for (const link of [...markupLinks, ...bareLinks].slice(0, MAX_LINK_COUNT)) {
    const url = normalizeUrl(link.url, source.url ?? undefined);
    const label = link.label.slice(0, LABEL_CHARACTERS);
    if (!url || !label || NOT_TEXT.test(url.pathname)) continue;
    const href = redactUrl(url);
    if (href !== pageUrl && !labels.has(href) && bodyText.includes(stripMarkup(label))) labels.set(href, label);
  }
  return Array.from(labels, ([url, label]) => ({ url, label }));
}

function stripMarkup(text: string): string {
  return text.replace(/[\\*_`\s]+/g, "");
}
