import type { Language, Localized } from "../text/localized.ts";

export type Localizer = (message: Localized) => string;

/** Selects the user's language, which every request includes. */
export function createLocalizer(request: { parameters: { language?: Language } }): Localizer {
  return (message) => message[request.parameters.language ?? "en"];
}
