// Runs one contender's chat in its own process: run-contender.ts CONTENDER TURNS DIRECTORY FILE
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CONTENDERS, type Contender } from "./contenders.ts";
import { getAnswer, getQuestion, REMARK } from "./conversation.ts";
import { InstantModel } from "./instant-model.ts";

export interface Cost {
  milliseconds: number;
  calls: number;
}

export interface RunResult {
  /** The cost of building the agent and sending it the document. */
  setup: Cost;
  turns: Cost[];
  /** The size of its files after the last turn, while they are open. */
  megabytes: number;
  remark: Cost;
}

const [name, count, directory, file] = process.argv.slice(2) as [Contender, string, string, string];
const counter = { turn: 0, calls: 0 };

async function measureCost<Value>(operation: () => Promise<Value>): Promise<[Cost, Value]> {
  counter.calls = 0;
  const before = process.cpuUsage();
  const value = await operation();
  const { user, system } = process.cpuUsage(before);
  return [{ milliseconds: (user + system) / 1000, calls: counter.calls }, value];
}

const openAgent = await CONTENDERS[name]();
const [setup, sendMessage] = await measureCost(() => openAgent({ model: new InstantModel(counter), directory, file }));
const turns: Cost[] = [];
while (++counter.turn <= Number(count)) {
  const [cost, reply] = await measureCost(() => sendMessage(getQuestion(counter.turn)));
  const isCited = name !== "callsheet" || reply.includes("[1] “");
  if (!reply.includes(getAnswer(counter.turn)) || !isCited)
    throw new Error(`Turn ${counter.turn} returned an unexpected reply: ${reply}`);
  turns.push(cost);
}
const files = readdirSync(directory, { recursive: true, encoding: "utf8" });
const megabytes = files.reduce((sum, path) => sum + statSync(join(directory, path)).size, 0) / 1e6;
const [remark] = await measureCost(() => sendMessage(REMARK));
console.log(JSON.stringify({ setup, turns, megabytes, remark } satisfies RunResult));
