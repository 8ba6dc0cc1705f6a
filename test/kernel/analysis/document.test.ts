import { expect, test } from "vitest";
import { diagram, documentContracts } from "../../../src/kernel/index.ts";
import { openCafe } from "../cafe.ts";
import { createContractSet, createTrigger } from "./contract-set.ts";

const specialCharacterSet = createContractSet(
  { end: createTrigger({ "request.text": '"]|<b>`#' }, 5, { supervisor: "side", description: "a | b\n<c>" }) },
  { supervisors: { supervisor: { handsOverTo: ["side"] }, side: { fallback: "end" } } },
);

test("the diagram groups nodes by supervisor, and no name or value can break out of a label", () => {
  const flowchart = diagram(specialCharacterSet);
  expect(flowchart).toContain('subgraph s1_group ["side, budget 50"]\n    s1{{"side"}}\n    n0["end"]\n  end');
  expect(flowchart).toContain(
    's1 -->|"priority 5<br/>request.text = #quot;#92;#quot;]#124;#60;b#62;#96;#35;#quot;"| n0',
  );
  expect(flowchart).toContain("s0 ==>|hands over| s1");
  expect(flowchart).toContain("s1 -.->|fallback| n0");
});

test("the reference lists triggers by priority, and each slice with its users and fields", () => {
  const reference = documentContracts(openCafe());
  expect(reference).toContain(diagram(openCafe()));
  expect(reference).toContain('| 100 | `hours` | `request.intent = "hours"` |  |\n| 10 | `take_order` |');
  expect(reference).toContain("Written by `take_order`, `pay`.");
  expect(reference).toContain('| `order.phase` | `"asking"`, `"paying"`, `"served"` | `"asking"` | `"served"` |');
});

test("the reference keeps a row on one line, and lists a union's members apart", () => {
  const reference = documentContracts(specialCharacterSet);
  expect(reference).toContain("| `end` | a \\| b &lt;c> | `side` |");
  expect(reference).toContain('| `task.phase (task.kind = "talk")` | `"draft"`, `"speak"`, `"done"` |');
});
