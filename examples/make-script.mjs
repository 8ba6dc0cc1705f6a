// Run with: node examples/make-script.mjs
import { fileURLToPath } from "node:url";
import { Command } from "@langchain/langgraph";
import { createCallsheet } from "callsheet";

const article = fileURLToPath(new URL("article.en.md", import.meta.url));
const graph = createCallsheet();
const thread = { configurable: { thread_id: crypto.randomUUID() } };

// One call, no questions.
const { response } = await graph.invoke({ make: { sources: [article], minutes: 2 } }, thread);
if (response.error) throw new Error(response.error.message);
console.log(`"${response.script.title}" has ${response.script.beats.length} beats.\n`);

// The same in conversation. Each question arrives as an interrupt.
let state = await graph.invoke({ messages: [{ role: "user", content: "Make a podcast" }] }, thread);
for (const answer of [article, "that's all"]) {
  console.log(`${state.__interrupt__[0].value.text}\n> ${answer}\n`);
  state = await graph.invoke(new Command({ resume: answer }), thread);
}
console.log(`${state.__interrupt__[0].value.text}\n> approve\n`);

// A stream shows the work as it happens.
const stream = await graph.stream(new Command({ resume: "approve" }), { ...thread, streamMode: ["custom", "values"] });
for await (const [mode, chunk] of stream) {
  if (mode === "values") state = chunk;
  else if (chunk.type === "progress") console.log(`${chunk.text}…`);
}
console.log(state.response.text);
