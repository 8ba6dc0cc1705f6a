import type { Localizer } from "../messages/localizer.ts";
import { researchMessages } from "../messages/research.ts";
import type { ToolActivity } from "./artifacts.ts";
import type { TaskEvent } from "./events.ts";

const TOOL_STATE_SYMBOLS: Partial<Record<ToolActivity["state"], string>> = {
  executing: "→",
  error: "✗",
  cancelled: "✗",
};

/** The text of a progress, work or tool event, for a front end that displays lines. Undefined for any other event. */
export function formatActivity(event: TaskEvent, localize: Localizer): string | undefined {
  if (event.type === "progress") return event.total ? `${event.text} ${event.done}/${event.total}` : event.text;
  if (event.type === "work") {
    const { worker, text, warning, tokens } = event;
    const usage = tokens && !warning ? ` (${localize(researchMessages.tokens(tokens.used, tokens.budget))})` : "";
    return `${worker ? `  ${worker}: ` : ""}${text}${usage}`;
  }
  if (event.type !== "artifact" || event.name !== "tool") return undefined;
  const { tool, subject, state, output } = event.value;
  if (output !== undefined) return output.trimEnd().replace(/^/gm, "  ");
  return TOOL_STATE_SYMBOLS[state] && `${TOOL_STATE_SYMBOLS[state]} ${tool} ${subject}`.trim();
}
