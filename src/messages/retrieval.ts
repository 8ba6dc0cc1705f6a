import type { Localized } from "../text/localized.ts";

export const corpusMessages = {
  name: { en: "your documents", ja: "手元の資料" },
  tooMuchText: (millions: number): Localized => ({
    en: `The documents to search are over the limit of ${millions} million characters of indexed words, or ${millions} MB of text files. Give fewer or smaller folders.`,
    ja: `検索する資料が上限（索引 ${millions * 100} 万文字、テキストファイル ${millions} MB）を超えています。フォルダーを減らすか、もっと小さいフォルダーを指定してください。`,
  }),
  reading: (done: number, all: number): Localized => ({
    en: `Reading your documents: ${done.toLocaleString("en")} of ${all.toLocaleString("en")}`,
    ja: `資料を読み込んでいます（${done.toLocaleString("ja")} / ${all.toLocaleString("ja")} 件）`,
  }),
  unknown: {
    en: "That is not one of the documents being searched. Read a document that a search found.",
    ja: "検索対象の資料ではありません。検索で見つかった資料を指定してください。",
  },
} satisfies Record<string, Localized | ((...values: never[]) => Localized)>;

/** Formats the search provider names as a list. Only the name of the local corpus is localized. */
export function formatSearcherNames(names: string[]): Localized {
  const { en, ja } = corpusMessages.name;
  return { en: names.join(", "), ja: names.map((name) => (name === en ? ja : name)).join("、") };
}

export const webMessages = {
  search: { en: "Web search", ja: "ウェブ検索" },
  configured: (names: string[]): Localized =>
    names.length > 0
      ? { en: names.join(", "), ja: names.join("、") }
      : {
          en: "None is set, so research reads only what you name. Set CALLSHEET_SEARXNG_URL, TAVILY_API_KEY, BRAVE_API_KEY or CALLSHEET_SEARCH_TOOL.",
          ja: "未設定のため、調査では指定された資料だけを読みます。CALLSHEET_SEARXNG_URL、TAVILY_API_KEY、BRAVE_API_KEY、CALLSHEET_SEARCH_TOOL のいずれかを設定してください。",
        },

  badKey: (name: string, variable: string): Localized => ({
    en: `${name} refused the key. Check ${variable}.`,
    ja: `${name} がキーを受け付けませんでした。${variable} を確認してください。`,
  }),
  quota: (name: string): Localized => ({
    en: `The quota of your ${name} plan is used up. Raise its limit, or set another search service.`,
    ja: `${name} のプランの利用上限に達しました。上限を引き上げるか、別の検索サービスを設定してください。`,
  }),
  rateLimited: (name: string): Localized => ({
    en: `${name} is limiting requests (HTTP 429). Try again later, or with a smaller depth.`,
    ja: `${name} がリクエストを制限しています（HTTP 429）。しばらく待つか、調査の深さを下げてやり直してください。`,
  }),
  searchFailed: (name: string, detail: string): Localized => ({
    en: `The search on ${name} failed (${detail}). Try again later.`,
    ja: `${name} での検索に失敗しました（${detail}）。しばらくしてからやり直してください。`,
  }),
  badEndpoint: (name: string, detail: string, variable: string): Localized => ({
    en: `${name} gave no search results (${detail}). Check ${variable} and your connection.`,
    ja: `${name} から検索結果を受け取れませんでした（${detail}）。${variable} とネットワークを確認してください。`,
  }),
  responseTooLarge: (name: string, megabytes: number): Localized => ({
    en: `${name}'s answer is over the limit of ${megabytes} MB. Have it return fewer results, or use another search service.`,
    ja: `${name} の応答が上限の ${megabytes} MB を超えています。返す結果の件数を減らすか、別の検索サービスを使ってください。`,
  }),
  jsonIsOff: {
    en: "SearXNG refused to answer in JSON (HTTP 403). Add json to search.formats in its settings.yml.",
    ja: "SearXNG が JSON での応答を拒否しました（HTTP 403）。settings.yml の search.formats に json を追加してください。",
  },
  limiterIsOn: {
    en: "SearXNG's limiter refused the search (HTTP 429). Turn off server.limiter in its settings.yml, or add this machine to pass_ip in its limiter.toml.",
    ja: "SearXNG のリミッターが検索を拒否しました（HTTP 429）。settings.yml の server.limiter を無効にするか、limiter.toml の pass_ip にこのマシンを追加してください。",
  },
  enginesFailed: (engines: string): Localized => ({
    en: `SearXNG found nothing, and some of its engines did not answer (${engines}). Try again later, or turn on other engines.`,
    ja: `SearXNG では何も見つからず、応答しないエンジンがありました（${engines}）。しばらく待つか、別のエンジンを有効にしてください。`,
  }),
  noSuchTool: (name: string, toolNames: string[]): Localized => ({
    en: `No MCP server offers the search tool ${name}. ${toolNames.length > 0 ? `Set CALLSHEET_SEARCH_TOOL to one of: ${toolNames.join(", ")}.` : "Add its server to mcpServers in config.json."}`,
    ja: `検索ツール ${name} を提供する MCP サーバーがありません。${toolNames.length > 0 ? `CALLSHEET_SEARCH_TOOL に指定できるツール: ${toolNames.join(", ")}` : "config.json の mcpServers にサーバーを追加してください。"}`,
  }),
  notASearchTool: (name: string): Localized => ({
    en: `${name} cannot be called with a query alone. Set CALLSHEET_SEARCH_TOOL to a tool that can.`,
    ja: `${name} は検索語だけでは呼び出せません。CALLSHEET_SEARCH_TOOL に別のツールを指定してください。`,
  }),

  denied: (name: string, rule: string): Localized => ({
    en: `${name} is denied by your rule ${rule}. To use it, change the policy in config.json.`,
    ja: `${name} はルール ${rule} で禁止されています。使うには config.json の policy を変更してください。`,
  }),
  privateHost: (url: string): Localized => ({
    en: `${url} leads to a private address, so it is not read. If it is your intranet, add its host to CALLSHEET_PRIVATE_HOSTS.`,
    ja: `${url} はプライベートアドレスにつながるため読み込めません。社内のサイトであれば、ホスト名を CALLSHEET_PRIVATE_HOSTS に追加してください。`,
  }),
  disallowed: (url: string): Localized => ({
    en: `${url} is not read, because its site's robots.txt disallows it. To use it, name it as a source.`,
    ja: `${url} はサイトの robots.txt で禁止されているため読み込みません。使うには資料として指定してください。`,
  }),
  noRobots: (url: string, reason: Localized): Localized => ({
    en: `${url} is not read, because its site's rules are unknown: ${reason.en}`,
    ja: `${url} はサイトの規則を確認できないため読み込みません: ${reason.ja}`,
  }),
  askedToWait: (name: string, seconds: number): Localized => ({
    en: `${name} is left out, because its server asks for a wait of ${seconds} seconds. Try again later.`,
    ja: `${name} はサーバーから ${seconds} 秒待つよう求められたため省きました。しばらくしてからやり直してください。`,
  }),
};
