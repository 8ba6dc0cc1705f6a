import { mapCueParts } from "../cue.ts";
import { layOutWithHeading } from "../heading.ts";
import type { ScenePart, SceneType } from "../scene-type.ts";
import { detectLanguage } from "./code/highlight.ts";
import { layOutCode } from "./code/lay-out.ts";
import { listRows, type Row } from "./code/rows.ts";
import { type CodeScene, MAX_FIRST_NUMBER } from "./code/schema.ts";

/** The index of the row that starts the second half: near the middle, and preferably between top-level blocks. */
function findSplitIndex(rows: Row[]): number {
  const rateIndex = (index: number): number => {
    const [before, row] = [rows[index - 1]!, rows[index]!];
    const indent = Math.min(16, row.text.slice(0, 16).replaceAll("\t", "    ").search(/\S|$/));
    const isBadStart = !row.text.trim() || /^\s*(?:[)\]}.]|else\b|end\b)/.test(row.text);
    const continuesBefore = /^\s*(?:\/\/|#|@|\/?\*)/.test(before.text) || /[([{,:]$/.test(before.text.trimEnd());
    return (
      (before.text.trim() ? 0 : 4) -
      indent / 2 -
      (isBadStart ? 10 : 0) -
      (continuesBefore ? 4 : 0) -
      (before.change && row.change ? 6 : 0) -
      16 * Math.abs(index / rows.length - 0.5)
    );
  };
  let best = Math.floor(rows.length / 2);
  for (let index = Math.max(1, Math.floor(rows.length / 4)); index <= (3 * rows.length) / 4; index++)
    if (rateIndex(index) > rateIndex(best)) best = index;
  return best;
}

function splitCode(scene: CodeScene): [CodeScene, CodeScene] | undefined {
  const rows = listRows(scene);
  if (rows.length < 2) return undefined;
  // The second half alone may be too short to identify its language.
  const language = scene.language ?? detectLanguage(scene.code);
  const selectRows = (start: number, end?: number): CodeScene => {
    const selected = rows.slice(start, end);
    const joinRows = (excluded: Row["change"]): string =>
      selected.flatMap(({ text, change }) => (change === excluded ? [] : text)).join("\n");
    const offset = rows.slice(0, start).filter(({ change }) => change !== "removed").length;
    const partIds = new Map<string, string>();
    for (const { index, change } of selected) {
      if (change) partIds.set(change, change);
      if (change !== "removed") partIds.set(String(index + 1), String(index + 1 - offset));
    }
    return {
      ...scene,
      language,
      code: joinRows("removed"),
      previous: selected.some(({ change }) => change) ? joinRows("added") : undefined,
      firstNumber: Math.min(MAX_FIRST_NUMBER, (scene.firstNumber ?? 1) + offset),
      cues: mapCueParts(scene.cues, (part) => partIds.get(part)),
    };
  };
  const index = findSplitIndex(rows);
  return [selectRows(0, index), selectRows(index)];
}

export const codeSceneType: SceneType<CodeScene> = {
  listParts(scene) {
    const rows = listRows(scene);
    const lines = rows.flatMap(({ text, index, change }): ScenePart[] =>
      change === "removed" ? [] : [{ id: String(index + 1), text, action: "highlight" }],
    );
    const changes = (["removed", "added"] as const).flatMap((id): ScenePart[] => {
      const texts = rows.flatMap(({ text, change }) => (change === id ? text : []));
      return texts.length > 0 ? [{ id, text: texts.join("\n"), action: "show" }] : [];
    });
    // A highlight of the only line would add nothing.
    return [...(rows.length > 1 ? lines : []), ...changes];
  },
  // Code is copied from a source, and asserts nothing.
  listClaims: () => [],
  layOut: (scene, stage) => layOutWithHeading(scene.title, stage, (area) => layOutCode(scene, area)),
  split: splitCode,
};
