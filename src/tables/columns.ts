import {
  type CellQuantity,
  classifyCell,
  convertSerialDates,
  DATE_ORDERS,
  type DateOrder,
  DECIMAL_MARKS,
  type DecimalMark,
  parseDate,
  parseNumber,
} from "./cells.ts";
import { type HeadingUnit, splitHeading } from "./header.ts";

/** The conventions for columns whose cells are ambiguous. */
export interface Conventions {
  dateOrder?: DateOrder;
  decimalMark?: DecimalMark;
  /** Of a workbook: the numbers stored as text. All its other numbers have a decimal point, in every locale. */
  textNumbers?: Set<string>;
}

/** A column that has several readings. Pass one of `choices` as the convention that `kind` names. */
export type Ambiguity = { column: string; example: string } & (
  | { kind: "dateOrder"; choices: DateOrder[] }
  | { kind: "decimalMark"; choices: DecimalMark[] }
);

export interface NumberColumn {
  type: "number";
  heading: string;
  /** The heading without `headingUnit`. */
  name: string;
  /** Null when the cells state their own unit. */
  headingUnit: HeadingUnit | null;
  /** The distinct currencies and units of the records. */
  units: string[];
  quantities: (CellQuantity | null)[];
  /** If set, the cells were read by the first of its choices. */
  ambiguity?: Ambiguity;
}

/** The values of a column have one entry for each row, which is null where the cell is not of the column's type. */
export type Column =
  | NumberColumn
  | { type: "date"; heading: string; dates: (string | null)[]; isSerial?: boolean; ambiguity?: Ambiguity }
  | { type: "text"; heading: string; ambiguity?: undefined };

/** The conventions that parse the most cells of a column, and a cell on which they disagree. */
interface Candidates<Choice> {
  choices: Choice[];
  example?: string;
}

type Profile =
  | { type: "text" }
  | ({ type: "number" } & Candidates<DecimalMark>)
  | ({ type: "date" } & Candidates<DateOrder>);

/** A leading zero, more digits than a double holds, or a telephone number. */
const IDENTIFIER = /^(?:0\d+|\d{16,}|\+\d{10,})$/;
const PARENTHESIZED_LABEL = /^\((?:\d|(?:19|20)\d\d)\)$/;
/** These currencies are never written with a decimal comma. */
const GROUPED_MONEY = /^[-−(]?[$£¥]-?\d+,\d{3}\)?$|,\d{3} ?[千百万億]*円$/;

function findCandidates<Choice>(
  cells: string[],
  allChoices: Choice[],
  parse: (cell: string, choice: Choice) => string | number | null,
): Candidates<Choice> {
  const results = allChoices.map((choice) => cells.map((cell) => parse(cell, choice)));
  const counts = results.map((values) => values.filter((value) => value !== null).length);
  const isBest = (_: unknown, index: number): boolean => counts[index] === Math.max(...counts);
  const [first = [], ...others] = results.filter(isBest);
  const example = cells.find((_, index) => others.some((values) => values[index] !== first[index]));
  return { choices: allChoices.filter(isBest), example };
}

/** A column has numbers or dates when most of its filled `cells` do. */
function profileColumn(cells: string[]): Profile {
  const cellsByType = { missing: [] as string[], number: [] as string[], date: [] as string[], text: [] as string[] };
  for (const cell of cells) cellsByType[classifyCell(cell)].push(cell);
  const { number: numbers, date: dates, text: texts } = cellsByType;
  if (dates.length > numbers.length + texts.length)
    return { type: "date", ...findCandidates([...new Set(dates)], DATE_ORDERS, parseDate) };
  if (numbers.length <= dates.length + texts.length || numbers.some((cell) => IDENTIFIER.test(cell)))
    return { type: "text" };
  if (numbers.every((cell) => PARENTHESIZED_LABEL.test(cell))) return { type: "text" };

  const markedCells = [...new Set(numbers.filter((cell) => /[.,]/.test(cell)))];
  const candidates = findCandidates(markedCells, DECIMAL_MARKS, (cell, mark) => parseNumber(cell, mark)?.value ?? null);
  if (!candidates.example) return { type: "number", ...candidates };
  if (markedCells.some((cell) => GROUPED_MONEY.test(cell))) return { type: "number", choices: ["."] };
  // "1.200" beside "950" is grouped: a format with three fixed decimals writes 950.000, and any other writes 1.2.
  const paddedMark = /([.,])\d\d0\b/.exec(markedCells.join(" "))?.[1];
  if (paddedMark && numbers.some((cell) => /^[^\d.,]*\d{3}[^\d.,]*$/.test(cell)))
    return { type: "number", choices: [paddedMark === "." ? "," : "."] };
  return { type: "number", ...candidates };
}

