import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { canConnect, isPrivateAddress } from "../../src/access/address-rules.ts";
import { downloadGrantedUrl } from "../../src/access/download.ts";
import { resolveGrantedPath } from "../../src/access/grant.ts";
import { sourceMessages } from "../../src/messages/sources.ts";
import { startHttpServer } from "../support/http-server.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

test("a directory grant admits its own files, present or to be made, and nothing else", async () => {
  const root = createTempDirectory({ "work/a.md": "a", "work/.env": "x", "other/b.md": "b" });
  const directory = join(root, "work");
  symlinkSync(join(root, "other"), join(directory, "door"));
  symlinkSync(join(root, "other/new.md"), join(directory, "dangling.md"));
  symlinkSync(join(directory, ".env"), join(directory, "plain.md"));
  symlinkSync("loop", join(directory, "loop"));

  expect(await resolveGrantedPath("a.md", { folder: directory })).toBe(join(directory, "a.md"));
  expect(await resolveGrantedPath("new/b.json", { folder: directory })).toBe(join(directory, "new/b.json"));
  for (const path of [
    "../other/b.md",
    "door/b.md",
    "door/new.md",
    "dangling.md",
    "plain.md",
    "loop",
    ".git/config",
    "id_rsa",
    "a.pem",
    "signing.p8",
    "_netrc",
    "KUBECONFIG",
  ]) {
    await expect(resolveGrantedPath(path, { folder: directory }), path).rejects.toMatchObject({ code: "access" });
  }
  expect(await resolveGrantedPath(join(directory, ".env"), "anywhere")).toBe(join(directory, ".env"));
});

test("only addresses on the public internet are public", () => {
  const hidden = [
    "127.0.0.1",
    "0.0.0.0",
    "10.1.2.3",
    "169.254.1.1",
    "100.64.0.1",
    "::1",
    "fd00::1",
    "::ffff:10.0.0.1",
    "::a00:1",
    "64:ff9b::a00:1",
  ];
  expect(hidden.filter(isPrivateAddress)).toEqual(hidden);
  expect(["93.184.216.34", "2606:2800:220:1::1"].filter(isPrivateAddress)).toEqual([]);
});

test("a typed private address is read, but a public one may not lead to it", () => {
  expect(canConnect(["10.0.0.1"], { grant: "anywhere", previousAddresses: [] })).toBe(true);
  expect(canConnect(["10.0.0.1"], { grant: "anywhere", previousAddresses: ["10.0.0.2"] })).toBe(true);
  expect(canConnect(["10.0.0.1"], { grant: "anywhere", previousAddresses: ["93.184.216.34"] })).toBe(false);
  expect(canConnect(["93.184.216.34", "10.0.0.1"], { grant: { folder: "." }, previousAddresses: [] })).toBe(false);
});

test("a directory grant sends no request to a private server, by number or by name", async () => {
  let requests = 0;
  const origin = await startHttpServer((_, response) => response.end(String(++requests)));
  for (const url of [origin, origin.replace("127.0.0.1", "localhost")]) {
    await expect(downloadGrantedUrl(url, { grant: { folder: "." }, maxMegabytes: 1 })).rejects.toMatchObject({
      code: "access",
    });
  }
  expect(requests).toBe(0);
});

test("a stalled download times out, or stops when the caller aborts", async () => {
  const origin = await startHttpServer((_, response) => response.write("a"));
  const options = { grant: "anywhere", maxMegabytes: 1 } as const;
  await expect(downloadGrantedUrl(origin, { ...options, timeoutSeconds: 0.05 })).rejects.toThrow(
    sourceMessages.timedOut("", 0.05).en,
  );
  await expect(downloadGrantedUrl(origin, { ...options, signal: AbortSignal.abort() })).rejects.toMatchObject({
    name: "AbortError",
  });
});
