import { z } from "zod";
import { defineTool, type Tool } from "./tool.ts";

const CONSTANTS = new Map(Object.entries({ pi: Math.PI, e: Math.E }));
const { abs, sqrt, floor, ceil, exp, log, log2, log10, sin, cos, tan, pow, min, max } = Math;
const round = (value: number, digits = 0): number =>
  (Math.sign(value) * Math.round(roundFloatError(abs(value) * 10 ** digits))) / 10 ** digits;
const FUNCTIONS = new Map<string, (...values: number[]) => number>(
  Object.entries({ abs, sqrt, round, floor, ceil, exp, ln: log, log2, log10, sin, cos, tan, pow, min, max }),
);
const MAX_ARGUMENTS = new Map(Object.entries({ round: 2, pow: 2, min: Infinity, max: Infinity }));
const OPERATORS = new Map<string, { precedence: number; apply(left: number, right: number): number }>([
  ["+", { precedence: 1, apply: (left, right) => left + right }],
  ["-", { precedence: 1, apply: (left, right) => left - right }],
  ["*", { precedence: 2, apply: (left, right) => left * right }],
  ["/", { precedence: 2, apply: (left, right) => left / right }],
  ["%", { precedence: 2, apply: (left, right) => left % right }],
  ["^", { precedence: 3, apply: pow }],
]);
const SYNTAX = `numbers without thousands separators, + - * / ^, % (remainder), brackets, ${[...CONSTANTS.keys(), ...FUNCTIONS.keys()].join(", ")}`;

export const calculateTool: Tool = defineTool({
  name: "calculate",
  description: `Work out an arithmetic expression, to 15 digits. It may use ${SYNTAX}.`,
  effect: "read",
  input: z.object({ expression: z.string().max(2000) }),
  async run({ expression }) {
    const value = evaluateExpression(expression);
    if (!Number.isFinite(value)) throw new Error(`${expression} has no finite value.`);
    return String(roundFloatError(value));
  },
});

/** Rounds to 15 significant digits, so that 0.1 + 0.2 is 0.3. */
function roundFloatError(value: number): number {
  return Number.isSafeInteger(value) ? value : Number(value.toPrecision(15));
}

function evaluateExpression(expression: string): number {
  const normalized = expression
    .toLowerCase()
    .replaceAll("**", "^")
    .replaceAll("×", "*")
    .replaceAll("÷", "/")
    .replaceAll("−", "-");
  const tokens: string[] = normalized.match(/(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|[a-z]\w*|\S/gu) ?? [];
  const createSyntaxError = (token?: string): Error =>
    new Error(`Unexpected ${token ? `"${token}"` : "end"}. Use ${SYNTAX}.`);
  const consumeToken = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;

  function parseExpression(minPrecedence: number): number {
    let value = parseOperand();
    for (let operator; (operator = OPERATORS.get(tokens[0] ?? "")) && operator.precedence >= minPrecedence;) {
      const isRightAssociative = tokens.shift() === "^";
      value = operator.apply(
        value,
        parseExpression(isRightAssociative ? operator.precedence : operator.precedence + 1),
      );
    }
    return value;
  }
  function parseArguments(maxCount: number): number[] {
    const values = [parseExpression(1)];
    while (values.length < maxCount && consumeToken(",")) values.push(parseExpression(1));
    if (!consumeToken(")")) throw createSyntaxError(tokens[0]);
    return values;
  }
  function parseOperand(): number {
    if (consumeToken("-")) return -parseExpression(3);
    if (consumeToken("+")) return parseExpression(3);
    if (consumeToken("(")) return parseArguments(1)[0] ?? NaN;
    const token = tokens.shift() ?? "";
    const apply = FUNCTIONS.get(token);
    if (apply && consumeToken("(")) return apply(...parseArguments(MAX_ARGUMENTS.get(token) ?? 1));
    const value = /^\.?\d/.test(token) ? Number(token) : CONSTANTS.get(token);
    if (value === undefined) throw createSyntaxError(token);
    return value;
  }

  const value = parseExpression(1);
  if (tokens.length > 0) throw createSyntaxError(tokens[0]);
  return value;
}
