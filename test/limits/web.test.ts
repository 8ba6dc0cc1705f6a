import { readFileSync, writeFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { startHttpServer } from "../support/http-server.ts";
import { startLoopbackWeb } from "../support/loopback-web.ts";
import { formatParagraph, formatRelationships } from "../support/office.ts";
import { createPdf, formatPdfLine } from "../support/pdf.ts";
import { NOTE } from "./filler.ts";
import { getRelativeCpuTime, runWithHeapCap } from "./heap-cap.ts";

/** For a rejected input, as a multiple of the smallest `make`. */
const MAX_RELATIVE_CPU_TIME = 12;
const RESEARCH = ["research", "When does the tide turn?", "-y", "--depth", "quick"];

/** Sends that many bytes without announcing their number, so that they have to be counted. */
const createPaddedListener =
  (type: string, start: string | Uint8Array, bytes: number): RequestListener =>
  (_, response) => {
    response.writeHead(200, { "content-type": type }).write(start);
    response.end(Buffer.alloc(bytes - start.length, " "));
  };
const servePdf = (line: string, bytes: number) =>
  createPaddedListener("application/pdf", createPdf([formatPdfLine(line, 50, 200)]), bytes);
const serveHtml = (line: string, bytes: number) =>
  createPaddedListener("text/html", `<h1>Tides</h1><p>${line}</p>`, bytes);

/** A Word file of exactly that many bytes, most of them in an attachment. */
function serveDocx(line: string, bytes: number) {
  const pack = (filling: number) =>
    zipSync(
      {
        "_rels/.rels": Buffer.from(formatRelationships("officeDocument:word/d.xml")),
        "word/d.xml": Buffer.from(`<d>${formatParagraph(line)}</d>`),
        "word/embeddings/a.bin": Buffer.alloc(filling),
      },
      { level: 0 },
    );
  const type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
  return createPaddedListener(type, pack(bytes - pack(0).length), bytes);
}

test("a download may have 200 MB and no more", async () => {
  const download = async (bytes: number) =>
    runWithHeapCap({ args: ["extract", await startHttpServer(servePdf("The tide turns twice a day.", bytes))] });
  const past = await download(200e6 + 1);
  expect(past.stderr).toMatch(/\b200 MB/);
  expect(await getRelativeCpuTime(past.seconds)).toBeLessThan(MAX_RELATIVE_CPU_TIME);
  expect((await download(200e6)).stdout).toContain("twice a day");
});

test("a download follows 10 redirects and no more", async () => {
  const origin = await startHttpServer(({ url = "" }, response) => {
    const left = Number(url.slice(1));
    response.writeHead(left ? 302 : 200, { location: `/${left - 1}`, "content-type": "text/markdown" }).end(NOTE);
  });
  expect((await runWithHeapCap({ args: ["extract", `${origin}/11`] })).stderr).toMatch(/more than 10 times/);
  expect((await runWithHeapCap({ args: ["extract", `${origin}/10`] })).stdout).toContain("twice a day");
});

test("a download that never ends is given up after 30 seconds", async () => {
  const origin = await startHttpServer((_, response) => response.writeHead(200).write(NOTE));
  expect((await runWithHeapCap({ args: ["extract", origin] })).stderr).toMatch(/\b30 seconds/);
});

test("research reads a page of 5 MB and a PDF or Office file of 20 MB, and names larger ones", async () => {
  const pages = {
    "/at.html": serveHtml("The tide turns at noon in the north bay.", 5e6),
    "/past.html": serveHtml("The tide turns at dusk in the south bay.", 5e6 + 1),
    "/at.pdf": servePdf("Pilots say that the tide will turn twice a day.", 20e6),
    "/past.pdf": servePdf("The tide turns at dawn in the west bay.", 20e6 + 1),
    "/at.docx": serveDocx("Under the old bridge the tide turns an hour late.", 20e6),
    "/past.docx": serveDocx("The tide turns at midnight in the east bay.", 20e6 + 1),
  };
  const results = Object.keys(pages);
  const web = await startLoopbackWeb(pages, { search: () => results });
  onTestFinished(web.close);
  const { stdout, stderr, code } = await runWithHeapCap({ args: RESEARCH, variables: web.env });
  expect(stderr).toMatch(/past\.html.*\b5 MB/);
  expect(stderr).toMatch(/past\.pdf.*\b20 MB/);
  expect(stderr).toMatch(/past\.docx.*\b20 MB/);
  expect(stdout).toContain("an hour late");
  expect(stdout).toContain("at noon");
  expect(stdout).toContain("twice a day");
  expect(code).toBe(0);
});

test("a report's files may have 20 MB and no more", async () => {
  const web = await startLoopbackWeb({ "/tides.md": NOTE });
  onTestFinished(web.close);
  const { directory, home } = await runWithHeapCap({ args: [...RESEARCH, "-o", "report"], variables: web.env });
  const run = (...args: string[]) => runWithHeapCap({ args, variables: { ...web.env, CALLSHEET_HOME: home } });
  const report = join(directory, "report");
  const [readme, findings] = [join(report, "README.md"), join(report, "findings.json")];
  const original = readFileSync(readme);
  const remark = `\n<!-- ${"slack water ".repeat(80)}-->\n`;
  const grow = (path: string, start: Buffer, filling: string, bytes: number) =>
    writeFileSync(path, Buffer.concat([start, Buffer.from(filling), Buffer.alloc(bytes, " ")], bytes));
  grow(readme, original, remark.repeat(Math.floor((20e6 - original.length) / remark.length)), 20e6);
  grow(findings, readFileSync(findings), "", 20e6);
  const checked = await run("check", report);
  expect(checked.code, checked.stdout + checked.stderr).toBe(0);
  expect((await run("research", "--findings", findings)).stdout).toContain("twice a day");
  grow(readme, original, "", 20e6);
  const endless = await run("check", report);
  expect(endless.stdout + endless.stderr).toMatch(/README\.md.*block of millions of characters/);
  grow(readme, original, "", 20e6 + 1);
  const past = await run("check", report);
  expect(past.stdout + past.stderr).toMatch(/README\.md.*over 20 MB/);
  expect(await getRelativeCpuTime(past.seconds)).toBeLessThan(MAX_RELATIVE_CPU_TIME);
});

test("a search service's answer may have 5 MB and no more", async () => {
  const web = await startLoopbackWeb({ "/tides.md": NOTE });
  onTestFinished(web.close);
  const answer = JSON.stringify({ results: [{ url: `${web.origin}/tides.md`, title: "Tides", content: NOTE }] });
  const search = async (bytes: number) =>
    runWithHeapCap({
      args: RESEARCH,
      variables: {
        ...web.env,
        CALLSHEET_SEARXNG_URL: await startHttpServer(createPaddedListener("application/json", answer, bytes)),
      },
    });
  const past = await search(5e6 + 1);
  expect(past.stderr).toMatch(/\b5 MB/);
  expect(web.requests).toEqual([]);
  expect((await search(5e6)).stdout).toContain("twice a day");
});

test("a model server's reply may have 100 MB and no more", async () => {
  const chunk = { choices: [{ index: 0, delta: { content: "Slack water." }, finish_reason: "stop" }] };
  const end = `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
  async function ask(bytes: number) {
    const comments = Buffer.alloc(bytes - end.length - 2, `: ${"waiting ".repeat(1000)}\n\n`);
    const origin = await startHttpServer((_, response) =>
      response.writeHead(200, { "content-type": "text/event-stream" }).end(`${comments.toString()}\n\n${end}`),
    );
    const variables = { OPENAI_BASE_URL: origin, CALLSHEET_MODEL: "mock-model" };
    return runWithHeapCap({ args: ["run", "Say when to sail", "--type", "code"], variables });
  }
  expect((await ask(100e6)).stdout).toContain("Slack water.");
  expect((await ask(100e6 + 1)).stderr).toMatch(/100 MB/);
});
