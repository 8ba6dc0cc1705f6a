import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { text as textOf } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../mcp/connect.ts";
import { createApiClient } from "../server/client.ts";
import { startMockModel } from "../support/agent.ts";
import { createCli } from "../support/cli.ts";
import { fault } from "../support/model-server.ts";
import { generateItems, generateProse, NOTE } from "./filler.ts";
import { HEAP_CAP } from "./heap-cap.ts";

async function startCappedServer(variables: Record<string, string> = {}) {
  const child = createCli({}, { ...variables, NODE_OPTIONS: HEAP_CAP }).start(["serve", "--port", "0"]);
  const closed = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await closed;
  });
  child.stderr.resume();
  const [link] = await once(createInterface(child.stdout), "line");
  const [url = "", token = ""] = decodeURIComponent(link).split("/#token=");
  const client = createApiClient({ url, token });
  const openThreadUrl = async (path: string) => `${url}/api/threads/${await client.open()}/${path}`;
  const headersFor = (type: string) => ({ authorization: `Bearer ${token}`, "content-type": type });
  async function post(path: string, type: string, body: string) {
    const response = await fetch(await openThreadUrl(path), { method: "POST", headers: headersFor(type), body });
    const text = await response.text();
    return { status: response.status, text, json: JSON.parse(text) };
  }
  /** Sends the headers alone, so an answer shows that the server did not wait for the body. */
  async function announce(path: string, type: string, bytes: number) {
    const headers = { ...headersFor(type), "content-length": bytes };
    const sent = request(await openThreadUrl(path), { method: "POST", headers }).on("error", () => {});
    sent.flushHeaders();
    const [response] = await once(sent, "response");
    return { status: response.statusCode, text: await textOf(response) };
  }
  /** Sends a body with no Content-Length. Unless it `ends`, an answer shows that the server counted as it read. */
  async function stream(path: string, type: string, body: string, { ends }: { ends: boolean }) {
    const sent = request(await openThreadUrl(path), { method: "POST", headers: headersFor(type) }).on(
      "error",
      () => {},
    );
    sent.write(body);
    if (ends) sent.end();
    const [response] = await once(sent, "response");
    return { status: response.statusCode, text: await textOf(response) };
  }
  return { ...client, post, announce, stream };
}

/** A form of exactly that many bytes, whose files share the room evenly. */
function buildForm(files: number, bytes: number) {
  const formatPart = (text: string, index: number) =>
    `--edge\r\ncontent-disposition: form-data; name="file"; filename="${index}.md"\r\n\r\n${text}\r\n`;
  const formatBody = (texts: string[]) => `${texts.map(formatPart).join("")}--edge--\r\n`;
  const availableBytes = bytes - formatBody(generateItems(files, () => "")).length;
  return formatBody(
    generateItems(files, (index) => `${NOTE}\nBay ${index}.`.padEnd(Math.floor((availableBytes + index) / files))),
  );
}

describe("the HTTP server", () => {
  test("takes 1 MB of JSON, and refuses a byte more", async () => {
    const { post, announce, readToEnd } = await startCappedServer();
    const body = JSON.stringify({ text: generateProse(950_000) }).padEnd(1e6);
    expect(await announce("sources", "application/json", 1e6 + 1)).toMatchObject({
      status: 413,
      text: expect.stringMatching(/1 MB/),
    });
    const { status, json } = await post("sources", "application/json", body);
    expect(status).toBe(202);
    expect((await readToEnd(json)).filter(({ type }) => type === "error")).toEqual([]);
  });

  test("takes 50 MB of multipart in 100 files, and refuses a byte or a file more", async () => {
    const { post, announce, readToEnd, get } = await startCappedServer();
    const type = "multipart/form-data; boundary=edge";
    const send = (files: number, bytes: number) => post("make", type, buildForm(files, bytes));
    expect(await announce("make", type, 50e6 + 1)).toMatchObject({ status: 413, text: expect.stringMatching(/50 MB/) });
    expect(await send(101, 1e5)).toMatchObject({ status: 400, text: expect.stringMatching(/files > 100/) });
    const { status, json } = await send(100, 50e6);
    expect(status).toBe(202);
    expect((await readToEnd(json)).at(-1)).toMatchObject({ status: "done" });
    expect((await get("/tasks/mulmo-001")).sources).toHaveLength(100);
  });

  test.each([
    [1, "sources", "application/json", (bytes: number) => JSON.stringify({ text: NOTE }).padEnd(bytes)],
    [50, "make", "multipart/form-data; boundary=edge", (bytes: number) => buildForm(100, bytes)],
  ])("counts a body with no stated length up to %i MB", async (megabytes, path, type, body) => {
    const { stream } = await startCappedServer();
    expect(await stream(path, type, body(megabytes * 1e6 + 1), { ends: false })).toEqual({
      status: 413,
      text: expect.stringContaining(`${megabytes} MB`),
    });
    expect(await stream(path, type, body(megabytes * 1e6), { ends: true })).toMatchObject({ status: 202 });
  });

  test("keeps 16 submissions waiting in a thread and 1,000 in all, and refuses the next", async () => {
    const { send, open } = await startCappedServer((await startMockModel({ reply: () => fault.stall() })).env);
    const submit = (thread: string) => send("POST", `/threads/${thread}/messages`, { text: "Tell me a story" });
    async function fill(count: number) {
      const thread = await open();
      const answers = await Promise.all(generateItems(count, () => submit(thread)));
      expect(answers.map(({ status }) => status)).toEqual(generateItems(count, () => 202));
      return thread;
    }
    expect(await submit(await fill(16))).toMatchObject({ status: 429, text: expect.stringMatching(/16/) });
    for (let waiting = 16; waiting < 1000; waiting += 16) await fill(Math.min(16, 1000 - waiting));
    expect(await submit(await open())).toMatchObject({ status: 429, text: expect.stringMatching(/1,?000/) });
  });

  test("undoes the last 100 of 101 revisions", async () => {
    const { send, get, open, run } = await startCappedServer();
    const body = new FormData();
    body.append("file", new File([NOTE], "a.md"));
    await run(`/threads/${await open()}/make`, body);
    const task = "/tasks/mulmo-001";
    const firstBeat = async () => (await get(`${task}/script`)).beats[0];
    const { id } = await firstBeat();
    for (let take = 1; take <= 101; take++) await send("PATCH", `${task}/beats/${id}`, { text: `Take ${take}.` });
    for (let count = 0; count < 100; count++) expect((await send("POST", `${task}/undo`)).status).toBeLessThan(300);
    expect(await send("POST", `${task}/undo`)).toMatchObject({ status: 409 });
    expect((await firstBeat()).text).toBe("Take 1.");
  });
});

