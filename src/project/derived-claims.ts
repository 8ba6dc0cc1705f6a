import { createTitleScene, listSlideLines, removeSlideLines } from "../scenes/scene-lines.ts";
import { splitSentences } from "../text/sentences.ts";
import { extractTerms } from "../text/terms.ts";
import { joinNarration } from "./derived-text.ts";
import { type Beat, type Claim, type Derived, indexHeadings, type Project } from "./schema.ts";

/** A model's sentence is about deleted beats if this share of its terms, and at least two, occur only in them. */
const MIN_DELETED_TERM_RATIO = 0.25;

/** What an edit removed from the body: section ids, source ids, quotes and terms that no remaining beat has. */
export type Deletions = Record<"sections" | "sources" | "quotes" | "terms" | "headings" | "headingTerms", Set<string>>;

function listBodyBeats({ beats }: Project): Beat[] {
  return beats.filter(({ derived }) => !derived || derived.type === "topic");
}

export function findDeletions(project: Project, previous: Project): Deletions {
  const remainingIds = new Set(project.beats.map(({ id }) => id));
  const deleted = listBodyBeats(previous).filter(({ id }) => !remainingIds.has(id));
  const remaining = deleted.length > 0 ? listBodyBeats(project) : [];
  const findDeleted = (listKeys: (beat: Beat) => string[]): Set<string> => {
    const remainingKeys = new Set(remaining.flatMap(listKeys));
    return new Set(deleted.flatMap(listKeys).filter((key) => !remainingKeys.has(key)));
  };
  const headingsById = indexHeadings(previous);
  const getHeading = ({ section }: Beat): string => headingsById.get(section) ?? "";
  const listQuotes = ({ citations }: Beat): string[] => citations.map(({ quote }) => quote);
  const listSceneLines = ({ scene }: Beat): string[] => (scene.type === "opaque" ? [] : listSlideLines(scene));
  const headings = findDeleted((beat) => [getHeading(beat)]);
  return {
    sections: findDeleted(({ section }) => [section]),
    sources: findDeleted(({ citations }) => citations.map(({ source }) => source)),
    quotes: findDeleted(listQuotes),
    terms: findDeleted((beat) =>
      [project.title, getHeading(beat), beat.text, ...listSceneLines(beat), ...listQuotes(beat)].flatMap(extractTerms),
    ),
    headings,
    headingTerms: new Set([...headings].flatMap(extractTerms)),
  };
}

function isUnsupported({ section, citations }: Claim, { sections, sources, quotes }: Deletions): boolean {
  if (section !== undefined && sections.has(section)) return true;
  return citations.length > 0 && citations.every(({ source, quote }) => sources.has(source) || quotes.has(quote));
}

/** A model paraphrases, so its text is compared by terms: a deleted heading's, or several of a deleted beat's. */
function mentionsDeleted(text: string, { terms, headings, headingTerms }: Deletions): boolean {
  const textTerms = [...new Set(extractTerms(text))];
  const deletedTerms = textTerms.filter((term) => terms.has(term));
  return (
    headings.has(text) ||
    deletedTerms.some((term) => headingTerms.has(term)) ||
    deletedTerms.length > textTerms.length / 2 ||
    deletedTerms.length >= Math.max(2, textTerms.length * MIN_DELETED_TERM_RATIO)
  );
}

/** Removes the claims whose support was deleted from the narration and the slide, with their citations. */
export function removeClaims(
  beat: Beat,
  derived: Derived<"opening" | "close" | "summary">,
  deletions: Deletions,
  { lang, title }: Project,
): Beat {
  const { scene } = beat;
  const slideLines = scene.type === "opaque" ? [] : listSlideLines(scene).slice(1);
  const removed = derived.claims.filter(
    (claim) =>
      (beat.text.includes(claim.text) || slideLines.includes(claim.text)) &&
      (isUnsupported(claim, deletions) || (derived.type === "summary" && mentionsDeleted(claim.text, deletions))),
  );
  if (removed.length === 0) return beat;

  const claims = derived.claims.filter((claim) => !removed.includes(claim));
  const removedTexts = new Set(removed.map(({ text }) => text));
  const isCitedBy = (group: Claim[], quote: string): boolean =>
    group.some(({ citations }) => citations.some((citation) => citation.quote === quote));
  const updated = {
    ...beat,
    citations: beat.citations.filter(({ quote }) => isCitedBy(claims, quote) || !isCitedBy(removed, quote)),
    derived: { ...derived, claims },
  };
  // The built-in writer's claim can be several sentences, and is replaced together with its slide.
  if (derived.type !== "summary") return { ...updated, text: beat.text.replace(removed[0]?.text ?? "", "").trim() };

  const sentences = splitSentences(beat.text);
  const retained = sentences.filter((sentence) => !removedTexts.has(sentence));
  return {
    ...updated,
    text: retained.length === sentences.length ? beat.text : joinNarration(beat.lang ?? lang, retained),
    scene: scene.type === "opaque" ? scene : (removeSlideLines(scene, removedTexts, title) ?? createTitleScene(title)),
  };
}

/** Templates do not apply to a translation, so its sentences and slide lines become claims. */
export function recordTranslation(beat: Beat): Beat {
  const slideLines = beat.scene.type === "opaque" ? [] : listSlideLines(beat.scene).slice(1);
  const claims = [...splitSentences(beat.text), ...slideLines].map((text) => ({ text, citations: [] }));
  return { ...beat, derived: { type: "summary", claims } };
}