/** The one choice that all the unambiguous `columns` require. */
function findConsensus<Choice>(columns: Candidates<Choice>[]): Choice | undefined {
  const required = new Set(columns.flatMap(({ choices }) => (choices.length === 1 ? choices : [])));
  return required.size === 1 ? [...required][0] : undefined;
}

function resolveChoice<Choice>(
  { choices, example }: Candidates<Choice>,
  hints: (Choice | undefined)[],
): Choice | undefined {
  return example === undefined ? choices[0] : hints.find((hint) => hint !== undefined && choices.includes(hint));
}

function buildNumberColumn(heading: string, cells: string[], isRecord: boolean[], decimalMark: DecimalMark): Column {
  // ▲ is a minus sign in Japanese accounts, but an up arrow beside ▼.
  const hasArrows = cells.some((cell) => /^[▼▽]/.test(cell));
  const parsed = cells.map((cell) =>
    parseNumber(hasArrows ? cell.replace(/^[▲△] ?/, "+").replace(/^[▼▽] ?/, "−") : cell, decimalMark),
  );
  const hasExactValues = parsed.some((quantity, index) => isRecord[index] && quantity?.isApproximate === false);
  const quantities = parsed.map((quantity) => (hasExactValues && quantity?.isApproximate ? null : quantity));
  const records = quantities.flatMap((quantity, index) => (quantity && isRecord[index] ? quantity : []));
  const units = [...new Set(records.map(({ unit }) => unit))].filter(Boolean);
  const values = quantities.map((quantity, index) => (quantity && isRecord[index] ? quantity.value : null));
  const dates = units.length === 0 && convertSerialDates(heading, values);
  if (dates) return { type: "date", heading, dates, isSerial: true };
  const { name, unit } = splitHeading(heading);
  // "$120" under "Revenue (millions)" takes the scale, and "12%" under "Rate (%)" takes nothing.
  const isApplicable = records.every(
    ({ affix }) => affix === "" || (/^\p{Sc}$/u.test(affix) && /illion|thousand/.test(unit?.suffix ?? "")),
  );
  const headingUnit = isApplicable ? unit : null;
  return { type: "number", heading, name: headingUnit ? name : heading, headingUnit, units, quantities };
}

/**
 * Types each column of normalized `rows` by the rows for which `isRecord` holds. A column is read as its own cells
 * require, else by `conventions`, else as the other columns require.
 */
export function inferColumns(
  header: string[],
  rows: string[][],
  isRecord: boolean[],
  { dateOrder, decimalMark, textNumbers }: Conventions,
): Column[] {
  const getCells = (columnIndex: number): string[] => rows.map((row) => row[columnIndex] ?? "");
  const profiles = header.map((_, index) => profileColumn(getCells(index).filter((_, row) => isRecord[row])));
  const markHints = [decimalMark, findConsensus(profiles.filter((profile) => profile.type === "number"))];
  const orderHints = [dateOrder, findConsensus(profiles.filter((profile) => profile.type === "date"))];
  return profiles.map((profile, columnIndex): Column => {
    const heading = header[columnIndex] ?? "";
    if (profile.type === "text") return { type: "text", heading };
    const cells = getCells(columnIndex);
    const subject = { column: heading || `column_${columnIndex + 1}`, example: profile.example ?? "" };
    if (profile.type === "date") {
      const { choices } = profile;
      const order = resolveChoice(profile, orderHints);
      const dates = cells.map((cell) => parseDate(cell, order ?? choices[0] ?? "ymd"));
      const ambiguity: Ambiguity | undefined = order ? undefined : { kind: "dateOrder", ...subject, choices };
      return { type: "date", heading, dates, ambiguity };
    }
    const hints = textNumbers ? [textNumbers.has(subject.example) ? decimalMark : "."] : markHints;
    const mark = resolveChoice(profile, hints);
    const column = buildNumberColumn(heading, cells, isRecord, mark ?? ".");
    if (mark || column.type !== "number") return column;
    return { ...column, ambiguity: { kind: "decimalMark", ...subject, choices: profile.choices } };
  });
}
