import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestAgent } from "../support/agent.ts";
import { createOfficeFile, formatParagraph, formatRun } from "../support/office.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test("a script states what a Word document displays, and nothing struck, unchecked or unreadable", async () => {
  const fraction = `<oMath><f><num>${formatRun("1")}</num><den>${formatRun("2")}</den></f></oMath>`;
  const legacyEquation = '<r><object><OLEObject ProgID="Equation.3"/></object></r>';
  const body = [
    `<p>${formatRun("The starting dose for an adult is 50 ")}<r><sym font="Symbol" char="F06D"/></r>${formatRun("g once a day.")}</p>`,
    `<p>${formatRun("The price of one pack is now $")}${formatRun("40", "<strike/>")}${formatRun("25 at every pharmacy.")}</p>`,
    `<p>${formatRun("Children should take ")}${fraction}${formatRun(" tablets with their evening meal.")}</p>`,
    `<p>${formatRun("Infants should receive ")}${legacyEquation}${formatRun(" drops every morning.")}</p>`,
    formatParagraph("☐ The permit for the clinic is approved."),
    formatParagraph("☒ The permit for the clinic is refused."),
  ];
  const directory = createTempDirectory({
    "guide.docx": createOfficeFile("word/d.xml", `<document>${body.join("")}</document>`),
  });
  const { script } = await createTestAgent().make({ sources: [join(directory, "guide.docx")] });
  const narration = script!.beats.map(({ text }) => text).join(" ");
  for (const expected of ["50 micrograms", "$25 ", "1/2 tablets", "is refused"]) expect(narration).toContain(expected);
  expect(JSON.stringify(script)).not.toMatch(/Infants|is approved|unreadable/);
});
