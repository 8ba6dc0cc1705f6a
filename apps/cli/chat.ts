import { buildTaskListing } from "../../src/store/task-list.ts";
import { type ChatSession, findActiveTask, MAX_MESSAGE_LENGTH, openChatSession, sendMessage } from "./chat/session.ts";
import { runTerminalChat } from "./chat/terminal-chat.ts";
import { runTurn } from "./run-turn.ts";
import { localize, reportFailure, SIGINT_EXIT_CODE, writeJson, writeStdout } from "./terminal.ts";

/**
 * Yields the lines of UTF-8 `input`. A line is yielded as soon as it exceeds `maxLength`, truncated but still over the
 * limit, and its remainder is discarded.
 */
export async function* readInputLines(input: AsyncIterable<Uint8Array>, maxLength: number): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let line: string | null = "";
  for await (const bytes of input) {
    for (const [index, segment] of decoder.decode(bytes, { stream: true }).split("\n").entries()) {
      if (index > 0) {
        if (line) yield line.replace(/\r$/, "");
        line = "";
      }
      if (line === null) continue;
      line += segment;
      if (line.length <= maxLength + "\r".length) continue;
      yield line;
      line = null;
    }
  }
  if (line) yield line.replace(/\r$/, "");
}

/** One turn per line of standard input. Ctrl-C pauses the turn and leaves the later lines unread. */
async function runPipedChat(chat: ChatSession, json = false): Promise<void> {
  const pause = new AbortController();
  // The first line may answer a question that an earlier command printed.
  let shownQuestion: string | null | undefined;
  for await (const line of readInputLines(process.stdin, MAX_MESSAGE_LENGTH)) {
    if (!line.trim()) continue;
    const outcome = await sendMessage(chat, line, (command) =>
      runTurn(chat.service, chat.thread, command, { pause, shownQuestion }),
    );
    const { text, question } = outcome;
    const error = outcome.type === "failed" ? outcome.error : undefined;
    shownQuestion = question?.id ?? null;
    if (error) reportFailure({ ...error, code: null });
    if (json) {
      const active = await findActiveTask(chat);
      writeJson({
        reply: joinLines(error?.message, text),
        question: question && { id: question.id, text: question.text, choices: question.choices },
        task: active ? buildTaskListing(active, localize) : null,
      });
    } else if (text || question) writeStdout(joinLines(text, question?.problem, question?.text));
    if (pause.signal.aborted) return void (process.exitCode = SIGINT_EXIT_CODE);
  }
}

function joinLines(...parts: (string | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

export async function runChatCommand(options: { thread?: string; new?: boolean; json?: boolean }): Promise<void> {
  const session = await openChatSession(options);
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
  await (isTerminal && !options.json ? runTerminalChat(session) : runPipedChat(session, options.json));
}
