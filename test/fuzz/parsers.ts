import { DOCUMENT_PARSERS } from "./documents.ts";
import { FILE_PARSERS } from "./files.ts";
import { REPLY_PARSERS } from "./replies.ts";
import { USER_INPUT_PARSERS } from "./user-input.ts";

/** Every parser of untrusted input, by name. */
export const PARSERS = { ...DOCUMENT_PARSERS, ...USER_INPUT_PARSERS, ...REPLY_PARSERS, ...FILE_PARSERS };
