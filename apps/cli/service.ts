import { openService, type Service, type ServiceOptions } from "../../graphs/service/service.ts";
import { formatCliAction } from "../../src/messages/cli.ts";
import { language } from "./terminal.ts";

/** The key that stores the id of the thread that `callsheet chat` continues. */
export const LAST_CHAT_THREAD_KEY = "last chat";

/** Opens the application service for the working directory, with replies that name CLI commands. */
export function openCliService(options?: ServiceOptions): Service {
  return openService({ outputFolder: process.cwd(), language, formatNextAction: formatCliAction, ...options });
}
