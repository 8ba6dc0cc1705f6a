import { MemorySaver } from "@langchain/langgraph";
import { expect, test } from "vitest";
import { describeTraces, explain } from "../../../src/kernel/index.ts";
import { openCafe } from "../cafe.ts";
import { createContractSet, createTrigger } from "./contract-set.ts";

const supervisors = { supervisor: { handsOverTo: ["stage"], fallback: "chat" }, stage: {} };
const set = createContractSet(
  {
    chat: { triggers: [] },
    speak: createTrigger({ "task.phase": "speak" }, 10, { supervisor: "stage" }),
    stop: createTrigger({ "request.intent": "stop", "kernel.fresh": true }, 100),
    mend: createTrigger({ "kernel.failure.node": "speak" }),
  },
  { supervisors },
);

test("one path is enough to follow a state through a hand-over", () => {
  expect(describeTraces(explain(set, { task: { phase: "speak" } }))).toBe(
    [
      "supervisor → speak, by way of stage (rule: the only match at priority 10)",
      '  ✗ 100 stop, trigger 1: needs request.intent = "stop", but it is "message"',
      "  ✓  10 speak, trigger 1: matched",
      '  ✗   0 mend, trigger 1: needs kernel.failure.node = "speak", but it is null',
      "",
      'stage → speak (handover: "supervisor" chose it)',
    ].join("\n"),
  );
});

test.each([
  [{ request: { intent: "stop" } }, "command", "stop"],
  [{ request: { text: "hello" } }, "fallback", "chat"],
  [{ request: { intent: "stop" }, kernel: { fresh: false } }, "terminal", "__end__"],
  [{ request: { intent: "stop" }, kernel: { failure: { node: "speak" } } }, "rule", "mend"],
  [{ task: { phase: "speak" }, kernel: { steps: { stage: 50 } } }, "over_budget", "__end__"],
])("%j is decided as %s", (state, kind, winner) => {
  expect(explain(set, state)).toMatchObject([{ kind, winner }]);
});

test("a tie says among which nodes a model would choose", () => {
  const traces = explain(createContractSet({ a: {}, b: {} }));
  expect(traces).toMatchObject([{ tied: ["a", "b"] }]);
  expect(describeTraces(traces)).toContain("a, b");
});

test.each([
  [{ tsak: null }, /tsak.*"task"/],
  [{ task: { kind: "talk", phase: "edit" } }, /task\.phase.*"edit".*"draft", "speak", "done"/],
  [{ notes: { flag: "yes" } }, /notes\.flag.*"yes"/],
])("the impossible state %j is refused", (state, message) => {
  expect(() => explain(set, state)).toThrow(message);
});

test("saved states and checkpoints explain the decisions that the run made", async () => {
  const checkpointer = new MemorySaver();
  const graph = openCafe({ checkpointer });
  const thread = { configurable: { thread_id: "t" } };
  for (const input of ["hello", "juice", "tea", "hours?", "2"]) await graph.invoke({ input }, thread);
  const history = [];
  for await (const snapshot of graph.getStateHistory(thread)) history.unshift(snapshot);

  const kinds = new Set();
  for (const [index, snapshot] of history.entries()) {
    if (snapshot.next[0] !== "supervisor") continue;
    const { decision } = history[index + 1]!.values.kernel;
    kinds.add(decision.kind);
    const tuple = await checkpointer.getTuple(snapshot.config);
    for (const saved of [snapshot.values, JSON.parse(JSON.stringify(snapshot)), tuple!, tuple!.checkpoint])
      expect(explain(graph, saved)).toMatchObject([decision]);
  }
  expect(kinds).toEqual(new Set(["rule", "terminal", "invalid_answer", "answer", "command"]));
});
