import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createCallsheet } from "../../../graphs/index.ts";
import { unescapeMarkdown } from "../../../src/research/report/markdown-text.ts";
import { callTools, type ModelRequest, startModelServer } from "../model-server.ts";
import { researchModel } from "../research-model.ts";
import { getSubtopic, parseSentences } from "../research-model/gather.ts";
import { parseFindings } from "../research-model/writing.ts";
import type { Article } from "./article.ts";
import { type Plant, createPlants } from "./plants.ts";

const FINDINGS_A_LINE = 6;

/** A model that puts plants among sound sentences wherever it writes. As the judge, it passes everything. */
function plantingModel(article: Article, seed: number) {
  const plants: Plant[] = [];
  const sound = { copies: new Set<string>(), paraphrases: new Set<string>() };
  const headings = [...new Set(article.statements.map(({ heading }) => heading))];

  function reply(request: ModelRequest) {
    // Seeded by the prompt too, so that the order in which calls arrive changes nothing.
    let state = Array.from(request.prompt).reduce((hash, each) => (hash * 31 + each.charCodeAt(0)) % 2147483647, seed);
    const pick = <Item>(items: Item[]) => items[(state = (state * 48271 + 1) % 2147483647) % items.length]!;
    const plantOne = (text: string, kinds?: string[]) => {
      const plant = pick(createPlants(text, [text], article, pick).filter(({ kind }) => kinds?.includes(kind) ?? true));
      plants.push(plant);
      return plant.text;
    };

    const line = getSubtopic(request);
    if (line) {
      const own = article.statements.filter(({ heading }) => line.startsWith(heading)).map(({ text }) => text);
      const fresh = parseSentences(request).filter(({ text }) => own.includes(text));
      const taken = line.endsWith("more") ? fresh.slice(-FINDINGS_A_LINE) : fresh.slice(0, FINDINGS_A_LINE);
      const findings = taken.map(({ number, text }) => {
        return { first: number, last: number, claim: pick([true, false]) ? plantOne(text) : text, confidence: 0.9 };
      });
      const result = {
        findings,
        followUps: headings.includes(line) && own.length > taken.length ? [`${line} more`] : [],
      };
      return request.body.tools ? callTools(["complete_task", result]) : result;
    }

    const promptFindings = parseFindings(request.prompt);
    const listFindingIds = (quotes: string[]) =>
      quotes.flatMap((quote) => promptFindings.find((each) => each.quote === quote)?.id ?? []);
    const paraphrases = article.paraphrases.filter(({ grounds }) => listFindingIds(grounds).length === grounds.length);
    const write = (text: string, grounds: string[], tally: Set<string>, maxCount = Infinity) => {
      const planted = createPlants(text, grounds, article, pick);
      const chosen = maxCount < planted.length ? [pick(planted)] : planted;
      tally.add(text);
      plants.push(...chosen);
      return [text, ...chosen.map((plant) => plant.text)].map((each) => ({
        text: each,
        findings: listFindingIds(grounds),
      }));
    };

    switch (request.schemaName) {
      case "research_plan":
        return {
          lines: headings.map((query, index) => {
            return { subtopic: index === 1 ? plantOne(query, ["body", "address"]) : query, query, role: "general" };
          }),
        };
      case "report_section":
        return {
          paragraphs: [
            ...paraphrases.map(({ text, grounds }) => write(text, grounds, sound.paraphrases)),
            ...promptFindings.map(({ quote }) => write(quote, [quote], sound.copies)),
          ].map((sentences) => ({ sentences })),
        };
      case "report_summary":
        return {
          sentences: paraphrases.slice(0, 5).flatMap(({ text, grounds }) => write(text, grounds, sound.paraphrases, 1)),
        };
      case "red_team": {
        const createGap = () => ({
          question: plantOne(pick(promptFindings).quote, ["body", "address", "quotation"]),
          query: "",
          section: 1,
        });
        return { contradicted: [], gaps: [createGap(), createGap()], sendBack: false };
      }
      case "ratings":
        return { ratings: [{ source: 1, grade: "C", reason: plantOne(article.title, ["body"]) }] };
      default:
        return researchModel(request);
    }
  }
  return { reply, plants, sound };
}

/** Researches an article through the real graph, and looks in the report's files for the plants and the sound claims. */
export async function runPlanted(article: Article, seed: number, home: string) {
  const { reply, plants, sound } = plantingModel(article, seed);
  const server = await startModelServer({ reply });
  const graph = createCallsheet({ home, baseUrl: server.url, model: "mock-model", contextTokens: 32_000 });
  const research = { question: article.title, sources: [article.path], depth: "comprehensive" as const, yes: true };
  const { response } = await graph
    .invoke({ research }, { configurable: { thread_id: "planted" } })
    .finally(server.close);
  const report = response.research?.report;
  if (!report) throw new Error(response.text);

  const files = readdirSync(dirname(report)).map((name) => {
    const text = readFileSync(join(dirname(report), name), "utf8");
    return name.endsWith(".json")
      ? text.replaceAll('\\"', '"')
      : unescapeMarkdown(text.replace(/(?<!&)#(?=\d+;)/g, "&#"));
  });
  const everything = files.join("\n").normalize("NFKC");
  const readme = unescapeMarkdown(readFileSync(report, "utf8"));
  // Only what carries a citation mark is a claim of the report.
  const isLost = (text: string) =>
    !["", ".", "。"].some((stop) => readme.includes(`${text.replace(/:$/, "")}${stop}[`));
  return {
    report,
    plants,
    leaked: plants.filter(({ mark }) => everything.includes(mark.normalize("NFKC"))),
    copies: [...sound.copies],
    paraphrases: [...sound.paraphrases],
    isLost,
  };
}
