import { BaseCheckpointSaver, type CheckpointTuple } from "@langchain/langgraph";
import type { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type { Pool, PoolClient } from "pg";
import type { PostgresDatabase } from "../database.ts";
import { MIGRATION_LOCK_STATEMENTS, runInFencedTransaction, runInTransaction, SCHEMA_NAME } from "./queries.ts";

type SaverArguments<Method extends "getTuple" | "list" | "put" | "putWrites"> = Parameters<PostgresSaver[Method]>;

type SaverOperation<Result> = (saver: PostgresSaver, pool: Pool) => Promise<Result>;

/** Creates LangGraph's saver on `pool`, and creates or migrates its tables. */
export async function initializeSaver(pool: Pool): Promise<PostgresSaver> {
  const { PostgresSaver } = await import("@langchain/langgraph-checkpoint-postgres");
  const saver = new PostgresSaver(pool, undefined, { schema: SCHEMA_NAME });
  await runInTransaction(pool, MIGRATION_LOCK_STATEMENTS, () => saver.setup());
  return saver;
}

/** A copy of `saver` whose statements run in the open transaction of `client`. */
function bindToTransaction(saver: PostgresSaver, client: PoolClient): PostgresSaver {
  const runQuery = async (sql: string, values?: unknown[]): Promise<unknown> =>
    ["BEGIN", "COMMIT", "ROLLBACK"].includes(sql) || client.query(sql, values);
  return Object.create(saver, {
    pool: { value: { query: runQuery, connect: async () => ({ query: runQuery, release() {} }) } },
  });
}

/** One initialization per pool, because each holds a connection while it waits for a second one. */
const savers = new WeakMap<Pool, Promise<PostgresSaver>>();

/** A lazily loaded PostgresSaver that retries after a lost connection. All its writes are idempotent. */
export class RetryingSaver extends BaseCheckpointSaver {
  readonly #use: <Result>(operation: SaverOperation<Result>) => Promise<Result>;

  constructor(database: PostgresDatabase) {
    super();
    this.#use = (operation) =>
      database.runWithRetry(async (pool) => {
        const saver =
          savers.get(pool) ?? initializeSaver(pool).catch((error) => (savers.delete(pool), Promise.reject(error)));
        savers.set(pool, saver);
        return operation(await saver, pool);
      });
  }

  #write<Result>(operation: (saver: PostgresSaver) => Promise<Result>): Promise<Result> {
    return this.#use((saver, pool) =>
      runInFencedTransaction(pool, [], (client) => operation(bindToTransaction(saver, client))),
    );
  }

  getTuple(...args: SaverArguments<"getTuple">): Promise<CheckpointTuple | undefined> {
    return this.#use((saver) => saver.getTuple(...args));
  }

  async *list(...args: SaverArguments<"list">): AsyncGenerator<CheckpointTuple> {
    yield* await this.#use(async (saver) => {
      const tuples: CheckpointTuple[] = [];
      for await (const tuple of saver.list(...args)) tuples.push(tuple);
      return tuples;
    });
  }

  put(...args: SaverArguments<"put">): ReturnType<PostgresSaver["put"]> {
    return this.#write((saver) => saver.put(...args));
  }

  putWrites(...args: SaverArguments<"putWrites">): Promise<void> {
    return this.#write((saver) => saver.putWrites(...args));
  }

  deleteThread(thread: string): Promise<void> {
    return this.#write((saver) => saver.deleteThread(thread));
  }

  /** As in PostgresSaver, the random fraction prevents two forks of a thread from sharing a blob. */
  override getNextVersion(current: number | undefined): number {
    return Math.floor(super.getNextVersion(current)) + Math.random();
  }
}
