import { posix } from "node:path";
import { unescape } from "node:querystring";
import { CallsheetError } from "../messages/callsheet-error.ts";
import { sourceMessages, sourceNoteMessages } from "../messages/sources.ts";
import { memoize } from "../text/counts.ts";
import { normalizeText } from "./decode-text.ts";
import { createPictureCollector, type PictureCollector } from "./embedded-pictures.ts";
import type { ExtractedDocument, LoadedDocument } from "./format.ts";
import { convertToMarkdown, parseDocument, renameElement } from "./html/document.ts";
import { resolvePresentation } from "./html/presentation.ts";
import { type OfficePackage, openPackage } from "./office/package.ts";
import { findAll, type XmlElement } from "./xml.ts";

/** Values of `epub:type`, and of a reference's type in an EPUB 2 guide, that are not the book's running text. */
const NON_BODY_TYPE =
  /(?:^|\s)(?:cover|title-?page|halftitlepage|toc|lo[it]|landmarks|page-list|copyright-page|imprint|colophon|index|pagebreak|noteref|(?:foot|end|rear)?notes?)(?:\s|$)/;
/** An HTML parser treats `<title/>` or `<a/>` as an unclosed element. */
const SELF_CLOSING_TAG = /<(?!(?:br|hr|img|meta|link|input|col|wbr)\b)([a-z][\w:-]*)(\s[^<>]*)?\/>/gi;
/** A chapter has no boilerplate, so Defuddle's removal steps are disabled. */
const WHOLE_BODY = {
  contentSelector: "body",
  removeExactSelectors: false,
  removePartialSelectors: false,
  removeLowScoring: false,
  removeContentPatterns: false,
};

/** An EPUB 2 or 3 book: the chapters of its spine in order, without its cover, contents and notes. */
export async function parseEpub(loaded: LoadedDocument): Promise<ExtractedDocument> {
  try {
    return await readBook(await openPackage(loaded));
  } catch (cause) {
    if (cause instanceof CallsheetError) throw cause;
    throw new CallsheetError("source", sourceMessages.damaged(loaded.name, "EPUB"), { cause });
  }
}

async function readBook(book: OfficePackage): Promise<ExtractedDocument> {
  const packagePath =
    findAll(await book.readXml("META-INF/container.xml"), "rootfile")[0]?.attributes["full-path"] ?? "";
  const publication = await book.readXml(packagePath);
  const chapterPaths = listChapterPaths(publication, packagePath);
  if (chapterPaths.length === 0) throw new Error("The spine lists no chapter");
  // The same file often declares font obfuscation, which is not DRM.
  const encrypted = findAll(await book.readXml("META-INF/encryption.xml"), "CipherReference");
  if (encrypted.some(({ attributes }) => chapterPaths.includes(resolvePath("", attributes.URI))))
    throw new CallsheetError("source", sourceNoteMessages.drmProtected(book.name));

  const embedded = createPictureCollector();
  const readStyleSheet = memoize(book.readText);
  const chapters: string[] = [];
  for (const path of chapterPaths) chapters.push(await readChapter(book, path, readStyleSheet, embedded));
  const getMetadata = (name: string): string[] => findAll(publication, name).map(({ text }) => normalizeText(text));
  return {
    markdown: chapters.join("\n\n"),
    title: getMetadata("title")[0],
    author: getMetadata("creator").join(", "),
    date: getMetadata("date")[0],
    pictures: embedded.pictures,
  };
}

function listChapterPaths(publication: XmlElement, packagePath: string): string[] {
  const items = new Map(findAll(publication, "item").map(({ attributes }) => [attributes.id, attributes]));
  // A reference with a fragment names only a part of its file.
  const nonBodyPaths = new Set(
    findAll(publication, "reference").flatMap(({ attributes }) =>
      NON_BODY_TYPE.test(attributes.type ?? "") ? (attributes.href ?? []) : [],
    ),
  );
  const paths = findAll(publication, "itemref").flatMap(({ attributes: { idref, linear } }) => {
    const { href, properties = "", "media-type": mediaType = "" } = items.get(idref) ?? {};
    const isText = linear !== "no" && mediaType.includes("html") && !/\bnav\b/.test(properties);
    return href && isText && !nonBodyPaths.has(href) ? resolvePath(packagePath, href) : [];
  });
  return [...new Set(paths)];
}

async function readChapter(
  book: OfficePackage,
  path: string,
  readStyleSheet: (path: string) => Promise<string>,
  embedded: PictureCollector,
): Promise<string> {
  const xhtml = await book.readText(path);
  if (xhtml === "") throw new Error(`The chapter ${path} is missing`);
  const document = parseDocument(normalizeText(xhtml).replace(SELF_CLOSING_TAG, "<$1$2></$1>"), book.name);
  const isNonBody = (element: Element): boolean => NON_BODY_TYPE.test(element.getAttribute("epub:type") ?? "");
  if (isNonBody(document.body)) return "";
  for (const element of document.body.querySelectorAll("*"))
    if (isNonBody(element) || element.matches("nav, script, svg, #pg-header, #pg-footer")) element.remove();

  let css = "";
  for (const link of document.querySelectorAll('link[rel="stylesheet"]'))
    css += await readStyleSheet(resolvePath(path, link.getAttribute("href")));
  resolvePresentation(document, css);
  for (const image of document.querySelectorAll("img")) {
    const imagePath = resolvePath(path, image.getAttribute("src"));
    const bytes = await book.readPicture(imagePath);
    const address = bytes && embedded.add(posix.extname(imagePath).slice(1), bytes);
    image.setAttribute("src", address ?? posix.basename(imagePath));
  }
  // Defuddle drops a heading that repeats the page's title, which is a chapter's own heading here.
  document.head.replaceChildren();
  for (const heading of document.querySelectorAll("h1, h2, h3, h4, h5"))
    renameElement(heading, `h${Number(heading.localName[1]) + 1}`);
  return (await convertToMarkdown(document, WHOLE_BODY)).markdown;
}

/** The path inside the archive of `href`, which is relative to the file at `basePath`. */
function resolvePath(basePath: string, href?: string | null): string {
  return posix.resolve("/", posix.dirname(basePath), unescape(href?.replace(/#.*/, "") ?? "")).slice(1);
}
