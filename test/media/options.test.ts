import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { renderMessages } from "../../src/messages/render.ts";
import { createCli } from "../support/cli.ts";
import { formatScript } from "../support/media.ts";

const BEAT = { text: "Tides turn.", image: { type: "textSlide", slide: { title: "Tides" } } };
const FILES = {
  "tides.json": formatScript([BEAT, { ...BEAT, hidden: true }, BEAT]),
  "long.json": formatScript([{ ...BEAT, duration: 1e9 }]),
};

test.each([
  ...["0", "2", "3-1", "1-4", "1,3", ""].map((range) => [
    ["tides.json", "--beats", range],
    renderMessages.badRange(range, 3),
  ]),
  [["tides.json", "--draft"], renderMessages.videoOnly("draft")],
  [["long.json"], renderMessages.tooLong("long.json", 12)],
] as [string[], { en: string }][])("render %j is refused, and writes nothing", async (args, message) => {
  const { run, directory } = createCli(FILES);
  expect((await run(["render", ...args, "--to", "mp3"])).stderr).toContain(message.en);
  expect(readdirSync(directory)).toHaveLength(2);
});
