import { join } from "node:path";
import { RemoveMessage, type BaseMessage } from "@langchain/core/messages";
import { Command, interrupt, MessagesAnnotation, REMOVE_ALL_MESSAGES, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { DOCUMENT, getExcerpt } from "./conversation.ts";
import { WINDOW_TOKENS, type InstantModel } from "./instant-model.ts";

/** Sends one message, and resolves to the reply. */
type SendMessage = (text: string) => Promise<string>;
/** Builds an agent that stores its files in `directory`, and sends it the document, of which `file` is a copy. */
type OpenAgent = (options: { model: InstantModel; directory: string; file: string }) => Promise<SendMessage>;

const SYSTEM = "Answer questions about the document briefly, and cite it.";
const WINDOW_MESSAGES = 12;

const thread = { configurable: { thread_id: "chat" } };
const createSaver = (directory: string) => SqliteSaver.fromConnString(join(directory, "checkpoints.db"));
const createInput = (content: string) => ({ messages: [{ role: "user", content }] });

function createSender(agent: {
  invoke(input: any, config: typeof thread): Promise<{ messages: BaseMessage[] }>;
}): SendMessage {
  return async (text) => (await agent.invoke(createInput(text), thread)).messages.at(-1)!.text;
}

async function sendDocument(sendMessage: SendMessage) {
  await sendMessage(`Here is the document.\n\n${DOCUMENT}`);
  return sendMessage;
}

/** Each loads its libraries first, so that no import is counted. */
export const CONTENDERS = {
  async callsheet() {
    const { createCallsheet } = await import("callsheet");
    return async ({ model, directory, file }) => {
      const sendMessage = createSender(createCallsheet({ model, home: directory, contextTokens: WINDOW_TOKENS }));
      await sendMessage("make a script");
      await sendMessage(file);
      return sendMessage;
    };
  },

  async createAgent() {
    const { createAgent } = await import("langchain");
    return ({ model, directory }) =>
      sendDocument(
        createSender(createAgent({ model, tools: [], systemPrompt: SYSTEM, checkpointer: createSaver(directory) })),
      );
  },

  async deepagents() {
    const { createDeepAgent } = await import("deepagents");
    return ({ model, directory }) =>
      sendDocument(
        createSender(createDeepAgent({ model, systemPrompt: SYSTEM, checkpointer: createSaver(directory) })),
      );
  },

  async supervisor() {
    const { createSupervisor } = await import("@langchain/langgraph-supervisor");
    const { createReactAgent } = await import("@langchain/langgraph/prebuilt");
    return ({ model: llm, directory }) => {
      const agents = ["reader", "writer", "editor"].map((name) =>
        createReactAgent({ llm, tools: [], name, prompt: SYSTEM }),
      );
      const team = createSupervisor({ agents, llm, prompt: "Hand each request to one of your team." });
      return sendDocument(createSender(team.compile({ checkpointer: createSaver(directory) })));
    };
  },

  async tuned() {
    const { createAgent, createMiddleware } = await import("langchain");
    return async ({ model, directory }) => {
      const windowMiddleware = createMiddleware({
        name: "Lean",
        beforeModel: ({ messages }) =>
          messages.length > WINDOW_MESSAGES
            ? { messages: [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), ...messages.slice(-WINDOW_MESSAGES)] }
            : undefined,
        wrapModelCall: (request, handler) =>
          handler({ ...request, systemPrompt: `${SYSTEM}\n\n${getExcerpt(model.counter.turn)}` }),
      });
      return createSender(
        createAgent({ model, tools: [], middleware: [windowMiddleware], checkpointer: createSaver(directory) }),
      );
    };
  },

  /** A baseline: LangGraph's own cost for the steps of Callsheet's turn, with one model call and no history. */
  async steps() {
    return async ({ model, directory }) => {
      const isAnswered = ({ messages }: typeof MessagesAnnotation.State) => messages.at(-1)!.type === "ai";
      const graph = new StateGraph(MessagesAnnotation)
        .addNode("receive", ({ messages }) => ({
          messages: [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), messages.at(-1)!],
        }))
        .addNode(
          "supervisor",
          (state: typeof MessagesAnnotation.State) =>
            new Command({ goto: isAnswered(state) ? "wait" : "conversation" }),
          {
            ends: ["wait", "conversation"],
          },
        )
        .addNode("conversation", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
        .addNode("wait", () => interrupt("Any more sources?"))
        .addEdge(START, "receive")
        .addEdge("receive", "supervisor")
        .addEdge("conversation", "supervisor");
      return createSender(graph.compile({ checkpointer: createSaver(directory) }));
    };
  },
} satisfies Record<string, () => Promise<OpenAgent>>;

export type Contender = keyof typeof CONTENDERS;
