import sniffEncoding from "html-encoding-sniffer";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { sourceMessages } from "../../messages/sources.ts";
import type { Localized } from "../../text/localized.ts";
import { decodeText, normalizeText } from "../decode-text.ts";
import { extractInlinePictures } from "../embedded-pictures.ts";
import type { ExtractedDocument, LoadedDocument } from "../format.ts";
import { removeBoilerplate } from "./boilerplate.ts";
import { convertToMarkdown, getText, parseDocument } from "./document.ts";
import { resolvePresentation } from "./presentation.ts";

/** A page with more prose than this is treated as readable, regardless of its other content. */
const MAX_PROSE_BYTES = 600;
const MAX_SHELL_BYTES = 40;

const BOT_TITLE =
  /^(?:just a moment|attention required|access denied|are you (?:a )?(?:human|robot)|(?:robot|bot|security) check|human verification|pardon our interruption|しばらくお待ちください)(?:[.…!?]| [|-] |$)/i;
const BOT_WORDS =
  /(?:verify(?:ing)?|confirm|prove|make sure|making sure) (?:that )?you(?: are|['’]re) (?:a )?(?:human|not a (?:ro)?bot)|checking (?:your browser|if the site connection)|unusual traffic from your|complete the (?:security check|captcha)|(?:ロボットではない|人間である)ことを(?:確認|証明)して/i;
const BOT_MARKUP = "#challenge-form, #challenge-running, #px-captcha, #captcha-form, #anubis_challenge";
const LOGIN_TITLE =
  /(?:^| [|–-] )(?:(?:please )?(?:log|sign) ?(?:in|on)|login required|ログイン|サインイン)(?: to .{1,40})?(?:$| ?[|｜·–-])/i;
const LOGIN_FIELD = 'input:not([type="search"], [name="q"], [name="s"])';
const PASSWORD_FIELD = 'input[type="password"]';
const LOGIN_WORDS =
  /(?:log|sign) ?in to (?:continue|read|view|see)|you must (?:be logged|log|sign) in|ログイン(?:してください|が必要です)/i;
const SCRIPT_WORDS =
  /(?:enable|turn on|requires?) javascript|javascript (?:is (?:required|disabled|not available)|must be enabled)|javascript ?を(?:有効|オン)/i;

/** MediaWiki's edit links, citation marks and notices. */
const MEDIAWIKI_BOILERPLATE =
  ".mw-editsection, sup.reference, .noprint, .hatnote, .navbox, .ambox, #toc, #siteSub, #contentSub, #catlinks, .printfooter, .mw-jump, .sortkey";
const EMBEDDED_TARGET = /\]\([^\s()]{0,2000}\/(embedded-\d+\.\w+)\)/g;
const DATE_MARKUP = 'time, script[type="application/ld+json"], [itemprop="datePublished"], .date, .byline, .post-date';

/** The reason why a successfully fetched page has no readable content; null if it has some. */
function detectAccessBlock(document: Document): ((name: string) => Localized) | null {
  const isContent = (element: Element): boolean => !element.closest("nav, footer, noscript, template");
  const measureBytes = (text: string): number => Buffer.byteLength(text.replace(/\s+/g, " ").trim());
  let proseBytes = 0;
  for (const block of document.querySelectorAll("p, li, td, pre")) {
    if (isContent(block)) proseBytes += measureBytes(block.textContent);
    if (proseBytes > MAX_PROSE_BYTES * 2) return null;
  }
  const body = document.createElement("div");
  body.append(document.body.cloneNode(true));
  for (const element of body.querySelectorAll("script, style, nav, footer, noscript, template")) element.remove();
  const text = body.textContent;
  const titles = Array.from(document.querySelectorAll("title, h1"), (element) => element.textContent.trim());
  const hasElement = (selector: string): boolean => document.querySelector(selector) !== null;
  const isBrief = measureBytes(text) <= MAX_PROSE_BYTES;
  const isTiny = measureBytes(text) <= MAX_PROSE_BYTES / 3;
  if (measureBytes(text) > MAX_PROSE_BYTES * 3) return null;

  // A text match alone counts only on a very short page, since an article may quote the same phrases.
  const mayQuote = hasElement("article") || !(isTiny || (isBrief && hasElement("script, form, iframe")));
  if (hasElement(BOT_MARKUP) || titles.some((title) => BOT_TITLE.test(title)) || (!mayQuote && BOT_WORDS.test(text)))
    return sourceMessages.botCheck;
  const isLoginTitled = titles.some((title) => LOGIN_TITLE.test(title));
  const asksPassword = Array.from(body.querySelectorAll(PASSWORD_FIELD)).some(
    (input) => !input.closest("header, aside"),
  );
  const isLoginForm = asksPassword || (!hasElement("article") && (hasElement(LOGIN_FIELD) || isTiny));
  const demandsLogin = asksPassword || (isTiny && LOGIN_WORDS.test(text));
  if ((isLoginTitled && isLoginForm) || (!mayQuote && demandsLogin)) return sourceMessages.loginPage;
  const isShell =
    hasElement("script") &&
    proseBytes <= "Loading, please wait...".length &&
    measureBytes(text) <= MAX_SHELL_BYTES &&
    !/[.。]$/.test(text.trim().replace(/\.\.\.$/, ""));
  return isShell || (!mayQuote && isTiny && SCRIPT_WORDS.test(text)) ? sourceMessages.scriptOnly : null;
}

/** A page's main content as Markdown, with its title, author and date. Nothing is fetched. */
export async function parseHtml(loaded: LoadedDocument, encoding?: string): Promise<ExtractedDocument> {
  const declared = sniffEncoding(loaded.bytes, {
    transportLayerEncodingLabel: loaded.charset,
    defaultEncoding: "utf-8",
  });
  const { text, pictures } = await extractInlinePictures(normalizeText(decodeText(loaded, encoding ?? declared)));
  const document = parseDocument(text, loaded.name);
  const describeBlock = detectAccessBlock(document);
  if (describeBlock) throw new CallsheetError("source", describeBlock(loaded.name));
  for (const element of document.querySelectorAll(MEDIAWIKI_BOILERPLATE)) element.remove();
  const links = Array.from(document.querySelectorAll("a[href]"))
    .filter((link) => !link.closest("nav, body > header, body > footer"))
    .map((link) => ({ url: link.getAttribute("href") ?? "", label: getText(link) }));
  const hasDateMarkup =
    document.querySelector(DATE_MARKUP) !== null ||
    Array.from(document.querySelectorAll("meta")).some((meta) => /date|publish/i.test(meta.outerHTML));

  resolvePresentation(document);
  // The `<title>` often includes the site name, and structured data may contain only a description.
  const headTitle = getText(document.querySelector("title"));
  const headings = Array.from(document.querySelectorAll("h1"), getText);
  const title = headings.find((heading) => heading.length * 3 > headTitle.length && headTitle.startsWith(heading));
  removeBoilerplate(document);

  const page = await convertToMarkdown(document, { url: loaded.url ?? undefined });
  // Without markup, the date would be inferred from the dates that the text mentions.
  const date = hasDateMarkup ? page.date : undefined;
  // The conversion resolves every address against the page's URL, also those of its inline pictures.
  const markdown = page.markdown.replace(EMBEDDED_TARGET, (target, address: string) =>
    address in pictures ? `](${address})` : target,
  );
  return { ...page, markdown, title: title || page.title || headings[0], date, pictures, links };
}
