import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CLI_PATH, writeTempFile, createTempDirectory, runTimedProcess } from "./process.ts";
import type { Row } from "./report.ts";

const DOCUMENT_COUNT = 5000;
const VOCABULARY_SIZE = 200_000;
const SYLLABLES = "ba ke li mo nu ra se ti vo zu pa de gor han wil fen".split(" ");
const FACTS = [
  { index: 1234, question: "How tall is the Orlen lighthouse?", text: "The Orlen lighthouse is 47 metres tall." },
  { index: 4321, question: "When did the Tesk ferry first sail?", text: "The Tesk ferry first sailed in 1911." },
] as const;

const readCounterPath = writeTempFile(
  "count-reads.cjs",
  `const files = require("node:fs/promises");
   const { readFile } = files;
   let count = 0;
   files.readFile = (path, ...rest) => ((count += /note-\\d+\\.md$/.test(path)), readFile(path, ...rest));
   require("node:module").syncBuiltinESMExports();
   process.on("exit", () => require("node:fs").writeFileSync("reads", String(count)));`,
);

/** Writes notes of synthetic words with a Zipf-like distribution. Two of the notes contain a fact. */
function writeNotes(kilobytes: number) {
  let seed = 1;
  const nextRandom = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const words = Array.from({ length: VOCABULARY_SIZE }, (_, rank) =>
    Array.from((rank + 16).toString(16), (digit) => SYLLABLES[parseInt(digit, 16)]).join(""),
  );
  const pickWord = () => words[Math.floor(VOCABULARY_SIZE ** nextRandom())];
  const generateSentence = () =>
    `The ${pickWord()} ${pickWord()} of a ${pickWord()} was ${pickWord()} with ${pickWord()} and ${pickWord()} ${pickWord()}.`;
  const directory = createTempDirectory();
  for (let index = 0; index < DOCUMENT_COUNT; index++) {
    let text = `# Note ${index}\n`;
    while (text.length < kilobytes * 1000) text += `\n${Array.from({ length: 7 }, generateSentence).join(" ")}\n`;
    const file = join(directory, String(index % 50), `note-${index}.md`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${text}\n${FACTS.find((fact) => fact.index === index)?.text ?? ""}`);
  }
  return directory;
}

export default async function* (): AsyncIterable<Row> {
  for (const kilobytes of [10, 50]) {
    const [directory, home] = [writeNotes(kilobytes), createTempDirectory()];
    for (const [questionIndex, { question, text }] of FACTS.entries()) {
      const args = ["--require", readCounterPath, CLI_PATH, "research", question, "--from", directory, "--yes"];
      const { seconds, megabytes, stdout, cwd } = await runTimedProcess(args, { env: { CALLSHEET_HOME: home } });
      if (!stdout.includes(text)) throw new Error(`"${question}" was answered with: ${stdout}`);
      const label = `5,000 documents of ${kilobytes} KB, ${questionIndex === 0 ? "first" : "second"} question`;
      const readCount = Number(readFileSync(join(cwd, "reads"), "utf8"));
      yield { label: `${label}: time`, value: seconds, unit: "s" };
      yield { label: `${label}: peak memory`, value: megabytes, unit: "MB", max: 1000 };
      yield {
        label: `${label}: read`,
        value: readCount,
        unit: "files",
        ...(questionIndex === 0 ? { min: DOCUMENT_COUNT } : { max: 0 }),
      };
    }
  }
}
