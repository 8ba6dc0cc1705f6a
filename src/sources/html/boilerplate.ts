import { sumValues } from "../../text/counts.ts";
import { getText } from "./document.ts";

/** A paragraph with fewer bytes is a label, a link or a teaser. */
const MIN_PROSE_BYTES = 80;
/** An advertisement or a sign-up box has fewer characters. */
const MAX_BOX_CHARACTERS = 500;
/** Each search for a box reads the text of its ancestors. */
const MAX_SIGN_UP_BOXES = 50;
const MAX_CAPTION_CHARACTERS = 600;
/** A fraction of the page's prose. An element with more is never boilerplate, regardless of its name. */
const MAX_BOILERPLATE_SHARE = 0.3;
/** A fraction of the page's prose. The deepest element with this much is the article body. */
const BODY_SHARE = 0.6;
const MIN_ARTICLE_BYTES = 800;

const PROSE_NODE = /^(?:#text|EM|I|B|STRONG|CODE)$/;
const BOILERPLATE_NAME =
  /(?:^|[-_ ])(?:ads?|adverts?|advertisement|adsbygoogle|dfp|sponsored|outbrain|taboola|newsletter|off-?screen|credit(?![-_])|credit[-_]+(?:line|text|name|wrap\w*|container)|(?:photo|image|img|media)-?(?:credits?|source))(?:$|[-_ ])/;
/** Also the name of a section on how to enroll, so the element's text must match `MAILING_WORDS`. */
const SIGN_UP_NAME = /(?:^|[-_ ])(?:sign-?up|subscribe)(?:$|[-_ ])/;
const MAILING_WORDS = /newsletter|subscri|e-?mail|inbox|mailing|updates|^sign up|メール|メルマガ|購読|ニュースレター/i;
const AD_LABEL =
  /^[-–—[(【 ]*(?:advertisement|ad|ads by \w+|(?:paid|sponsored|promoted|partner) (?:partner|content|post|links?|stories|offers)|sponsored|sponsored by \S+(?: \S+){0,2}(?<!\.)|(?:story|article) continues (?:below|after)(?: (?:this |the )?ad(?:vertisement)?)?|広告|PR|スポンサー(?:ド)?リンク)[-–—\])】: ]*$/i;
const VENDOR_LABEL = /^[Pp]owered by \p{Lu}[\w.]*(?: \p{Lu}\w*)?$/u;
const TEASER_LABEL = /^\[?(?:related|read(?: more| also| next)?|also read|関連記事)[:：]/i;
const SIGN_UP_INVITATION =
  /^(?:[^.!?]{0,80}[!?] )?(?:sign up|subscribe|join|get|receive)\b[^.!?]{0,150}\b(?:newsletters?|mailing list|inbox)\b|(?:メルマガ|メールマガジン|ニュースレター)[^。]{0,20}(?:登録|購読)(?:はこちら|する$|してください|[！!]|$)/i;

const AGENCY = String.raw`(?:Getty(?: Images)?|iStock(?:photo)?|Shutterstock|Alamy|Unsplash|Reuters|REUTERS|AFP|AP(?: Photo)?|EPA|Wikimedia Commons|PIXTA|アフロ|ロイター|共同通信|時事通信)`;
const CREDIT_LABEL = String.raw`(?:(?:[Pp]hoto(?:graph)?s?|Foto|Image|Illustration|Picture)(?: (?:credits?|source))?(?: ?[:：](?! ?\d)| by | courtesy )|Credit(?=(?:: ?)?\p{Lu}| \p{Lu}[^/,\d]{1,40}(?:/| for The ))|(?:写真|撮影|画像|イラスト)(?:提供)?[:：=＝／](?!.{0,100}\d)|©)`;
const NAME = String.raw`\p{Lu}[\p{L}.'’-]*`;
/** A labelled credit, or names and slashes that end in an agency, at the end of a caption. */
const CREDIT = new RegExp(
  String.raw`(?:(?:^|(?<=[.。])|[ |(（–-]+)${CREDIT_LABEL}.{1,100}|[(（]?(?:(?:${NAME} ){0,2}[\p{L}.'’-]{1,30} ?/ ?){1,4}(?:AFP - )?${AGENCY}[)）]?|[(（]${AGENCY}[)）])$`,
  "u",
);
const SENTENCE = /\b\p{Ll}+ \p{Ll}+ \p{Ll}+\b|[ぁ-ん]。$/u;

/**
 * Removes advertisements, sign-up boxes and photo credits, and the navigation beside the article. Each rule is bounded
 * by size, since a lost paragraph of the article does more harm than a retained advertisement.
 */
export function removeBoilerplate(document: Document): void {
  const { body } = document;
  for (const element of body.querySelectorAll('style, template, script:not([type*="json"], [type^="math/"])'))
    element.remove();
  const proseBytes = measureProse(body);
  const totalBytes = proseBytes.get(body) ?? 0;
  const isMinor = (element: Element): boolean =>
    (proseBytes.get(element) ?? 0) <= totalBytes * MAX_BOILERPLATE_SHARE && !element.querySelector("h1");
  const isBox = (element: Element): boolean =>
    !element.matches("body, main, article") && isMinor(element) && getText(element).length <= MAX_BOX_CHARACTERS;
  const removeEnclosingBox = (element: Element): void => {
    let box = element;
    while (box.parentElement && isBox(box.parentElement)) box = box.parentElement;
    // A contact form is often adjacent to facts such as an address or opening hours.
    (MAILING_WORDS.test(getText(box)) ? box : element).remove();
  };

  for (const element of body.querySelectorAll("[class]")) {
    const name = (element.getAttribute("class") ?? "").replace(/(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase();
    const isSignUp = SIGN_UP_NAME.test(name) && MAILING_WORDS.test(getText(element));
    if (!isSignUp && !BOILERPLATE_NAME.test(name)) continue;
    if (!element.closest("pre, code, table, dl") && isBox(element)) element.remove();
  }
  const emailFields = Array.from(body.querySelectorAll('input[type="email"], input[name*="email" i]'));
  for (const field of emailFields.slice(0, MAX_SIGN_UP_BOXES)) removeEnclosingBox(field);
  for (const element of body.querySelectorAll("p, div, span, small, h2, h3, h4, h5, h6")) {
    if (element.childElementCount > 3 || element.querySelector("p, div")) continue;
    const text = getText(element);
    const isHeading = /^h\d$/.test(element.localName);
    const isBlock = !/^(?:span|small)$/.test(element.localName) || getText(element.parentElement) === text;
    if (text.length > MAX_BOX_CHARACTERS || element.closest("li, td, th, pre") || !isBlock) continue;
    if (isHeading && AD_LABEL.test(text) && !/^(?:広告|PR|ad|advertisement)$/i.test(text)) removeSection(element);
    else if (!isHeading && (AD_LABEL.test(text) || VENDOR_LABEL.test(text) || isPromotion(element, text)))
      element.remove();
    else if (!isHeading && isCredit(text)) element.replaceChildren(...element.querySelectorAll("img"));
  }
  for (const caption of body.querySelectorAll('figcaption, [class*="caption" i]')) removeTrailingCredit(caption);
  for (const image of body.querySelectorAll("img[alt]"))
    image.setAttribute("alt", image.getAttribute("alt")?.slice(0, MAX_CAPTION_CHARACTERS).replace(CREDIT, "") ?? "");
  if (totalBytes >= MIN_ARTICLE_BYTES) removeAsides(body, proseBytes);
}

/** For each element, the bytes of the paragraphs, listings and table cells inside it that are not links. */
function measureProse(body: Element): Map<Element, number> {
  const proseBytes = new Map<Element, number>();
  for (const block of body.querySelectorAll("p, pre, li, td, dd, blockquote, div, span, font")) {
    const ownNodes = Array.from(block.childNodes).filter(({ nodeName }) => PROSE_NODE.test(nodeName));
    const byteCount = Buffer.byteLength(ownNodes.map(getText).join(" ").trim());
    if (byteCount < MIN_PROSE_BYTES || block.closest("a, noscript, nav, footer, aside, form > label")) continue;
    for (let element: Element | null = block; element; element = element.parentElement)
      proseBytes.set(element, (proseBytes.get(element) ?? 0) + byteCount);
  }
  return proseBytes;
}

/** Removes a heading with the short blocks that follow it. The article's own prose may resume after them. */
function removeSection(heading: Element): void {
  const following = heading.nextElementSibling;
  if (following && !/^h\d$/.test(following.localName) && getText(following).length <= MAX_BOX_CHARACTERS / 3)
    following.remove();
  heading.remove();
}

/** Whether `element` links to a sign-up form, or is a teaser: a label, and a link that is most of `text`. */
function isPromotion(element: Element, text: string): boolean {
  const links = Array.from(element.querySelectorAll("a"), getText);
  const isTeaser = TEASER_LABEL.test(text) && links.join(" ").length * 2 > text.replace(TEASER_LABEL, "").length;
  return isTeaser || (links.length > 0 && SIGN_UP_INVITATION.test(text));
}

function isCredit(text: string): boolean {
  return text.length <= MAX_CAPTION_CHARACTERS / 5 && CREDIT.exec(text)?.index === 0 && !SENTENCE.test(text);
}

function removeTrailingCredit(caption: Element): void {
  const text = getText(caption);
  if (text.length > MAX_CAPTION_CHARACTERS || caption.querySelector("img")) return;
  const credit = CREDIT.exec(text);
  if (credit) caption.textContent = text.slice(0, credit.index).trim();
}

/**
 * Descends to the article's body, and removes the containers beside that path which are mostly links and controls.
 * Defuddle keeps them when it chooses too high an element, and teasers and offers are then read as the article.
 */
function removeAsides(body: Element, proseBytes: Map<Element, number>): void {
  const minBodyBytes = (proseBytes.get(body) ?? 0) * BODY_SHARE;
  for (let parent: Element | undefined = body; parent;) {
    const children: Element[] = Array.from(parent.children);
    const main = children.find((child) => (proseBytes.get(child) ?? 0) >= minBodyBytes);
    for (const sibling of main ? children : [])
      if (sibling !== main && isAside(sibling, proseBytes.get(sibling) ?? 0) && !isPeer(sibling, main))
        sibling.remove();
    parent = main;
  }
}

function isPeer(element: Element, main: Element | undefined): boolean {
  return element.localName === main?.localName && element.className === main.className && element.className !== "";
}

function isAside(element: Element, proseByteCount: number): boolean {
  const isContainer = element.matches("div, section, aside, center");
  if (!isContainer || element.querySelector('h1, pre, math, th, time, [rel="author"], [class*="byline" i]'))
    return false;
  const countBytes = (node: Element): number => Buffer.byteLength(getText(node));
  const controlBytes = sumValues(Array.from(element.querySelectorAll("a, button, label, option"), countBytes));
  return controlBytes > proseByteCount && controlBytes * 3 > countBytes(element);
}
