import { stripVTControlCharacters } from "node:util";
import stringWidth from "string-width";
import { getAvailableColumns, getFirstRow, truncateToRow, wrapText } from "../line-wrapping.ts";
import { colorize, stripControlCharacters } from "../terminal.ts";

type Format = Parameters<typeof colorize>[0];
export type Row = [text: string, format?: Format];

/** The area below the conversation: `rows`, truncated to fit, then the input `before` and `after` the cursor. */
export interface Footer {
  rows: Row[];
  before: string;
  after: string;
}

export interface Screen {
  /** Appends complete lines to the conversation. */
  print(text: string, format?: Format): void;
  /** Appends to the conversation's last line, which the next `print` terminates. */
  stream(chunk: string): void;
  draw(): void;
  erase(): void;
}

/** Creates a screen whose conversation scrolls like normal output, above a footer that is redrawn in place. */
export function createScreen(output: NodeJS.WriteStream, getFooter: () => Footer): Screen {
  let partialLine = "";
  /** The rendered rows up to the cursor. */
  let renderedText = "";

  function buildEraseSequence(): string {
    // A terminal that was narrowed has rewrapped the rows that no longer fit.
    const rowCount = wrapText(stripVTControlCharacters(renderedText), output.columns || Infinity).length;
    renderedText = "";
    // Erasing downwards from the top left corner would make tmux copy the screen into its scrollback.
    return `${buildCursorMove(rowCount - 1, "A")}\r\u001b[K\u001b[C\u001b[J\r`;
  }

  function drawScreen(completedLines = ""): void {
    const { rows, before, after } = getFooter();
    const availableColumns = getAvailableColumns(output);
    const input = wrapText(before + after, availableColumns);
    const rowsBeforeCursor = wrapText(before, availableColumns);
    const allRows = [
      ...(partialLine ? [truncateToRow(partialLine, output)] : []),
      ...rows.map(([text, format]) => formatText(truncateToRow(text, output), format)),
      ...input,
    ];
    // Rows that scroll off the screen could not be erased.
    const height = output.rows || Infinity;
    const cursor = allRows.length - input.length + rowsBeforeCursor.length;
    const top = Math.max(0, cursor - height);
    const visibleRows = allRows.slice(top, top + height);
    const column = stringWidth(rowsBeforeCursor.at(-1) ?? "");
    const cursorSequence = `${buildCursorMove(top + visibleRows.length - cursor, "A")}\r${buildCursorMove(column, "C")}`;
    output.write(buildEraseSequence() + completedLines + visibleRows.join("\n") + cursorSequence);
    renderedText = [...allRows.slice(top, cursor - 1), rowsBeforeCursor.at(-1)].join("\n");
  }

  return {
    draw: () => drawScreen(),
    erase: () => void output.write(buildEraseSequence()),
    print(text, format) {
      const completedLine = partialLine && `${partialLine}\n`;
      partialLine = "";
      drawScreen(completedLine + (text && `${formatText(text, format)}\n`));
    },
    stream(chunk) {
      const lines = (partialLine + stripControlCharacters(chunk).replaceAll("\t", "    ")).split("\n");
      partialLine = lines.pop() ?? "";
      for (let row; (row = getFirstRow(partialLine, getAvailableColumns(output))) !== partialLine;) {
        const spaceIndex = row.lastIndexOf(" ");
        const end = spaceIndex > row.length / 2 ? spaceIndex + 1 : row.length;
        lines.push(row.slice(0, end));
        partialLine = partialLine.slice(end);
      }
      drawScreen(lines.map((line) => `${line}\n`).join(""));
    },
  };
}

function formatText(text: string, format?: Format): string {
  return format ? colorize(format, text) : stripControlCharacters(text);
}

function buildCursorMove(cellCount: number, direction: "A" | "C"): string {
  return cellCount > 0 ? `\u001b[${cellCount}${direction}` : "";
}
