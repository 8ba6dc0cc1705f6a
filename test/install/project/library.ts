// A user's program. It is compiled and run in a project where the package is installed.
import { BaseMessage } from "@langchain/core/messages";
import { CompiledStateGraph } from "@langchain/langgraph";
import { createCallsheet, defineTool } from "callsheet";
import { createRuntime, openStore } from "callsheet/runtime";
import { z } from "zod";

const countWords = defineTool({
  name: "count_words",
  description: "Counts the words of a text.",
  input: z.object({ text: z.string() }),
  effect: "read",
  run: async ({ text }) => String(text.split(" ").length),
});
const home = "data";
const graph = createCallsheet({ home, tools: [countWords] });
const make = { sources: ["article.en.md"], minutes: 1 };
const { response } = await graph.invoke({ make }, { configurable: { thread_id: "a" } });
const hello = { messages: [{ role: "user", content: "help" }] };
const { messages } = await graph.invoke(hello, { configurable: { thread_id: "b" } });

const runtime = await createRuntime({ graph, store: openStore(home) });
const submission = await runtime.submit("c", { input: { make } });
let hasRunEnded = false;
for await (const event of runtime.events("c")) {
  hasRunEnded = event.type === "end" && event.submission === submission;
  if (hasRunEnded) break;
}
await runtime.close();

console.log(
  JSON.stringify({
    status: response.status,
    hasBeats: (response.script?.beats.length ?? 0) > 2,
    isUsersGraph: graph instanceof CompiledStateGraph,
    isUsersMessage: Object.prototype.isPrototypeOf.call(BaseMessage.prototype, messages.at(-1) ?? {}),
    hasRunEnded,
  }),
);

/** Were the types lost on the way, these would compile. */
export async function mistakes(): Promise<void> {
  // @ts-expect-error
  await graph.invoke({ make: { sources: 1 } });
  // @ts-expect-error
  console.log(response.script?.beats[0]?.speech);
  // @ts-expect-error
  await runtime.submit(1, { input: {} });
}
