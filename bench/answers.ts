import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createCallsheet } from "../graphs/index.ts";
import { CallsheetError } from "../src/messages/callsheet-error.ts";
import { createTempDirectory } from "./process.ts";
import type { Row } from "./report.ts";

const MAX_WORD_COUNT = 150;
/** One question in this many is also asked of every article but its own. */
const UNANSWERABLE_INTERVAL = 5;

interface Article {
  title: string;
  paragraphs: { context: string; qas: { question: string; answers: { text: string }[] }[] }[];
}

/** As in SQuAD's own scoring, case and punctuation do not count. Only whole words match. */
const normalizeText = (text: string) =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()} `;

export default async function* ({ xquad }: { xquad?: string }): AsyncIterable<Row> {
  if (!xquad) return console.error("answers: skipped. Give --xquad FILE, a question set in SQuAD's format.");
  const articles: Article[] = JSON.parse(readFileSync(xquad, "utf8")).data;
  const directory = createTempDirectory();
  const files = articles.map(({ title, paragraphs }, index) => {
    const file = join(directory, `${index + 1}.md`);
    writeFileSync(file, [`# ${title.replaceAll("_", " ")}`, ...paragraphs.map(({ context }) => context)].join("\n\n"));
    return file;
  });

  for (const name of ["OPENAI_API_KEY", "OPENAI_BASE_URL", "CALLSHEET_MODEL"]) delete process.env[name];
  const graph = createCallsheet({ home: createTempDirectory() });
  /** The whole of executive_summary.md, or null when nothing was found. */
  async function generateSummary(question: string, sources: string[]) {
    const research = { question, sources, yes: true, output: join(createTempDirectory(), "report") };
    try {
      const { response } = await graph.invoke({ research }, { configurable: { thread_id: crypto.randomUUID() } });
      const report = response.research?.report;
      return report ? readFileSync(join(dirname(report), "executive_summary.md"), "utf8") : null;
    } catch (error) {
      if (error instanceof CallsheetError && error.message.startsWith("Nothing was found")) return null;
      throw error;
    }
  }

  const results: { article: number; isAnswered: boolean; wordCount: number }[] = [];
  const abstentions: boolean[] = [];
  for (const [article, { paragraphs }] of articles.entries()) {
    for (const { question, answers } of paragraphs.flatMap(({ qas }) => qas)) {
      const summary = (await generateSummary(question, [directory])) ?? "";
      const wordCount = summary.match(/\S+/g)?.length ?? 0;
      // Neither a link, a citation's number nor the question repeated is an answer.
      const answerText = normalizeText(summary.replace(/\]\([^)]*\)/g, "]").replace(/\[\d+\\?\]/g, "")).replace(
        normalizeText(question),
        " ",
      );
      results.push({
        article,
        wordCount,
        isAnswered: wordCount <= MAX_WORD_COUNT && answers.some(({ text }) => answerText.includes(normalizeText(text))),
      });
      if (results.length % UNANSWERABLE_INTERVAL === 0)
        abstentions.push((await generateSummary(question, files.toSpliced(article, 1))) === null);
    }
  }

  const createPercentRow = (label: string, outcomes: boolean[]): Row => ({
    label: `${label} (${outcomes.length} questions)`,
    value: (100 * outcomes.filter(Boolean).length) / outcomes.length,
    unit: "%",
  });
  const listOutcomes = (...parities: number[]) =>
    results.filter(({ article }) => parities.includes(article % 2)).map(({ isAnswered }) => isAnswered);
  yield { ...createPercentRow("No model: the summary contains the known answer", listOutcomes(0, 1)), min: 93 };
  yield createPercentRow("The same, on the odd-numbered articles", listOutcomes(0));
  yield createPercentRow("The same, on the even-numbered articles", listOutcomes(1));
  yield {
    label: "The longest summary file",
    value: Math.max(...results.map(({ wordCount }) => wordCount)),
    unit: "words",
    max: MAX_WORD_COUNT,
  };
  yield createPercentRow("No report when the question's article is removed", abstentions);
}
