export const THINK_TAGS = { open: "<think>", close: "</think>" };

/** Removes the `<think>` block. Some chat templates open it in the prompt, so that only the closing tag arrives. */
export function removeReasoning(reply: string): string {
  const hasOpeningTag = reply.trimStart().startsWith(THINK_TAGS.open);
  // No JSON string holds a raw line break, so a closing tag at the start of a line is not part of the answer.
  const closingTag = hasOpeningTag ? THINK_TAGS.close : `\n${THINK_TAGS.close}`;
  const end = reply.indexOf(closingTag);
  if (end >= 0) return reply.slice(end + closingTag.length).trim();
  return hasOpeningTag ? "" : reply.trim();
}

/**
 * Forwards streamed text to `onText`, without reasoning. Call the result once per attempt to get that attempt's
 * listener: a retry does not repeat text that was already emitted, and starts a new paragraph if its text differs.
 */
export function createTextRelay(onText: (chunk: string) => void): () => (chunk: string) => void {
  let emittedText = "";
  return () => {
    const previousText = emittedText;
    let isRepeating = previousText !== "";
    let receivedText = "";
    return createReasoningFilter((chunk) => {
      const expected = previousText.slice(receivedText.length, receivedText.length + chunk.length);
      receivedText += chunk;
      let newText = chunk;
      if (isRepeating) {
        isRepeating = chunk.startsWith(expected);
        newText = isRepeating ? chunk.slice(expected.length) : `\n\n${receivedText}`;
      }
      if (!newText) return;
      emittedText = receivedText;
      onText(newText);
    });
  };
}

function createReasoningFilter(onText: (chunk: string) => void): (chunk: string) => void {
  let phase: "start" | "thinking" | "answer" = "start";
  let buffer = "";
  return function handleChunk(chunk) {
    if (phase === "answer") return onText(chunk);
    buffer += chunk;
    if (phase === "thinking") {
      const end = buffer.indexOf(THINK_TAGS.close);
      if (end < 0) return void (buffer = buffer.slice(-THINK_TAGS.close.length));
      buffer = buffer.slice(end + THINK_TAGS.close.length);
      phase = "start";
    }
    buffer = buffer.trimStart();
    if (THINK_TAGS.open.startsWith(buffer)) return;
    phase = buffer.startsWith(THINK_TAGS.open) ? "thinking" : "answer";
    handleChunk(phase === "answer" ? buffer : "");
  };
}
