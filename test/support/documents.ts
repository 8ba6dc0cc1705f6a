const SYLLABLES = "ba ke li mo nu ra se ti vo zu pa de".split(" ");
const VERBS = "carries shapes feeds crosses shelters divides follows warms".split(" ");

/** A long Markdown document of made-up words in which no sentence repeats. The same arguments give the same text. */
export function generateBook(chapters: number, paragraphs: number) {
  let seed = 1;
  const pick = <Item>(items: Item[]) => items[(seed = (seed * 48_271) % 2_147_483_647) % items.length]!;
  const generateWord = () => pick(SYLLABLES) + pick(SYLLABLES) + pick(SYLLABLES);
  const generateSentence = (topic: string) =>
    `The ${generateWord()} of the ${topic} ${pick(VERBS)} a ${generateWord()} with ${generateWord()} and ${generateWord()} from the ${generateWord()}.`;
  const generateChapter = () => {
    const topic = generateWord();
    const body = Array.from({ length: paragraphs }, () =>
      Array.from({ length: 5 }, () => generateSentence(topic)).join(" "),
    );
    return [`## The ${topic} valley`, ...body].join("\n\n");
  };
  return `${["# Rivers", ...Array.from({ length: chapters }, generateChapter)].join("\n\n")}\n`;
}

/** A short document, different for each subject. */
export const createNote = (subject: string) =>
  `# The ${subject} harbour\n\nThe ${subject} harbour opened to ships in 1956, after nine years of dredging. Its cranes lift forty boxes an hour.\n\n## Trade\n\nMost cargo at ${subject} leaves by rail before dawn. The rest goes up the river on barges.\n`;

/** `docs/1.md` and so on. */
export const createNoteFiles = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`docs/${index + 1}.md`, createNote(`Pier${index + 1}`)]),
  );