describe("the MCP server", () => {
  const connectCapped = (files: Record<string, string> = {}) => connect(createCli(files, { NODE_OPTIONS: HEAP_CAP }));
  const createTextSource = (size: number, index = 0) => ({ text: generateProse(size + index).slice(index) });
  const REQUEST_OPTIONS = { timeout: 120_000 };

  test("takes 50 items, and refuses more items or characters than its limits", async () => {
    const { call } = await connectCapped();
    const rate = (sources: object[]) => call("rate_sources", { sources }, REQUEST_OPTIONS);
    const listErrors = async (sources: object[]) => (await rate(sources)).results.map(({ error }: any) => error);
    expect((await rate(generateItems(51, (index) => createTextSource(500, index)))).error).toMatch(/1 to 50/);
    expect(await listErrors(generateItems(50, (index) => createTextSource(500, index)))).toEqual(
      generateItems(50, () => undefined),
    );
    expect(await listErrors([createTextSource(1e6 + 1)])).toEqual([expect.stringContaining("1,000,000 characters")]);
    expect(
      await listErrors([...generateItems(3, (index) => createTextSource(1e6, index)), createTextSource(1)]),
    ).toEqual([...generateItems(3, () => undefined), expect.stringContaining("past 3,000,000 characters")]);
  });

  test.each(["extract_facts", "extract_entities", "detect_conflicts"])(
    "runs %s on three items of 1,000,000 characters",
    async (tool) => {
      const { call } = await connectCapped();
      const { results, failed } = await call(
        tool,
        { sources: generateItems(3, (index) => createTextSource(1e6, index)) },
        REQUEST_OPTIONS,
      );
      expect(failed ?? results.filter(({ error }: any) => error)).toEqual([]);
    },
  );

  test("checks 50 citations of three items of 1,000,000 characters, and refuses more", async () => {
    const quote = "The tide turns twice a day.";
    const cite = (source: object | string) => ({ claim: quote, quote, source });
    const buildQuotedText = (size: number, index: number) =>
      `${createTextSource(size - quote.length - 2, index).text}\n\n${quote}`;
    const full = generateItems(3, (index) => ({ text: buildQuotedText(1e6, index) }));
    // Files keep the call small, since each citation carries its source.
    const files = Object.fromEntries(
      generateItems(3, (index) => [`${index}.md`, `# Tides\n\n${buildQuotedText(990_000, index)}`]),
    );
    const { call } = await connectCapped(files);
    const validate = (citations: object[]) => call("validate_citations", { citations }, REQUEST_OPTIONS);
    const sound = expect.objectContaining({ quoted: true, supported: true });
    expect(
      (await validate([{ text: buildQuotedText(1e6 + 1, 0) }, ...full, { text: quote }].map(cite))).results,
    ).toEqual([
      { error: expect.stringContaining("1,000,000 characters") },
      ...generateItems(3, () => sound),
      { error: expect.stringContaining("past 3,000,000 characters") },
    ]);
    expect((await validate(generateItems(50, (index) => cite(`${index % 3}.md`)))).results).toEqual(
      generateItems(50, () => sound),
    );
    expect((await validate(generateItems(51, () => cite("0.md")))).error).toMatch(/1 to 50/);
  });
});

describe("the control room", () => {
  const READER = new URL("../../apps/web/markdown/read-markdown.ts", import.meta.url).href;
  const SCRIPT = `import { text } from "node:stream/consumers";
    const { readMarkdown } = await import(${JSON.stringify(READER)});
    const texts = JSON.parse(await text(process.stdin));
    console.log(JSON.stringify(texts.map((each) => readMarkdown(each)?.at(-1).type ?? "as typed")));`;
  /** The header and the rule under it count as one row of ten cells. */
  const buildTable = (rows: number) =>
    `${"|a".repeat(10)}|\n${"|-".repeat(10)}|${`\n${"|1".repeat(10)}|`.repeat(rows)}`;

  test("reads Markdown of 1,000,000 characters or 100,000 cells, and leaves more as typed", () => {
    const buildLongText = (size: number) => `${generateProse(size - 7)}\n\n# End`;
    const read = execFileSync(process.execPath, [HEAP_CAP, "--import", "tsx", "--input-type=module", "-e", SCRIPT], {
      input: JSON.stringify([buildLongText(1e6), buildLongText(1e6 + 1), buildTable(9999), buildTable(10_000)]),
      encoding: "utf8",
      timeout: 120_000,
    });
    expect(JSON.parse(read)).toEqual(["heading", "as typed", "table", "as typed"]);
  });
});
