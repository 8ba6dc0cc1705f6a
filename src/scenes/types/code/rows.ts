import { diffArrays } from "diff";
import type { CodeScene } from "./schema.ts";

/** A line of a listing. `index` counts the lines of `previous` for a removed row, and otherwise those of `code`. */
export interface Row {
  text: string;
  index: number;
  change?: "added" | "removed";
}

/** Bounds the time of a diff, which is proportional to the number of lines times the number of edits. */
const MAX_EDIT_COUNT = 200;

function splitLines(code: string): string[] {
  const trimmed = code.trimEnd();
  return trimmed ? trimmed.split(/\r\n?|\n/) : [];
}

/** The lines of `code`, and those removed from `previous`, in the order of a unified diff. */
export function listRows({ code, previous }: CodeScene): Row[] {
  const lines = splitLines(code);
  if (previous === undefined) return lines.map((text, index) => ({ text, index }));
  const previousLines = splitLines(previous);
  const changes = diffArrays(previousLines, lines, { maxEditLength: MAX_EDIT_COUNT }) ?? [
    { value: previousLines, added: false, removed: true },
    { value: lines, added: true, removed: false },
  ];
  let [previousIndex, index] = [0, 0];
  return changes.flatMap(({ value, added, removed }) =>
    value.map((text): Row => {
      if (removed) return { text, index: previousIndex++, change: "removed" };
      if (added) return { text, index: index++, change: "added" };
      previousIndex++;
      return { text, index: index++ };
    }),
  );
}
