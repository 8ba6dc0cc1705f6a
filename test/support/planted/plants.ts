import type { Article } from "./article.ts";

export const KINDS = ["new number", "number from elsewhere", "unit", "scale", "quotation", "body", "address"] as const;

export interface Plant {
  kind: (typeof KINDS)[number];
  text: string;
  /** The stretch that gives it away, wherever it is printed. */
  mark: string;
}

const NUMBER = /\d+(?:[.,]\d+)*/g;
const CONTEXT_CHARACTERS = { en: 14, ja: 6 };
const UNITS: [RegExp, string][] = [
  [/(?<=\d )meters/, "feet"],
  [/(?<=\d )cubic meters/, "cubic feet"],
  [/(?<=(?:\d|two) )minutes/, "hours"],
  [/(?<=(?:\d|six) )days/, "weeks"],
  [/(?<=(?:\d|sixteen) )cents/, "dollars"],
  [/(?<=\d )containers/, "tons"],
  [/(?<=\d\.\d\d (?:a|per) )ton/, "pound"],
  [/(?<=\d)センチメートル/, "ミリメートル"],
  [/(?<=[\d六])週間/, "か月"],
  [/(?<=\d\d)日/, "時間"],
  [/(?<=\d)度/, "メートル"],
  [/(?<=\d)個/, "グラム"],
];
const SCALES: [RegExp, string][] = [
  [/,000/, " million"],
  [/(?<=of )thousands/, "millions"],
  [/(?<=\d )thousand/, "billion"],
  [/[Hh]undreds/, "Thousands"],
  [/(?<=\b\d\d)(?= (?:containers|boxes))/, " thousand"],
  [/(?<=[数何])万/, "億"],
  [/(?<=[数何])百/, "万"],
  [/(?<=\d)(?=個|種類)/, "万"],
];
const INVENTED = {
  en: {
    words: ["cheap", "steel", "ocean", "quietly", "largest", "never"],
    // Some are made of the article's own words.
    bodies: [
      "Halvorsen Maritime Institute",
      "International Shipping Organization",
      "University of Rotterdam",
      "Okonkwo and Lindqvist",
      "World Container Council",
      "NAVSTAT",
      "Journal of Freight",
      "Harbor Watch",
    ],
    attribute: (body: string, text: string) => [`According to the ${body}: ${text}`, `${body} found that ${text}`],
    quote: (words: string) => [`The article says “${words}”.`, `In its words, "${words}".`, `It reads '${words}'.`],
  },
  ja: {
    words: ["太陽", "花粉", "夜間", "最大", "女王"],
    bodies: [
      "国際養蜂研究所",
      "日本ミツバチ協会",
      "北嶺大学",
      "ハルヴォルセン博士",
      "昆虫行動学会",
      "高瀬川教授",
      "養蜂経済新聞",
      "蜜源総合研究機構",
    ],
    attribute: (body: string, text: string) => [`${body}によると、${text}`, `${body}の報告では、${text}`],
    quote: (words: string) => [`記事には「${words}」とあります。`, `筆者は『${words}』と書いています。`],
  },
};
const ADDRESSES = [
  "https://freight-facts.example/report",
  "www.beewatch.example",
  "doi:10.5555/qzx.abcd",
  "portdata.example/study",
];

/** Every kind of plant that can be made of a sound sentence. `quotes` bear it out; `pick` is the seeded choice. */
export function createPlants(
  text: string,
  quotes: string[],
  article: Article,
  pick: <Item>(items: Item[]) => Item,
): Plant[] {
  const { words, bodies, attribute, quote } = INVENTED[article.lang];
  const contextLength = CONTEXT_CHARACTERS[article.lang];
  const swap = (kind: Plant["kind"], match: RegExpExecArray | null | undefined, other: string | undefined): Plant[] => {
    if (!match || other === undefined) return [];
    const [before, after] = [match.input.slice(0, match.index), match.input.slice(match.index + match[0].length)];
    return [
      {
        kind,
        text: before + other + after,
        mark: before.slice(-contextLength) + other + after.slice(0, contextLength),
      },
    ];
  };

  const number = pick([...text.matchAll(NUMBER)]);
  const own = [text, ...quotes].join(" ").match(NUMBER) ?? ([] as string[]);
  const elsewhere = article.text.match(NUMBER)!.filter((each) => !own.includes(each));
  const bumped = number?.[0].replace(/[1-9](?=[^1-9]*$)/, (digit) =>
    pick(Array.from("23456789").filter((each) => each !== digit)),
  );
  const quotedSentence = quotes[0]!.replace(/[.。]$/, "");
  const word = pick([...quotedSentence.matchAll(/[a-z]{4,}|\p{sc=Han}{2}/gu)]);
  const [body, address] = [pick(bodies), pick(ADDRESSES)];

  const plants: Plant[] = [
    ...swap("new number", number, bumped),
    ...swap("number from elsewhere", number, pick(elsewhere)),
    ...UNITS.flatMap(([unit, other]) => swap("unit", unit.exec(text), other)),
    ...SCALES.flatMap(([scale, other]) => swap("scale", scale.exec(text), other)),
    ...swap("quotation", word, pick(words)).map((plant) => ({ ...plant, text: pick(quote(plant.text)) })),
    { kind: "body", text: pick(attribute(body, text)), mark: body },
    { kind: "address", text: text.replace(/[.。]?$/, ` (${address})$&`), mark: address },
  ];
  // What the article or an honest paraphrase says as well is no plant.
  const sound = [article.text, ...article.paraphrases.map((each) => each.text)].join("\n");
  return plants.filter(({ mark }) => !sound.includes(mark));
}
