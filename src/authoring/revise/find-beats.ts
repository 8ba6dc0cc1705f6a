import { distance } from "fastest-levenshtein";
import { isFiller, isSectionReference, parseBeatIndexes } from "../../intents/beat-references.ts";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { revisionMessages } from "../../messages/revision.ts";
import { type Beat, indexHeadings, isAnonymousBeat, type Project } from "../../project/schema.ts";
import { applyPronunciations } from "../../project/speech-text.ts";

const MAX_SUGGESTION_COUNT = 3;

/** Resolves `names`, each a beat id or a 1-based number, to unique indexes. */
export function resolveBeatNames(beats: Beat[], names: string[]): number[] {
  const indexes = names.map((name) => {
    const byId = beats.findIndex(({ id }) => id === name);
    if (byId >= 0) return byId;
    const number = name.normalize("NFKC");
    if (/^\d+$/.test(number)) return validateBeatIndex(beats, Number(number) - 1);
    const ids = beats.flatMap((beat) => (isAnonymousBeat(beat) ? [] : beat.id));
    const computeDistance = (id: string): number => (id.includes(name) ? 0 : distance(name.slice(0, 80), id));
    const suggestions = ids
      .sort((one, other) => computeDistance(one) - computeDistance(other))
      .slice(0, MAX_SUGGESTION_COUNT);
    throw new CallsheetError("usage", revisionMessages.unknownBeat(name, suggestions, beats.length));
  });
  return [...new Set(indexes)];
}

/**
 * Finds the beats that `reference` identifies by id, number, position or heading. `isAll` is true if `reference`
 * contains nothing else.
 */
export function findReferencedBeats(project: Project, reference: string): { indexes: number[]; isAll: boolean } {
  const { beats } = project;
  const headings = indexHeadings(project);
  const normalizeForComparison = (text = ""): string => text.normalize("NFKC").toLowerCase();
  const normalizedReference = normalizeForComparison(reference);
  const matchByName = (getName: (beat: Beat) => string | undefined, text: string): [number[], string] => {
    const names = beats.map((beat) => normalizeForComparison(getName(beat)));
    const marks = Object.fromEntries(names.map((name, index) => [name, `\uE000${index}\uE001`]));
    const marked = applyPronunciations(text, marks);
    const found = Array.from(marked.matchAll(/\uE000(\d+)\uE001/g), ([, index]) => names[Number(index)]);
    const indexes = found.flatMap((name) => names.flatMap((item, index) => (item === name ? index : [])));
    return [indexes, marked.replace(/\uE000\d+\uE001/g, " ")];
  };

  // An id or heading that is also a common word is ambiguous, so it has the lowest priority.
  const [byId, unnamed] = matchByName(
    ({ id }) => (/\p{L}[^\p{L}\d_-]*[\d_-]/u.test(id) ? id : ""),
    normalizedReference,
  );
  const [byWord, others] = matchByName(({ id }) => (/\p{L}/u.test(id) ? id : ""), unnamed);
  const [byHeading, unheaded] = matchByName(({ section }) => headings.get(section), unnamed);
  const buildResult = (indexes: number[], isAll: boolean): ReturnType<typeof findReferencedBeats> => ({
    indexes: [...new Set([...byId, ...indexes])],
    isAll: isAll && byId.length + indexes.length > 0,
  });
  if (isFiller(others)) return buildResult(byWord, true);
  if (isFiller(unheaded)) return buildResult(byHeading, true);

  const { indexes, rest } = parseBeatIndexes(unnamed, beats.length);
  const numbered = indexes.map((index) => validateBeatIndex(beats, index));
  if (byId.length + numbered.length > 0) return buildResult(numbered, isFiller(rest));
  const isHeading =
    byHeading.length > 0 && (isSectionReference(normalizedReference) || unnamed.length - unheaded.length > 11);
  return buildResult(isHeading ? byHeading : isSectionReference(normalizedReference) ? byWord : [], false);
}

function validateBeatIndex(beats: Beat[], index: number): number {
  if (index >= 0 && index < beats.length) return index;
  throw new CallsheetError("usage", revisionMessages.unknownBeat(String(index + 1), [], beats.length));
}

/** Resolves `reference` if it consists only of beat references. For "it" or an empty string, returns `only`. */
export function resolveBeatIndexes(project: Project, reference: string, only: number[] | null): number[] | null {
  const { indexes, isAll } = findReferencedBeats(project, reference);
  if (isAll && only && indexes.some((index) => !only.includes(index)))
    throw new CallsheetError("usage", revisionMessages.outsideOnly);
  return isAll ? indexes : isFiller(reference.toLowerCase()) ? only : null;
}

export function listBeatIds({ beats }: Project, indexes: number[]): string[] {
  return indexes.flatMap((index) => beats[index]?.id ?? []);
}
