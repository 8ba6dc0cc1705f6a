import { effect, signal, type Signal } from "@preact/signals";
import { type Language, type Localized, resolveMessageLanguage } from "../../../src/text/localized.ts";

const signalsByKey = new Map<string, unknown>();

/** Returns the signal that `storages` hold under `key`. It is created once, so this is safe during render. */
export function getPersistentSignal<Value>(key: string, initial: Value, storages = [localStorage]): Signal<Value> {
  if (signalsByKey.has(key)) return signalsByKey.get(key) as Signal<Value>;
  const storageKey = `callsheet:${key}`;
  const storedJson = storages.map((storage) => storage.getItem(storageKey)).find(Boolean);
  const value = signal<Value>(storedJson ? JSON.parse(storedJson) : initial);
  effect(() => {
    try {
      for (const storage of storages)
        if (value.value === initial) storage.removeItem(storageKey);
        else storage.setItem(storageKey, JSON.stringify(value.value));
    } catch {
      // A draft that exceeds the storage quota can still be sent.
    }
  });
  signalsByKey.set(key, value);
  return value;
}

/** A draft also has a copy for this tab alone, since another tab may overwrite the one in localStorage. */
export function getDraftSignal<Value>(key: string, initial: Value): Signal<Value> {
  return getPersistentSignal(key, initial, [sessionStorage, localStorage]);
}

export const THEMES = ["system", "light", "dark"] as const;
export const theme = getPersistentSignal<(typeof THEMES)[number]>("theme", "system");
export const language = getPersistentSignal<Language>("language", resolveMessageLanguage(navigator.language));

effect(() => {
  document.documentElement.lang = language.value;
  document.documentElement.dataset.theme = theme.value;
});

/** A message of a catalogue, or text that has no translation. */
export type Label = Localized | string;

/** A component that calls this re-renders when the language changes. */
export function localize(label: Label): string {
  return typeof label === "string" ? label : label[language.value];
}
