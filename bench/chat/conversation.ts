import { generateBook } from "../../test/support/documents.ts";

/** About 200 KB. */
export const DOCUMENT = generateBook(50, 10);

const SENTENCES = [...DOCUMENT.matchAll(/The (\w+) of the (\w+) (\w+) a (\w+) with (\w+) and (\w+) from the (\w+)\./g)];
/** A prime, so that no sentence is selected twice. */
const STRIDE = 997;

const QUESTIONS: ((words: string[]) => string)[] = [
  ([subject, valley]) => `What does the document say about the ${subject} of the ${valley}?`,
  ([subject, , , object]) => `How is the ${subject} related to the ${object}?`,
  ([, valley, , , first, second]) => `Where do the ${first} and the ${second} in the ${valley} valley come from?`,
  ([subject, valley, verb]) => `Is it true that the ${subject} ${verb} something in the ${valley} valley?`,
  ([subject, , , , , , origin]) => `Why would the ${subject} depend on anything from the ${origin}?`,
  ([, valley, verb, object]) => `Which part of the ${valley} ${verb} the ${object}, and with what?`,
  ([subject, , , , first]) => `What is the difference between the ${subject} and the ${first}?`,
];

const getSentence = (turn: number) => SENTENCES[(turn * STRIDE) % SENTENCES.length]!;

export const getQuestion = (turn: number) => QUESTIONS[turn % QUESTIONS.length]!(getSentence(turn).slice(1));

/** About 70 words, with a citation. */
export function getAnswer(turn: number) {
  const [sentence, subject, valley, , object, first, second, origin] = getSentence(turn);
  return `The chapter on the ${valley} valley covers this. ${sentence.slice(0, -1)} [1]. In other words, the ${object} depends on the ${subject}, while the ${first} and the ${second} both have their origin in the ${origin}. The text gives no figures or dates for any of this, so I cannot say how large the effect is.`;
}

/** The substring of the document that contains the answer of `turn`, with no retrieval cost. */
export function getExcerpt(turn: number) {
  const { index } = getSentence(turn);
  return DOCUMENT.slice(Math.max(0, index - 800), index + 800);
}

export const REMARK = "That last part surprised me a little.";
