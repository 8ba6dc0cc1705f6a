import { mapCueParts } from "../cue.ts";
import { layOutWithHeading } from "../heading.ts";
import { listNumberedParts, type SceneType } from "../scene-type.ts";
import { layOutFormula } from "./formula/lay-out.ts";
import type { FormulaScene } from "./formula/schema.ts";

/** An environment whose rows are separate equations or steps. */
const ROW_ENVIRONMENT = /^\s*(\\begin\{((?:align|aligned|gather|gathered|split)\*?)\})(.*)(\\end\{\2\})\s*$/s;

/** The first and second half of the rows of `tex`; undefined if it has only one. */
function halveRows(tex: string): [string, string] | undefined {
  const [, begin = "", , body = tex, end = ""] = ROW_ENVIRONMENT.exec(tex) ?? [];
  let depth = 0;
  const breaks = [...body.matchAll(/\\begin\b|\\end\b|\\\\(?:\[[^\]]{0,12}\])?|\\.|[{}]/gs)].filter((match) => {
    depth += ["\\begin", "{"].includes(match[0]) ? 1 : ["\\end", "}"].includes(match[0]) ? -1 : 0;
    return depth === 0 && match[0].startsWith("\\\\") && body.slice(match.index + match[0].length).trim() !== "";
  });
  const middle = breaks[Math.floor(breaks.length / 2)];
  return (
    middle && [begin + body.slice(0, middle.index) + end, begin + body.slice(middle.index + middle[0].length) + end]
  );
}

/** `scene` with `tex`, and the terms that satisfy `isSelected`. */
function selectTerms(
  scene: FormulaScene,
  tex: string,
  isSelected: (tex: string, index: number) => boolean,
): FormulaScene {
  const selected = [...(scene.terms ?? []).entries()].filter(([index, term]) => isSelected(term.tex, index));
  const partIds = new Map(selected.map(([index], newIndex) => [String(index + 1), String(newIndex + 1)]));
  const cues = mapCueParts(scene.cues, (part) => partIds.get(part));
  return { ...scene, tex, terms: selected.map(([, term]) => term), cues };
}

const listLabels = ({ terms = [] }: FormulaScene): string[] => terms.map(({ label }) => label);

export const formulaSceneType: SceneType<FormulaScene> = {
  listParts: (scene) => listNumberedParts(listLabels(scene), "highlight"),
  listClaims: listLabels,
  layOut: (scene, stage) => layOutWithHeading(scene.title, stage, (area) => layOutFormula(scene, area)),
  split(scene, stage) {
    const rows = halveRows(scene.tex);
    if (rows) {
      const isInSecond = (tex: string): boolean => rows[1].includes(tex) && !rows[0].includes(tex);
      return [selectTerms(scene, rows[0], (tex) => !isInSecond(tex)), selectTerms(scene, rows[1], isInSecond)];
    }
    // The formula is repeated with half of its terms, unless it is too large even without them.
    const middle = Math.ceil(listLabels(scene).length / 2);
    if (listLabels(scene).length < 2 || !formulaSceneType.layOut({ ...scene, terms: [] }, stage).fits) return undefined;
    return [
      selectTerms(scene, scene.tex, (_, index) => index < middle),
      selectTerms(scene, scene.tex, (_, index) => index >= middle),
    ];
  },
};
