import { generateBook } from "../support/documents.ts";

const LETTERS = "bcdfghklmn";

/** A made-up word that marks everything of one job, so that the model and the checks know whose it is. */
export const createTag = (number: number) => `job${String(number).replace(/\d/g, (digit) => LETTERS[Number(digit)]!)}o`;
export const parseTag = (text: string) => /job[b-n]+o/.exec(text)?.[0] ?? "";

export const createArticle = (tag: string) =>
  generateBook(4, 3).replace("# Rivers", `# Rivers of ${tag}`).replaceAll(" of the ", ` of the ${tag} `);

export const createFact = (tag: string) =>
  `The ${tag} lighthouse was built in 1854 from granite quarried on the island.`;

export const TABLE = "Region,Amount\nNorth,5\nSouth,7\nEast,3\n";

/** What a code task writes: several disk blocks, so that a full disk truncates it. */
export const createCode = (tag: string) => `${`// ${tag} and the river\n`.repeat(800)}// end\n`;
export const createPage = (tag: string) => `# The ${tag} lighthouse\n\n${createFact(tag)} [s1]\n`;

/** How many times a code task appends to entries.txt, a different line each time. */
export const ENTRY_COUNT = 4;
