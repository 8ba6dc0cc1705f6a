import type { BaseCheckpointSaver } from "@langchain/langgraph";
import type { Database } from "./database.ts";
import { RetryingSaver } from "./postgres/retrying-saver.ts";
import { PreparedSaver } from "./sqlite/prepared-saver.ts";

/** A separate module, so that commands without a graph do not load LangGraph. */
export function createCheckpointer(database: Database): BaseCheckpointSaver {
  return database.kind === "sqlite" ? new PreparedSaver(database) : new RetryingSaver(database);
}
