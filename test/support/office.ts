import { strToU8, zipSync } from "fflate";

export const createZip = (parts: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([path, text]) => [path, strToU8(text)])), { level: 1 });

/** Each is `type:target`, and its id is its position. */
export const formatRelationships = (...targets: string[]) =>
  `<Relationships>${targets
    .map((each, id) => `<Relationship Id="${id}" Type="x/${each.replace(":", '" Target="')}"/>`)
    .join("")}</Relationships>`;

/** An Office file with the given main part. */
export const createOfficeFile = (main: string, xml: string, parts: Record<string, string> = {}) =>
  createZip({ "_rels/.rels": formatRelationships(`officeDocument:${main}`), [main]: xml, ...parts });

export const formatParagraph = (text: string, settings = "") => `<p><pPr>${settings}</pPr><r><t>${text}</t></r></p>`;

/** A run of `text` with the given run properties. */
export const formatRun = (text: string, properties = "") => `<r><rPr>${properties}</rPr><t>${text}</t></r>`;

/** A Word drawing that holds `content`. `placement` is `inline` or `anchor`. */
export const formatDrawing = (content: string, description = "", placement = "inline") =>
  `<r><drawing><${placement}><docPr descr="${description}"/><graphic><graphicData>${content}</graphicData></graphic></${placement}></drawing></r>`;
