import { DIALOGUE_TEMPLATES } from "../../messages/dialogue.ts";
import { createSpecificQuestion, type HostQuestion, MAX_SENTENCE_LENGTH } from "./host-question.ts";

/** A clause, in the parts that a question puts in another order. */
interface Clause {
  /** As it is written inside a sentence. */
  subject: string;
  /** Its own auxiliary, or the form of "do" that stands for its tense. */
  auxiliary: string;
  /** The bare verb after a form of "do"; else empty. */
  verb: string;
  rest: string;
}

const splitWords = (words: string): string[] => words.split(/\s+/);

const AUXILIARIES = new Set(splitWords("is are was were can could will would must should may might"));
/** A closed list: a verb that is not in it gives no question, where guessing would give a wrong one. */
const REGULAR_VERBS =
  splitWords(`accept add adopt affect agree allow announce appear apply arrive block call carry cause change choose
  close collect consist contain continue convert cover create define deliver depend describe develop die discover
  employ enable establish fail follow gain generate handle help hold improve include increase introduce invent involve
  join launch limit live manage move need occur offer open operate pass perform prevent produce prohibit protect
  provide publish reach receive reduce release remain remove replace report represent require return sail serve show
  sign start state store support tend travel turn use vary visit want weigh work`);
const IRREGULAR_VERBS =
  splitWords(`become:became begin:began bring:brought build:built buy:bought choose:chose come:came cost:cost
  fall:fell find:found get:got give:gave go:went grow:grew hold:held keep:kept lead:led lose:lost make:made mean:meant
  pay:paid rise:rose run:ran say:said sell:sold send:sent spend:spent take:took win:won write:wrote`);

function inflectVerb(verb: string, ending: "s" | "ed"): string {
  if (/[^aeiou]y$/.test(verb)) return `${verb.slice(0, -1)}${ending === "s" ? "ies" : "ied"}`;
  if (ending === "s") return /(?:s|sh|ch|o)$/.test(verb) ? `${verb}es` : `${verb}s`;
  return verb.endsWith("e") ? `${verb}d` : `${verb}ed`;
}

const VERB_FORMS = new Map(
  [...REGULAR_VERBS, ...IRREGULAR_VERBS].flatMap((entry) => {
    const [verb = "", past = inflectVerb(verb, "ed")] = entry.split(":");
    const forms = { do: verb, does: inflectVerb(verb, "s"), did: past };
    return Object.entries(forms).map(([auxiliary, form]) => [form, { auxiliary, verb }] as const);
  }),
);

/** Words that cannot occur in a simple, self-contained subject. */
const NON_SUBJECT_WORDS = new Set(
  splitWords(`i we you he she it they there here this that these those such his her its their our my your them him us me
  who which what when where why how whose whom if as because although though while since unless until after before but or so
  not no nor none nothing nobody any all both each every some many most much more few several other another one either neither
  everything anything something everyone only also often usually now then still just even never always once very too yet
  to by with at from on for about than into under over between among through during without like has have had be been being do does did`),
);
const LINKING_WORDS = new Set(splitWords("the a an of and in"));
const CONNECTOR = /^(?:of|and|in)$/;
const OBJECT_START = /^(?:the|an?|its|their|one|two|three|about|more|to|that|\d)/;
const MAX_SUBJECT_WORDS = 7;

const MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)";
const DATE = `(?:[Ii]n|[Oo]n) (?:(?:\\d\\d? )?${MONTH} (?:\\d\\d?, )?)?(?:1\\d|20)\\d\\d`;
const DATED_FIRST = new RegExp(`^${DATE},? (.+)`);
const DATED_LAST = new RegExp(`^(.+?) ${DATE}(?:$|[,;])`);
const AMOUNT =
  "(?:(?:about|around|over|nearly|almost|only|roughly|up to|at least|(?:more|less|fewer) than) )?(?:\\$?\\d[\\d,.]*|two|three|four|five|six|seven|eight|nine|ten)(?: (?:thousand|million|billion))?";
const COUNTED = new RegExp(`^(?:(\\w+) )??${AMOUNT} ((?:[a-z-]+ )?[a-z]+s)$`);
const SHARE = new RegExp(`^${AMOUNT}(?:%| percent) of (.+?)(?: by \\w+)?$`);
const SIZE = new RegExp(`^${AMOUNT} [a-z]+ (long|tall|high|wide|deep|old)$`);
const PRICE = new RegExp(`^${AMOUNT}\\b`);
const DURATION = new RegExp(`^(.+) for ${AMOUNT} (?:hours|days|weeks|months|years)$`);
const UNITS =
  /^(?:times|(?:kilo|centi)?met(?:er|re)s|miles|tons|cents|dollars|seconds|minutes|hours|days|weeks|months|years)$/;
const PERSON =
  /^an? (?:[\w-]+ ){0,3}(?:\w+(?:ist|ian)|owner|writer|author|engineer|inventor|founder|teacher|leader|poet|actor)\b/;
/** "X is a problem" judges X and does not say what it is. */
const EVALUATIVE_PREDICATE =
  /^an? (?:\w+ )?(?:bit|lot|little|few|good|great|bad|big|very|important|problem|example|result|matter|must)\b/;
