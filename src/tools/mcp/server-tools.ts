import { createHash } from "node:crypto";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  type ContentBlock,
  ListToolsResultSchema,
  type Tool as McpToolDefinition,
} from "@modelcontextprotocol/sdk/types.js";
import { Ajv, type ValidateFunction } from "ajv";
import formats from "ajv-formats";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { z } from "zod";
import { getLocalizedMessage } from "../../messages/callsheet-error.ts";
import { mcpClientMessages } from "../../messages/tools.ts";
import type { McpServer } from "../../settings/mcp-servers.ts";
import type { Localized } from "../../text/localized.ts";
import { defineTool, type Tool } from "../tool.ts";
import { openConnection } from "./connection.ts";

const MAX_PAGES = 100;
const MAX_NAME_LENGTH = 64;

/** A zod schema that validates with the MCP server's JSON Schema, and converts back to it for the model. */
function createInputSchema(inputSchema: McpToolDefinition["inputSchema"]): z.ZodType<Record<string, unknown>> {
  const { $schema: dialect, id: _id, ...schema } = inputSchema;
  const validate = compileSchema(schema, typeof dialect === "string" ? dialect : "");
  return z
    .looseObject({})
    .superRefine((input, context) => {
      if (validate(input)) return;
      for (const { instancePath, message, params } of validate.errors ?? []) {
        const property: unknown = params.additionalProperty ?? params.unevaluatedProperty;
        context.addIssue(`data${instancePath} ${message}${typeof property === "string" ? `: ${property}` : ""}`);
      }
    })
    .meta(schema);
}

/** MCP's default dialect is 2020-12. Older servers send draft-07 tuples without `$schema`, which 2020-12 rejects. */
function compileSchema(schema: object, dialect: string): ValidateFunction {
  function compileWithValidator(Validator: typeof Ajv | typeof Ajv2019 | typeof Ajv2020): ValidateFunction {
    const ajv = new Validator({ strict: false, validateSchema: false, meta: false, allErrors: true, logger: false });
    return formats.default(ajv).compile(schema);
  }
  if (/draft-0\d/.test(dialect)) return compileWithValidator(Ajv);
  try {
    return compileWithValidator(dialect.includes("2019-09") ? Ajv2019 : Ajv2020);
  } catch {
    return compileWithValidator(Ajv);
  }
}

/** A server's result as text. Binary content is replaced by a note. */
export function formatToolResult({ content, structuredContent }: CallToolResult): string {
  // A server should repeat its structured result as text, but need not.
  const hasText = !structuredContent || content.some(({ type }) => type === "text");
  return [...content.map(formatContentBlock), ...(hasText ? [] : [JSON.stringify(structuredContent)])].join("\n");
}

function formatContentBlock(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `[${block.name}](${block.uri})`;
  if (block.type !== "resource") return formatBinaryPlaceholder(block.mimeType, block.data);
  const { resource } = block;
  return "text" in resource ? resource.text : formatBinaryPlaceholder(resource.mimeType ?? resource.uri, resource.blob);
}

function formatBinaryPlaceholder(kind: string, base64: string): string {
  return `[${kind}, ${Buffer.byteLength(base64, "base64")} bytes, not shown]`;
}

export interface McpTools {
  /** The available tools. A server that fails adds an entry to `problems`, and is retried on the next call. */
  tools(signal: AbortSignal): Promise<{ tools: Tool[]; problems: Localized[] }>;
  close(): Promise<void>;
}

/** The tools of one server. The list is cached until the server reports a change. */
export function openMcpServer(name: string, server: McpServer): McpTools {
  const connection = openConnection(server, () => (cachedTools = undefined));
  const timeout = server.timeoutSeconds * 1000;
  let cachedTools: Awaited<ReturnType<McpTools["tools"]>> | undefined;

  const createTool = (definition: McpToolDefinition): Tool =>
    defineTool({
      name: sanitizeToolName(name, definition.name),
      description: definition.description ?? definition.title ?? definition.name,
      input: createInputSchema(definition.inputSchema),
      effect: server.trustReadOnlyHints && definition.annotations?.readOnlyHint ? "read" : "execute",
      // No retries, so that a server that hangs costs only one timeout.
      repeatable: false,
      timeoutSeconds: server.timeoutSeconds,
      async run(input, context) {
        let streamed: Promise<unknown> = Promise.resolve();
        const onprogress = (update: { progress: number; total?: number; message?: string }): void => {
          const line = update.message ?? [update.progress, update.total ?? []].flat().join("/");
          streamed = streamed.then(() => context.stream(`[${line}]\n`)).catch(() => {});
        };
        const request = { method: "tools/call", params: { name: definition.name, arguments: input } };
        const { signal } = context;
        const result = await connection
          .use((client) => client.request(request, CallToolResultSchema, { signal, timeout, onprogress }), signal)
          .finally(() => streamed);
        if (result.isError) throw new Error(formatToolResult(result));
        return formatToolResult(result);
      },
    });

  return {
    async tools(signal) {
      if (cachedTools) return cachedTools;
      try {
        const definitions = await connection.use((client) => listTools(client, signal, timeout), signal);
        cachedTools = { tools: [], problems: [] };
        for (const definition of definitions) {
          try {
            cachedTools.tools.push(createTool(definition));
          } catch (error) {
            cachedTools.problems.push(mcpClientMessages.badTool(name, definition.name, getLocalizedMessage(error).en));
          }
        }
        return cachedTools;
      } catch (error) {
        signal.throwIfAborted();
        return { tools: [], problems: [mcpClientMessages.unavailable(name, getLocalizedMessage(error).en)] };
      }
    },
    close: () => connection.close(),
  };
}

async function listTools(client: Client, signal: AbortSignal, timeout: number): Promise<McpToolDefinition[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools = new Map<string, McpToolDefinition>();
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    // The SDK never removes its abort listener, so each request gets its own signal.
    const options = { signal: AbortSignal.any([signal]), timeout };
    const page = await client.request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema, options);
    for (const tool of page.tools) if (tool.execution?.taskSupport !== "required") tools.set(tool.name, tool);
    cursor = page.nextCursor;
    if (!cursor) return [...tools.values()];
  }
  throw new Error(`more than ${MAX_PAGES} pages of tools`);
}

/** A name that model servers accept. An altered name gets a hash suffix, so that no two tools share an approval. */
function sanitizeToolName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  const safe = name.replace(/[^\w-]/g, "_");
  if (safe === name && name.length <= MAX_NAME_LENGTH && name.indexOf("__") === server.length) return name;
  const hash = createHash("sha256").update(`${server}\0${tool}`).digest("hex").slice(0, 8);
  return `${safe.slice(0, MAX_NAME_LENGTH - hash.length - 1)}_${hash}`;
}
