import type { Presentation } from "./script.ts";

export type Voices = NonNullable<Presentation["speechParams"]>["speakers"];
type Voice = Voices[string];

/** Adjacent voices differ in pitch, so that the first two speakers are easy to distinguish. */
const DEFAULT_VOICES = {
  openai: ["shimmer", "onyx", "nova", "echo", "coral", "ash", "sage", "fable", "alloy", "ballad"],
  gemini: ["Kore", "Charon", "Aoede", "Puck", "Leda", "Fenrir", "Zephyr", "Orus"],
};

/** Assigns each speaker a voice: from `styleVoices` by name, then its unused voices in order, then `DEFAULT_VOICES`. */
export function assignVoices(speakers: string[], styleVoices: Voices): Voices {
  const named = new Map(Object.entries(styleVoices).filter(([name]) => speakers.includes(name)));
  const usedVoiceIds = new Set([...named.values()].map(({ voiceId }) => voiceId));
  // Using the style's provider avoids requiring a second API key.
  const provider = Object.values(styleVoices)[0]?.provider === "gemini" ? "gemini" : "openai";
  const defaultVoiceIds = DEFAULT_VOICES[provider];
  const availableVoices: Voice[] = [
    ...Object.values(styleVoices).map(({ displayName: _name, isDefault: _default, ...voice }) => voice),
    ...defaultVoiceIds.map((voiceId) => ({ provider, voiceId })),
  ];

  return Object.fromEntries(
    speakers.map((speaker, index) => {
      const voice = named.get(speaker) ??
        availableVoices.find(({ voiceId }) => !usedVoiceIds.has(voiceId)) ?? {
          // With more speakers than voices, speed distinguishes them.
          provider,
          voiceId: defaultVoiceIds[index % defaultVoiceIds.length] ?? "",
          speechOptions: { speed: (100 + index) / 100 },
        };
      usedVoiceIds.add(voice.voiceId);
      return [speaker, voice];
    }),
  );
}
