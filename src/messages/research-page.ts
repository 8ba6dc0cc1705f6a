import { defineMessage, formatCountWithNoun, type Localized } from "../text/localized.ts";
import { ROLE_NAMES } from "./research.ts";

/** Messages for the web page's research view. */
export const researchPageMessages = {
  headline: defineMessage("What shall we find out?", "何を調べましょうか"),
  introduction: defineMessage(
    "You approve the plan, and get a report in which every citation is a quotation from something that was read.",
    "計画を承認すると、調査が始まります。レポートの出典は、すべて実際に読んだ資料からの引用です。",
  ),
  question: {
    label: defineMessage("Question", "質問"),
    example: defineMessage("Why did shipping containers catch on?", "コンテナ輸送はなぜ普及したのか"),
  },
  depth: defineMessage("Depth", "調査の深さ"),
  depths: {
    quick: defineMessage("Quick", "簡易"),
    standard: defineMessage("Standard", "標準"),
    comprehensive: defineMessage("Comprehensive", "徹底"),
  },
  depthHints: {
    quick: defineMessage("3 to 4 researchers, 2 follow-ups", "調査員 3〜4 人・追加調査 2 回"),
    standard: defineMessage("5 to 6 researchers, 3 follow-ups", "調査員 5〜6 人・追加調査 3 回"),
    comprehensive: defineMessage("6 to 8 researchers, 4 follow-ups", "調査員 6〜8 人・追加調査 4 回"),
  },
  searches: (names: string[]): Localized =>
    defineMessage(
      `The web is searched with ${names.join(", ")}. Sources of your own are optional.`,
      `ウェブは ${names.join("、")} で検索します。資料の追加は任意です。`,
    ),
  useWeb: defineMessage("Use the web", "ウェブを使う"),
  webIsOff: defineMessage("Only your own sources are read.", "追加した資料だけを読みます。"),
  noSearch: defineMessage(
    "No search service is set up, so research needs files or URLs from you. To search the web, start the server with CALLSHEET_SEARXNG_URL, TAVILY_API_KEY or BRAVE_API_KEY.",
    "検索サービスが設定されていないため、ファイルか URL が必要です。ウェブを検索するには、CALLSHEET_SEARXNG_URL、TAVILY_API_KEY、BRAVE_API_KEY のいずれかを設定してサーバーを起動してください。",
  ),
  noModel: defineMessage(
    "With no model, the result is an evidence brief: the best passages for the question, grouped and cited.",
    "モデルがないため、質問に関連する箇所をまとめて出典を付けた資料を作ります。",
  ),
  start: defineMessage("Plan the research", "調査計画を立てる"),

  approve: defineMessage("Start the research", "調査を始める"),
  change: defineMessage("Change the plan", "計画を変更"),
  changeLabel: defineMessage("What to change in the plan", "計画の変更点"),
  changeExample: defineMessage("Add a subtopic, drop one, or say “make it quick”", "項目の追加や削除、「簡単に」など"),

  progress: defineMessage("Progress", "進み具合"),
  outOfBudget: defineMessage("out of budget", "予算切れ"),
  budget: defineMessage("Token budget", "トークン予算"),
  researchers: defineMessage("Researchers", "調査員"),
  found: (findings: number, sources: number): Localized =>
    defineMessage(
      `${formatCountWithNoun(findings, "finding")} from ${formatCountWithNoun(sources, "source")}`,
      `資料 ${sources} 件から根拠 ${findings} 件`,
    ),
  queryTree: defineMessage("Lines of inquiry", "調査の道筋"),
  nodeStates: {
    open: defineMessage("to be followed", "未着手"),
    followed: defineMessage("followed", "調査済み"),
    deepened: defineMessage("deepened", "深掘り"),
    pruned: defineMessage("pruned", "打ち切り"),
    merged: defineMessage("merged", "合流"),
    failed: defineMessage("failed", "失敗"),
  },
  roles: ROLE_NAMES,
  score: (count: number): Localized =>
    defineMessage(formatCountWithNoun(count, "new finding"), `新しい根拠 ${count} 件`),
  mergesInto: (query: string): Localized => defineMessage(`Leads on to “${query}”`, `「${query}」に続く`),

  makeScript: defineMessage("Make a script from this", "これを台本にする"),
  files: defineMessage("Files", "ファイル"),
  inSource: defineMessage("Show in the source", "資料の中で見る"),
  selectQuote: defineMessage(
    "Under a quotation in the report, choose “Show in the source” to see it in place.",
    "レポートの引用の下にある「資料の中で見る」を押すと、該当する箇所を表示します。",
  ),
};
