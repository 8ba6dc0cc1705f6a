const SMALL_NUMBERS = (
  "zero one two three four five six seven eight nine ten " +
  "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
).split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SCALES: [number, string][] = [
  [1e12, "trillion"],
  [1e9, "billion"],
  [1e6, "million"],
  [1000, "thousand"],
  [100, "hundred"],
];
const IRREGULAR_ORDINALS: Record<string, string> = {
  one: "first",
  two: "second",
  three: "third",
  five: "fifth",
  eight: "eighth",
  nine: "ninth",
  twelve: "twelfth",
};
const ROMAN_DIGITS: Record<string, number> = { I: 1, V: 5, X: 10, L: 50 };
const MAX_CARDINAL_DIGITS = 15;

function spellCardinal(value: number): string {
  const appendRest = (words: string, rest: number): string => (rest > 0 ? `${words} ${spellCardinal(rest)}` : words);
  const scale = SCALES.find(([size]) => value >= size);
  if (scale) return appendRest(`${spellCardinal(Math.floor(value / scale[0]))} ${scale[1]}`, value % scale[0]);
  return SMALL_NUMBERS[value] ?? appendRest(TENS[Math.floor(value / 10) - 2] ?? "", value % 10);
}

export function spellDigits(digits: string): string {
  return Array.from(digits.replace(/\D/g, ""), (digit) => SMALL_NUMBERS[Number(digit)]).join(" ");
}

/** Spells a numeral such as "7,667.47". One with a leading zero, or too long to be a quantity, is read by digit. */
export function spellNumber(numeral: string): string {
  const [integer = "", fraction] = numeral.replaceAll(",", "").split(".");
  const isCode = /^0\d/.test(integer) || integer.length > MAX_CARDINAL_DIGITS;
  const words = isCode ? spellDigits(integer) : spellCardinal(Number(integer));
  return fraction ? `${words} point ${spellDigits(fraction)}` : words;
}

export function spellOrdinal(numeral: string): string {
  return spellNumber(numeral).replace(/\w+$/, (word) => IRREGULAR_ORDINALS[word] ?? `${word.replace(/y$/, "ie")}th`);
}

/** Spells the minutes of a time or the end of a year: "oh eight", "forty five". */
export function spellTwoDigits(digits: string): string {
  return digits.startsWith("0") ? `oh ${spellDigits(digits.slice(1))}` : spellNumber(digits);
}

export function spellYear(year: string): string {
  if (/^\d00\d$/.test(year)) return spellNumber(year);
  return `${spellNumber(year.slice(0, 2))} ${year.endsWith("00") ? "hundred" : spellTwoDigits(year.slice(2))}`;
}

/** Converts a Roman numeral below 90 to digits. */
export function convertRomanNumeral(numeral: string): string {
  const values = Array.from(numeral, (digit) => ROMAN_DIGITS[digit] ?? 0);
  return String(values.reduce((sum, value, index) => sum + (value < (values[index + 1] ?? 0) ? -value : value), 0));
}
