import { z } from "zod";

const stringRecordSchema = z.record(z.string(), z.string()).default({});
const baseServerSchema = z.object({
  disabled: z.boolean().default(false),
  /** Lets tools that the server annotates as read-only run without approval. */
  trustReadOnlyHints: z.boolean().default(false),
  timeoutSeconds: z.number().positive().max(86_400).default(60),
});
const serverSchema = z.union([
  baseServerSchema.extend({
    command: z.string().min(1),
    args: z.array(z.string()).default([]),
    env: stringRecordSchema,
    cwd: z.string().optional(),
  }),
  baseServerSchema.extend({
    url: z.url({ protocol: /^https?$/ }).regex(/^\w+:\/\/[^@/]+(?:\/|$)/),
    headers: stringRecordSchema,
  }),
]);

/** The configuration format of other MCP clients. Their extra fields, such as `type`, are ignored. */
export const mcpServersSchema = z.record(z.string().min(1), serverSchema);
export type McpServer = z.output<typeof serverSchema>;