/** Verbs whose object is what a listener would ask for. */
const TRANSITIVE_VERB =
  /^(?:need|require|contain|include|mean|provide|produce|create|publish|introduce|announce|release|prohibit|protect|cover|define|describe|support|prevent|represent|lose|gain|add)$/;
const NOT_AN_OBJECT = /^(?:to|in|on|at|for|with|from|as|by|no|not|nothing|it|them|this|these|us|you|\w+ly)\b/;
/** Words and punctuation that would leave a question incomplete or change its meaning. */
const UNRESOLVED_REFERENCE =
  /\b(?:it|they|them|this|these|those|he|she|him|we|you|I|such|also|too|but|which|who|if|when)\b|["“”():;—–]/;
/** "The method" means nothing to someone who has not heard the sentence before. */
const VAGUE_SUBJECT =
  /^the (?:[a-z-]+|(?:same|foregoing|current|obvious|new|old|first|second|last|main|only|next|whole|above|latter|former)\b.*)$/;
/** An amount or a sample is what the sentence tells, not what it is about. */
const NO_SUBJECT =
  /^(?:\d|(?:two|three|four|five|tens|hundreds|thousands|multiple|having|subsection|section)\b|an? (?:\S+ )?\S+ of |\S+ing (?!of\b)\S+ \S)/;
const MAX_QUESTION_WORDS = 16;

/** The clause that a text begins with, if its subject and verb can be identified unambiguously; else null. */
function parseClause(text: string, names: Set<string>): Clause | null {
  const words = text.split(" ");
  for (const [index, word] of words.slice(0, MAX_SUBJECT_WORDS + 1).entries()) {
    const before = words.slice(0, index);
    const rest = words.slice(index + 1).join(" ");
    const previous = before.at(-1) ?? "";
    const canBeVerb = index > 0 && !LINKING_WORDS.has(previous.toLowerCase());
    const verb = canBeVerb && parseVerb(word, before, rest);
    if (verb) return { ...verb, subject: formatSubject(before, names), rest };
    const isVerbal = canBeVerb && /^[a-z]+(?:ed|ly)$/.test(word);
    // An article that follows a noun shows that an unknown verb precedes it.
    const isMisplaced =
      index === 0 ? CONNECTOR.test(word.toLowerCase()) : /^(?:the|an?)$/i.test(word) && !CONNECTOR.test(previous);
    const isPlainWord = /^[\p{L}\d][\p{L}\d'’.-]*$/u.test(word) && !/n['’]t$|['’](?:ll|re|ve|d)$/.test(word);
    if (NON_SUBJECT_WORDS.has(word.toLowerCase()) || isVerbal || isMisplaced || !isPlainWord) return null;
  }
  return null;
}

function parseVerb(word: string, subject: string[], rest: string): Pick<Clause, "auxiliary" | "verb"> | null {
  if (AUXILIARIES.has(word)) return { auxiliary: word, verb: "" };
  if (word === "has" || word === "have")
    return /^(?:an?|no|the|\d\S*) /.test(rest) ? { auxiliary: word === "has" ? "does" : "do", verb: "have" } : null;
  const form = VERB_FORMS.get(word);
  // Before another verb or "of", the word was a noun; before "by", a participle.
  const [next = ""] = rest.split(" ");
  const isNoun =
    AUXILIARIES.has(next) || /^(?:and|or|has|have|had)$/.test(next) || (next === "of" && form?.verb !== "consist");
  if (!form || isNoun || next === "by") return null;
  const isPlural = /[^su'’]s$/.test(subject.at(-1) ?? "");
  if (form.auxiliary === "do") return isPlural ? form : null;
  if (form.auxiliary === "does") return !isPlural && OBJECT_START.test(rest) ? form : null;
  // "Containers built in China are …" has its verb still to come.
  return /^(?:in|on|at|for|with|from|to|as) [^,]*\b(?:is|are|was|were|can|will|has|have)\b/.test(rest) ? null : form;
}

function formatSubject([first = "", ...others]: string[], names: Set<string>): string {
  const isName =
    names.has(first.replace(/['’]s$/, "")) || /^.+[\p{Lu}\d]/u.test(first) || /^\p{Lu}/u.test(others[0] ?? "");
  return [isName && !/^(?:The|An?)$/.test(first) ? first : first.toLowerCase(), ...others].join(" ");
}

type QuestionRule = (sentence: string, names: Set<string>) => HostQuestion | null;

const getMainClause = (text: string): string => text.split(/[,;] | [—–] /)[0] ?? "";
const formatQuestion = (...words: string[]): string => `${words.filter(Boolean).join(" ")}?`;

function parseStandaloneClause(text: string | undefined, names: Set<string>): Clause | null {
  const clause = text ? parseClause(text, names) : null;
  return clause && !VAGUE_SUBJECT.test(clause.subject) ? clause : null;
}

/** The whole of a short clause, turned into a question after `word`. */
function buildInvertedQuestion(word: string, text: string | undefined, names: Set<string>): HostQuestion | null {
  const clause = parseStandaloneClause(text, names);
  if (!clause || /,/.test(clause.rest.replace(/\d,\d/g, "")) || UNRESOLVED_REFERENCE.test(clause.rest)) return null;
  // A second verb keeps its tense, which "did" would clash with.
  if (clause.verb && / (?:and|or) /.test(clause.rest)) return null;
  const questionText = formatQuestion(word, clause.auxiliary, clause.subject, clause.verb, clause.rest);
  return questionText.split(" ").length <= MAX_QUESTION_WORDS ? createSpecificQuestion(questionText) : null;
}

const buildDefinitionQuestion: QuestionRule = (sentence, names) => {
  const { subject = "", auxiliary = "", rest = "" } = parseStandaloneClause(sentence, names) ?? {};
  const isDefinition = /^(?:is|are|was)$/.test(auxiliary) && /^(?:an? \S+ \S+|defined as )/.test(rest);
  if (!isDefinition || EVALUATIVE_PREDICATE.test(rest)) return null;
  const isPerson = /^\p{Lu}\S+ \p{Lu}/u.test(subject) && PERSON.test(rest);
  const pronouns = isPerson ? ["Who"] : ["What", "What exactly"];
  return { kind: "definition", wordings: pronouns.map((pronoun) => formatQuestion(pronoun, auxiliary, subject)) };
};

const buildCauseQuestion: QuestionRule = (sentence, names) => {
  const [, before] = /^(.+?),? because /.exec(sentence) ?? [];
  const [, after] =
    /^(?:Because [^,]+|[^,]+), (?:(?<=^Because [^,]+, )|so (?!that |as |far |long |much ))(.+)/.exec(sentence) ?? [];
  return /\bnot\b/.test(before ?? "") ? null : buildInvertedQuestion("Why", before ?? after, names);
};

const buildDateQuestion: QuestionRule = (sentence, names) => {
  const dated = DATED_LAST.exec(sentence)?.[1] ?? DATED_FIRST.exec(sentence)?.[1];
  // "… ran aground and blocked the canal" is asked about by its first verb.
  const event = dated?.split(/ and (?=[a-z]+ed )/)[0];
  return /\b(?:not|no|\d[\d,.]*%?) /.test(event ?? "") ? null : buildInvertedQuestion("When", event, names);
};

const buildQuantityQuestion: QuestionRule = (sentence, names) => {
  const main = getMainClause(sentence);
  const durationQuestion = buildInvertedQuestion("For how long", DURATION.exec(main)?.[1], names);
  const clause = parseStandaloneClause(main, names);
  if (durationQuestion || !clause) return durationQuestion;
  const { subject, auxiliary, verb, rest } = clause;
  const [, share] = SHARE.exec(rest) ?? [];
  const [, size] = SIZE.exec(rest) ?? [];
  const [, later = "", countedNoun] = COUNTED.exec(rest) ?? [];
  if (share && verb) return createSpecificQuestion(formatQuestion("How much of", share, auxiliary, subject, verb));
  if (size && !verb) return createSpecificQuestion(formatQuestion("How", size, auxiliary, subject));
  if (verb === "cost" && PRICE.test(rest))
    return createSpecificQuestion(formatQuestion("How much", auxiliary, subject, verb));
  const hasOneVerb = verb ? !later : later && /^(?:can|could|will|must)$/.test(auxiliary);
  return countedNoun && hasOneVerb && !UNITS.test(countedNoun)
    ? createSpecificQuestion(formatQuestion("How many", countedNoun, auxiliary, subject, verb || later))
    : null;
};

const buildConditionQuestion: QuestionRule = (sentence, names) => {
  const [, start, state] = /^(.+? (?:is|are)) (?:only )?([a-z]+) (?:only )?(?:if|when) /.exec(sentence) ?? [];
  return state ? buildInvertedQuestion("When", `${start} ${state}`, names) : null;
};

const buildSubjectQuestion: QuestionRule = (sentence, names) => {
  const clause = parseStandaloneClause(DATED_FIRST.exec(sentence)?.[1] ?? sentence, names);
  if (!clause) return null;
  const { subject, auxiliary, verb, rest } = clause;
  if (NO_SUBJECT.test(subject)) return null;
  if (TRANSITIVE_VERB.test(verb) && !NOT_AN_OBJECT.test(rest))
    return createSpecificQuestion(formatQuestion("What", auxiliary, subject, verb));
  return { kind: "subject", wordings: DIALOGUE_TEMPLATES.en.about(subject) };
};

const RULES = [
  buildDefinitionQuestion,
  buildCauseQuestion,
  buildDateQuestion,
  buildQuantityQuestion,
  buildConditionQuestion,
  buildSubjectQuestion,
];

/** A question that the sentence answers; null where none can be made that is sure to be grammatical. */
export function deriveEnglishQuestion(sentence: string, names: Set<string>): HostQuestion | null {
  if (sentence.length > MAX_SENTENCE_LENGTH) return null;
  const bare = sentence.replace(/ \([^()]*\)/g, "").replace(/\.$/, "");
  return RULES.reduce<HostQuestion | null>((found, rule) => found ?? rule(bare, names), null);
}
