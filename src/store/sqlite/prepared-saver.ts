import { AIMessage, HumanMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { type Checkpoint, type CheckpointMetadata, INTERRUPT } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { isPlainObject } from "../../kernel/json.ts";
import type { Query, SqliteDatabase } from "../database.ts";

const BLOB_PLACEHOLDER = "CAST(? AS BLOB)";
const PUT_CHECKPOINT_SQL = `INSERT OR REPLACE INTO checkpoints
  (thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, type, checkpoint, metadata)
  VALUES (?, ?, ?, ?, 'json', ${BLOB_PLACEHOLDER}, ${BLOB_PLACEHOLDER})`;
const WRITES_TABLE_SQL = "writes (thread_id, checkpoint_ns, checkpoint_id, task_id, idx, channel, type, value)";
const WRITE_ROW_SQL = `(?, ?, ?, ?, ?, ?, 'json', ${BLOB_PLACEHOLDER})`;
/** Bounds the statement cache, since each write count is a separate prepared statement. */
const MAX_WRITE_COUNT = 16;
/** The index at which LangGraph stores a task's interrupt among its writes. */
const INTERRUPT_INDEX = -3;
const MAX_DEPTH = 40;
const MESSAGE_CLASSES = new Map<string, typeof HumanMessage | typeof AIMessage>([
  ["langchain_core,messages,HumanMessage", HumanMessage],
  ["langchain_core,messages,AIMessage", AIMessage],
]);

/** A message recurs in every checkpoint while it is in the window, and is immutable once it has an id. */
const serializedMessages = new WeakMap<object, string>();

/** Whether `value` survives a JSON round trip. The keys `lc` and `__lc_escaped__` are reserved by the serializer. */
function isPlainJson(value: unknown, depth = 0): boolean {
  if (typeof value !== "object") return ["string", "number", "boolean"].includes(typeof value);
  if (value === null) return true;
  if (depth > MAX_DEPTH) return false;
  if (Array.isArray(value)) return value.every((item) => isPlainJson(item, depth + 1));
  if (!isPlainObject(value) || "lc" in value || "__lc_escaped__" in value) return false;
  for (const key in value) if (value[key] !== undefined && !isPlainJson(value[key], depth + 1)) return false;
  return true;
}

/**
 * Serializes plain JSON or a list of human and AI messages in LangGraph's format; undefined for any other `value`.
 * LangGraph's own serializer accepts any value, but costs a promise per field and a module lookup per message.
 */
function serializeValue(value: unknown): string | undefined {
  if (isPlainJson(value)) return JSON.stringify(value);
  if (!Array.isArray(value)) return undefined;
  const texts = value.map(serializeMessage);
  return texts.includes(undefined) ? undefined : `[${texts.join()}]`;
}

function serializeMessage(message: unknown): string | undefined {
  if (!HumanMessage.isInstance(message) && !AIMessage.isInstance(message)) return undefined;
  const cached = serializedMessages.get(message);
  if (cached) return cached;
  const record = message.toJSON();
  if (!("kwargs" in record) || !isPlainJson(record.kwargs)) return undefined;
  const text = JSON.stringify(record);
  if (message.id) serializedMessages.set(message, text);
  return text;
}

/** The inverse of `serializeValue`, from parsed JSON. */
function deserializeValue(parsed: unknown): unknown {
  if (isPlainJson(parsed)) return parsed;
  if (!Array.isArray(parsed)) return undefined;
  const messages = parsed.map(deserializeMessage);
  return messages.includes(undefined) ? undefined : messages;
}

function deserializeMessage(record: unknown): object | undefined {
  if (!isPlainObject(record) || record.lc !== 1 || record.type !== "constructor") return undefined;
  const Message = MESSAGE_CLASSES.get(String(record.id));
  if (!Message || !isPlainObject(record.kwargs) || !isPlainJson(record.kwargs)) return undefined;
  const text = JSON.stringify(record);
  const message = new Message(record.kwargs);
  if (message.id) serializedMessages.set(message, text);
  return message;
}

/**
 * A SqliteSaver that writes the same rows with a fast path: statements are prepared once, and plain JSON and messages
 * skip the general serializer. Any other value falls back to SqliteSaver.
 */
export class PreparedSaver extends SqliteSaver {
  readonly #query: Query;

  constructor({ connection, query }: SqliteDatabase) {
    super(connection);
    this.#query = query;
    const defaultSerializer = this.serde;
    this.serde = {
      dumpsTyped: (value) => defaultSerializer.dumpsTyped(value),
      loadsTyped: async (type, data) =>
        (type === "json" ? deserializeCheckpointOrValue(JSON.parse(data.toString())) : undefined) ??
        defaultSerializer.loadsTyped(type, data),
    };
    // Tables are otherwise created on first use, which never happens if the dev server or a parent graph replaces the
    // saver.
    this.setup();
  }

  override async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
  ): Promise<RunnableConfig> {
    const { thread_id, checkpoint_ns = "", checkpoint_id: parent = null } = config.configurable ?? {};
    const body = serializeCheckpoint(checkpoint);
    const metadataJson = serializeValue(metadata);
    if (!thread_id || !body || !metadataJson) return super.put(config, checkpoint, metadata);
    await this.#query(PUT_CHECKPOINT_SQL, thread_id, checkpoint_ns, checkpoint.id, parent, body, metadataJson);
    return { configurable: { thread_id, checkpoint_ns, checkpoint_id: checkpoint.id } };
  }

  override async putWrites(config: RunnableConfig, writes: [string, unknown][], task: string): Promise<void> {
    const { thread_id, checkpoint_ns, checkpoint_id } = config.configurable ?? {};
    const isInterrupt = writes.length === 1 && writes[0]?.[0] === INTERRUPT;
    const values = writes.flatMap(([channel, value], index) => {
      const text = isInterrupt || !channel.startsWith("__") ? serializeValue(value) : undefined;
      return [thread_id, checkpoint_ns, checkpoint_id, task, isInterrupt ? INTERRUPT_INDEX : index, channel, text];
    });
    if (writes.length === 0 || writes.length > MAX_WRITE_COUNT || values.includes(undefined))
      return super.putWrites(config, writes, task);
    const rows = writes.map(() => WRITE_ROW_SQL).join();
    await this.#query(
      `INSERT OR ${isInterrupt ? "REPLACE" : "IGNORE"} INTO ${WRITES_TABLE_SQL} VALUES ${rows}`,
      ...values,
    );
  }
}

function serializeCheckpoint({ channel_values, ...rest }: Checkpoint): string | undefined {
  const fields: string[] = [];
  for (const [channel, value] of Object.entries(channel_values)) {
    // An untracked channel has no value to store.
    if (value === undefined) continue;
    const text = serializeValue(value);
    if (text === undefined) return undefined;
    fields.push(`${JSON.stringify(channel)}:${text}`);
  }
  return `${JSON.stringify(rest).slice(0, -1)},"channel_values":{${fields.join()}}}`;
}

/** A checkpoint, or any value that `deserializeValue` supports; otherwise undefined. */
function deserializeCheckpointOrValue(parsed: unknown): unknown {
  if (!isPlainObject(parsed) || !isPlainObject(parsed.channel_values)) return deserializeValue(parsed);
  const channels = Object.entries(parsed.channel_values).map(([channel, value]) => [channel, deserializeValue(value)]);
  if (channels.some(([, value]) => value === undefined)) return undefined;
  return { ...parsed, channel_values: Object.fromEntries(channels) };
}
