// Runs one contender's loop in its own process: run-contender.ts CONTENDER STEPS DIRECTORY EFFECT
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { z } from "zod";
import { WINDOW_TOKENS } from "../chat/instant-model.ts";

export interface RunResult {
  seconds: number;
  /** The size of its files after the last step, while they are open. */
  megabytes: number;
}

const RESULT_BYTES = 4096;
const GOAL = "Read every page.";
const DONE = "All pages are read.";

const [name, count, directory, effect] = process.argv.slice(2) as [
  keyof typeof CONTENDERS,
  string,
  string,
  "read" | "execute",
];
const steps = Number(count);
const thread = { configurable: { thread_id: "loop" } };
const toolInfo = { name: "read_page", description: "Reads a page." };
const input = z.object({ page: z.number() });
const getPage = (page: number) =>
  `Page ${page} tells of rivers, locks and the boats that pass them. `.repeat(80).slice(0, RESULT_BYTES);
const readPage = async ({ page }: z.infer<typeof input>) => getPage(page);

/** Checks that the previous page is complete in the prompt, then requests the next one without delay. */
class PageReaderModel extends BaseChatModel {
  page = 0;

  _llmType() {
    return "instant";
  }

  override bindTools() {
    return this;
  }

  async _generate(messages: BaseMessage[]) {
    if (this.page > 0 && messages.at(-1)!.text !== getPage(this.page)) throw new Error(`Page ${this.page} is missing.`);
    const page = ++this.page;
    const call = { id: `call_${page}`, name: toolInfo.name, args: { page } };
    const message = new AIMessage(page > steps ? DONE : { content: "", tool_calls: [call] });
    return { generations: [{ text: message.text, message }] };
  }
}

/** Each loads its libraries first. Callsheet's tools load within the loop, and are counted. */
const CONTENDERS = {
  async callsheet() {
    const { createCallsheet, defineTool } = await import("callsheet");
    return async () => {
      const tools = [defineTool({ ...toolInfo, input, effect, run: readPage })];
      const graph = createCallsheet({
        model: new PageReaderModel({}),
        home: directory,
        contextTokens: WINDOW_TOKENS,
        tools,
      });
      const { response } = await graph.invoke(
        { run: { instruction: GOAL, dir: directory, allow: [toolInfo.name] } },
        thread,
      );
      return response.error?.message ?? response.text;
    };
  },

  async createAgent() {
    const { createAgent, tool } = await import("langchain");
    const { SqliteSaver } = await import("@langchain/langgraph-checkpoint-sqlite");
    return async () => {
      const checkpointer = SqliteSaver.fromConnString(join(directory, "checkpoints.db"));
      const agent = createAgent({
        model: new PageReaderModel({}),
        tools: [tool(readPage, { ...toolInfo, schema: input })],
        checkpointer,
      });
      const { messages } = await agent.invoke({ messages: GOAL }, { ...thread, recursionLimit: 3 * steps });
      return messages.at(-1)!.text;
    };
  },
};

const runLoop = await CONTENDERS[name]();
const before = process.cpuUsage();
const reply = await runLoop();
const { user, system } = process.cpuUsage(before);
if (reply !== DONE) throw new Error(`The loop returned an unexpected reply: ${reply}`);
const files = readdirSync(directory, { recursive: true, encoding: "utf8" });
const megabytes = files.reduce((sum, path) => sum + statSync(join(directory, path)).size, 0) / 1e6;
console.log(JSON.stringify({ seconds: (user + system) / 1e6, megabytes } satisfies RunResult));
