import { expect, test } from "vitest";
import { accessMessages } from "../../src/messages/sources.ts";
import { readSource } from "../../src/sources/read-source.ts";
import { webFetchTool } from "../../src/tools/built-in-tools.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test.each(["file:///a.md", "a.md", "ftp://example.com/a", "data:text/plain,a"])("%s is no web address", (url) => {
  expect(webFetchTool.input.safeParse({ url }).success).toBe(false);
});

test("a private address is never reached, however it is spelt", async () => {
  let requestCount = 0;
  const { port } = new URL(await startHttpServer((_, response) => response.end(String(++requestCount))));
  const context = {
    task: "t",
    call: "c",
    folder: createTempDirectory(),
    signal: new AbortController().signal,
    stream: async () => {},
  };
  for (const start of ["http://127.0.0.1", "http://localhost", "http://2130706433", "http:127.0.0.1"])
    await expect(webFetchTool.run({ url: `${start}:${port}/` }, context)).rejects.toMatchObject({ code: "access" });
  expect(requestCount).toBe(0);
});

test("a download held to its host follows redirects within it, and sends nothing to another", async () => {
  let requestCount = 0;
  const other = (await startHttpServer((_, response) => response.end(`Visit ${++requestCount}.`))).replace(
    "127.0.0.1",
    "localhost",
  );
  const redirects: Record<string, string> = { "/near": "/page", "/far": "/away", "/away": `${other}/b` };
  const origin = await startHttpServer(({ url = "" }, response) => {
    const location = redirects[url];
    response.writeHead(location ? 302 : 200, location ? { location } : {}).end("The page.");
  });
  const readUrl = (path: string, sameHost: boolean) => readSource(origin + path, { grant: "anywhere", sameHost });

  expect(await readUrl("/near", true)).toMatchObject({ url: `${origin}/page` });
  await expect(readUrl("/far", true)).rejects.toThrow(accessMessages.otherHost(`${origin}/far`, `${other}/b`).en);
  expect(requestCount).toBe(0);
  expect((await readUrl("/far", false)).text).toContain("Visit 1.");
});

test("a signed download on another host can be asked for, and its signature is not kept with the source", async () => {
  const files = await startHttpServer(({ url }, response) =>
    response.end(url === "/a?sig=abc" ? "The file." : "Unsigned."),
  );
  const other = files.replace("127.0.0.1", "localhost");
  const origin = await startHttpServer((_, response) =>
    response.writeHead(302, { location: `${other}/a?sig=abc` }).end(),
  );
  const readUrl = (address: string) => readSource(address, { grant: "anywhere", sameHost: true });

  await expect(readUrl(origin)).rejects.toThrow(`${other}/a?sig=abc`);
  expect(await readUrl(`${other}/a?sig=abc`)).toMatchObject({ text: "# a\n\nThe file.\n", url: `${other}/a` });
});
