import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Service } from "../../graphs/service/service.ts";

const PAGE_CHARACTERS = 40_000;

/** The application service, with the state of one tool call. */
export interface CallContext extends Service {
  grant: { folder: string; others: string[] };
  /** Aborts when the client cancels the call or disconnects. */
  signal: AbortSignal;
  /** Aborts only when the client disconnects. */
  disconnectSignal: AbortSignal;
  reportProgress(message: string): void;
  /** Delays server shutdown until `promise`, which may outlive the call, has settled. */
  delayShutdown(promise: Promise<unknown>): void;
}

export interface McpTool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  output: Output;
  annotations: ToolAnnotations;
  run(input: z.output<Input>, call: CallContext): Promise<z.input<Output>>;
}

/** Infers the parameter and result types of `tool.run` from the schemas. */
export function defineMcpTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: McpTool<Input, Output>,
): McpTool {
  return tool;
}

export const offsetSchema = z.int().min(0).optional().describe("The `next` of the call before");
export const pageSchema = z.object({
  text: z.string(),
  characters: z.number().describe("Of the whole text"),
  next: z.number().nullable().describe("The offset of the rest, if there is more"),
});

export function getTextPage(fullText: string, offset = 0): z.infer<typeof pageSchema> {
  const text = fullText.slice(offset, offset + PAGE_CHARACTERS).replace(/\p{Cs}$/u, "");
  const end = offset + text.length;
  return { text, characters: fullText.length, next: text && end < fullText.length ? end : null };
}
