import { parseScript } from "../../src/mulmo/check/parse-script.ts";
import type { MulmoScript } from "../../src/mulmo/script.ts";
import { loadStyle } from "../../src/mulmo/style.ts";
import type { Draft } from "../../src/project/draft.ts";
import { buildRenderPlan } from "../../src/render/render-plan.ts";
import { estimateSpeech, schedulePlan } from "../../src/render/schedule.ts";
import { compileDraft } from "../mulmo/drafts.ts";

/** An image of one pixel. */
export const PNG_BASE64 =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==";

/** Compiles `draft`, lets `editScript` change its script as a user would, and times it by estimate. */
export async function createPlan(
  draft: Draft,
  { style = "light", editScript }: { style?: string; editScript?: (script: MulmoScript) => void } = {},
) {
  const { script, citations } = await compileDraft(draft, await loadStyle(style, { grant: "anywhere" }));
  editScript?.(script);
  const plan = await buildRenderPlan(parseScript(script).script!, citations, "Untitled");
  return schedulePlan(plan, plan.beats.map(estimateSpeech), {});
}
