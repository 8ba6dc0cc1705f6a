import { readFileSync } from "node:fs";
import { join } from "node:path";
import { generateBook } from "../test/support/documents.ts";
import { CLI_PATH, writeTempFile, runTimedProcess } from "./process.ts";
import { type Row, measureInterleaved } from "./report.ts";

const MULMO = join(import.meta.dirname, "../node_modules/mulmocast/lib/cli/bin.js");
const ARTICLE = join(import.meta.dirname, "../examples/article.en.md");

const createTimer =
  (...args: string[]) =>
  async () =>
    (await runTimedProcess(args)).seconds;

export default async function* (options: { book?: string }): AsyncIterable<Row> {
  const [article, version] = await measureInterleaved(5, [
    createTimer(CLI_PATH, "make", ARTICLE),
    createTimer(MULMO, "--version"),
  ]);
  yield {
    label: "An article with the built-in writer; peer: `mulmo --version`",
    value: article!,
    peer: version,
    unit: "s",
    max: 0.5,
  };

  const text = options.book ? readFileSync(options.book, "utf8") : generateBook(15, 140);
  const [fullBook, firstTenth] = [text, text.slice(0, text.length / 10)].map((content) =>
    writeTempFile("book.md", content),
  );
  const size = `${Math.round(Buffer.byteLength(text) / 1000)} KB`;
  const [long, short] = await measureInterleaved(5, [
    createTimer(CLI_PATH, "make", fullBook!),
    createTimer(CLI_PATH, "make", firstTenth!),
  ]);
  yield { label: `A book of ${size}; peer: its first tenth`, value: long!, peer: short, unit: "s", max: 12 };
  yield {
    label: "Peak memory for the book",
    value: (await runTimedProcess([CLI_PATH, "make", fullBook!])).megabytes,
    unit: "MB",
    max: 400,
  };
}
