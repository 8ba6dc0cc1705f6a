import { splitCaptions } from "./captions.ts";
import type { Chapter, TimedPlan } from "./schedule.ts";

/** Formats the captions of `plan` as SubRip cues. */
export function formatSubtitles({ beats, seconds }: TimedPlan): string {
  const cues = beats.flatMap(({ text, timing, start }) =>
    splitCaptions(text, timing.words).map((caption) => ({
      lines: caption.lines,
      start: start + caption.start,
      end: start + caption.end,
    })),
  );
  return cues
    .map(({ lines, start, end }, index) => {
      const times = [start, Math.max(start, Math.min(end, cues[index + 1]?.start ?? seconds))].map(formatTimestamp);
      return `${index + 1}\n${times.join(" --> ").replaceAll(".", ",")}\n${escapeCueText(lines.join("\n"))}\n`;
    })
    .join("\n");
}

/** SubRip has no escapes, so a word joiner breaks up what a player would read as markup: `<b>`, `{\an8}`, `\N`. */
function escapeCueText(text: string): string {
  return text.replaceAll("-->", "→").replace(/[<{\\](?=\S)/g, "$&\u2060");
}

/** Formats one line per chapter in the format of video sites. */
export function formatChapters(chapters: Chapter[]): string {
  return chapters
    .map(
      ({ title, start }) =>
        `${formatTimestamp(start)
          .slice(0, 8)
          .replace(/^00:0?/, "")} ${title}\n`,
    )
    .join("");
}

function formatTimestamp(seconds: number): string {
  return new Date(Math.round(seconds * 1000)).toISOString().slice(11, 23);
}
