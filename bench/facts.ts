import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parsePastedSource } from "../src/sources/read-source.ts";
import type { Source } from "../src/sources/source.ts";
import { splitSentences } from "../src/text/sentences.ts";
import { alterNumber, findIssueMessages, measureDetection } from "../test/mulmo/measure-detection.ts";
import type { Row } from "./report.ts";

const MEASURES = {
  faithful: { label: "Faithful paraphrases flagged", max: 5 },
  alteredNumbers: { label: "Altered numbers caught", min: 95 },
  alteredNames: { label: "Altered names caught", min: 95 },
  swappedNumbers: { label: "Numbers swapped with another of the source, caught" },
  swappedNames: { label: "Names swapped with another of the source, caught" },
};

const sampleSchema = z.object({ source: z.string(), summary: z.string(), annotations: z.array(z.unknown()) });
const batchSchema = z
  .object({ samples: z.array(sampleSchema) })
  .transform(({ samples }) => samples)
  .or(z.array(sampleSchema));
const qagsSchema = z.object({
  article: z.string(),
  summary_sentences: z.array(
    z.object({ sentence: z.string(), responses: z.array(z.object({ response: z.string() })) }),
  ),
});

interface LabelledDocument {
  source: Source;
  /** The sentences of each faithful summary. */
  summaries: string[][];
}

/** Digits that are neither part of a word, such as "COVID-19", nor a list marker. */
const NUMBER = /(?<![\w.,]|[A-Za-z]-)(?!\d\. )\d+(?:[.,]\d+)*/g;
const AUXILIARY = /\b(is|was|are|were|will|has(?= been)|have(?= been)) (?!not\b|no\b)/;

/** The sources of a FaithBench checkout, each with the sentences of the summaries that no annotator marked. */
function loadFaithBench(directory: string): LabelledDocument[] {
  const dataDirectory = join(directory, "data_for_release");
  const samples = readdirSync(dataDirectory)
    .toSorted((first, second) => first.localeCompare(second, "en", { numeric: true }))
    .flatMap((file) => batchSchema.parse(JSON.parse(readFileSync(join(dataDirectory, file), "utf8"))));
  return Array.from(new Set(samples.map(({ source }) => source)), (text) => ({
    source: parsePastedSource(text),
    summaries: samples.flatMap(({ source, summary, annotations }) =>
      source === text && annotations.length === 0 ? [splitSentences(summary.trim())] : [],
    ),
  }));
}

/** The articles of a QAGS checkout, each with the summary sentences that all of its annotators found supported. */
function loadQags(directory: string): LabelledDocument[] {
  return ["mturk_cnndm.jsonl", "mturk_xsum.jsonl"]
    .flatMap((file) =>
      readFileSync(join(directory, "data", file), "utf8")
        .trim()
        .split("\n"),
    )
    .map((line) => qagsSchema.parse(JSON.parse(line)))
    .map(({ article, summary_sentences: labelled }) => ({
      source: parsePastedSource(article),
      summaries: [
        labelled.flatMap(({ sentence, responses }) =>
          responses.every(({ response }) => response === "yes") ? sentence : [],
        ),
      ].filter(({ length }) => length > 0),
    }));
}

async function* measureDataset(name: string, documents: LabelledDocument[]): AsyncIterable<Row> {
  const flags: Record<"sentences" | "summaries" | "numbers" | "negations", boolean[]> = {
    sentences: [],
    summaries: [],
    numbers: [],
    negations: [],
  };
  for (const { source, summaries } of documents) {
    const listFlags = async (texts: string[]) =>
      (await findIssueMessages(texts, source)).map(({ length }) => length > 0);
    for (const summary of summaries) {
      const isFlagged = await listFlags(summary);
      flags.sentences.push(...isFlagged);
      flags.summaries.push(isFlagged.includes(true));
      const alteredTexts = summary
        .filter((_, index) => !isFlagged[index])
        .flatMap((text) =>
          Array.from(
            text.matchAll(NUMBER),
            ({ 0: digits, index }) =>
              text.slice(0, index) + alterNumber(digits, index) + text.slice(index + digits.length),
          ).filter((altered) => altered !== text),
        );
      flags.numbers.push(...(await listFlags(alteredTexts)));
    }
    const negatableTexts = splitSentences(source.text).filter((text) => AUXILIARY.test(text));
    flags.negations.push(...(await listFlags(negatableTexts.map((text) => text.replace(AUXILIARY, "$1 not ")))));
  }
  const createRow = (label: string, results: boolean[]): Row => {
    const count = results.filter(Boolean).length;
    return {
      label: `${name}: ${label}, ${count} of ${results.length}`,
      value: (100 * count) / results.length,
      unit: "%",
    };
  };
  yield { ...createRow("faithful sentences flagged", flags.sentences), max: 4 };
  yield createRow("faithful summaries with a flagged sentence", flags.summaries);
  yield { ...createRow("altered numbers caught", flags.numbers), min: 97 };
  yield createRow('source sentences with "not" added, caught', flags.negations);
}

export default async function* ({ faithbench, qags }: { faithbench?: string; qags?: string }): AsyncIterable<Row> {
  const measured = await measureDetection("held-out");
  for (const [kind, { label, ...target }] of Object.entries(MEASURES)) {
    const { percent, of } = measured[kind]!;
    yield { label: `${label}, of ${of}, with no model`, value: percent, unit: "%", ...target };
  }
  if (faithbench) {
    const documents = loadFaithBench(faithbench);
    for (const [parity, half] of ["first half", "second half"].entries())
      yield* measureDataset(
        `FaithBench, ${half}`,
        documents.filter((_, index) => index % 2 === parity),
      );
  }
  if (qags) yield* measureDataset("QAGS", loadQags(qags));
}
