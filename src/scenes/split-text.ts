/** In order of preference: after a sentence, a clause, or a word. */
const BOUNDARIES = [/[.!?]["”’)]? |[。！？][」』）]?/g, /[,;:] |、/g, / /g];
/** Shorter text is not worth a beat of its own. */
const MIN_HALF_LENGTH = 20;

/** Divides `text` at the best boundary in its middle half; undefined if there is none. */
export function splitText(text: string): [string, string] | undefined {
  const getDistance = (offset: number): number => Math.abs(offset - text.length / 2);
  const maxDistance = Math.min(0.3 * text.length, text.length / 2 - MIN_HALF_LENGTH);
  for (const boundary of BOUNDARIES) {
    const offsets = Array.from(text.matchAll(boundary), (match) => match.index + match[0].length);
    const offset = offsets.reduce((best, one) => (getDistance(one) < getDistance(best) ? one : best), 0);
    if (getDistance(offset) <= maxDistance) return [text.slice(0, offset).trimEnd(), text.slice(offset)];
  }
  return undefined;
}
