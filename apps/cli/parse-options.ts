import type { z } from "zod";
import { CallsheetError } from "../../src/messages/callsheet-error.ts";
import { scriptMessages } from "../../src/messages/script.ts";

/** Validates `options` against `schema`, and names each issue by its flag. `positionalKeys` have no flag. */
export function parseOptions<Input>(schema: z.ZodType<Input>, options: object, positionalKeys: string[]): Input {
  const parsed = schema.safeParse(options);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(({ path, message }) => {
    const key = String(path[0]);
    const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return `${positionalKeys.includes(key) ? key : flag}: ${message}`;
  });
  throw new CallsheetError("usage", scriptMessages.badSetting(issues.join("; ")));
}
