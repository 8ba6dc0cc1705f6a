import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type CallsheetOptions, createCallsheet } from "../../graphs/index.ts";
import { type ModelServerOptions, startModelServer } from "./model-server.ts";
import { scriptModel } from "./script-model.ts";
import { createTempDirectory } from "./temp-directory.ts";

export const ARTICLE = join(import.meta.dirname, "../../examples/article.en.md");
export const ARTICLE_JA = join(import.meta.dirname, "../../examples/article.ja.md");

/** A mock model server for this test, and the options that point Callsheet at it. */
export async function startMockModel(options: Partial<ModelServerOptions> = {}) {
  const server = await startModelServer({ reply: scriptModel, ...options });
  onTestFinished(server.close);
  return { ...server, options: { baseUrl: server.url, model: "mock-model" } };
}

/** The prompts among the first `count` that were sent again after them. */
export function findRepeatedPrompts(requests: { prompt: string }[], count: number) {
  return findRepeatedRequests(requests, count).map(({ prompt }) => prompt);
}

/** The requests after the first `count` whose prompt is that of one of the first `count`. */
export function findRepeatedRequests<Request extends { prompt: string }>(requests: Request[], count: number) {
  const earlierPrompts = new Set(requests.slice(0, count).map(({ prompt }) => prompt));
  return requests.slice(count).filter(({ prompt }) => earlierPrompts.has(prompt));
}

/** The agent with a new home directory. Every call builds a new graph, as a new process would. */
export function createTestAgent(options: CallsheetOptions = {}) {
  const home = options.home ?? createTempDirectory();
  const createGraph = () => createCallsheet({ ...options, home });
  const getConfig = (thread: string) => ({ configurable: { thread_id: thread } });
  const send = async (content: string, thread = "chat") => {
    const state = await createGraph().invoke({ messages: [{ role: "user", content }] }, getConfig(thread));
    return { ...state, reply: state.response.text ?? "", question: state.__interrupt__?.[0]?.value.text };
  };
  return {
    home,
    createGraph,
    getConfig,
    send,
    make: async (make: object, thread: string = crypto.randomUUID()) =>
      (await createGraph().invoke({ make }, getConfig(thread))).response,
    /** Sends each line, and returns the state after the last. */
    sendAll: async (...lines: string[]) => {
      for (const line of lines.slice(0, -1)) await send(line);
      return send(lines.at(-1)!);
    },
  };
}
