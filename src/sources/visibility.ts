// Detects deleted and hidden text, with the same rules in every format.

const STRUCK_STYLE = /text-decoration(?:-line)?\s*:[^;]{0,100}line-through/i;
const STRUCK_CLASS = /(?:^|\s)(?:(?:text-decoration-)?line-through|strike(?:-?through)?)(?:\s|$)/i;
const HIDDEN_STYLE = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)\s*(?:[;!]|$)/i;
/** Per channel, of 255. */
const MAX_COLOR_DIFFERENCE = 8;

export function isStruck(name: string, style = "", className = ""): boolean {
  return /^(?:del|s|strike)$/i.test(name) || STRUCK_STYLE.test(style) || STRUCK_CLASS.test(className);
}

/** Content that is `hidden="until-found"` is collapsed, and belongs to the document. */
export function isHidden(style = "", hidden?: string | null): boolean {
  return (typeof hidden === "string" && hidden !== "until-found") || HIDDEN_STYLE.test(style);
}

/** The quoted value of the attribute `name` in the text of a `tag`. */
export function getAttribute(tag: string, name: string): string | undefined {
  return tag ? new RegExp(String.raw`\s${name}\s*=\s*(["'])(.*?)\1`, "is").exec(tag)?.[2] : undefined;
}

/** Whether text in the color `first` is invisible on `second`. Each is `rrggbb` or `#rrggbb`; any other is unknown. */
export function areColorsAlike(first?: string | null, second?: string | null): boolean {
  const [one, other] = [Number(`0x${first?.slice(-6)}`), Number(`0x${second?.slice(-6)}`)];
  const isAlike = (shift: number): boolean =>
    Math.abs(((one >> shift) & 0xff) - ((other >> shift) & 0xff)) <= MAX_COLOR_DIFFERENCE;
  return !Number.isNaN(one + other) && isAlike(0) && isAlike(8) && isAlike(16);
}
