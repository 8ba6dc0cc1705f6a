import { generateBook } from "../support/documents.ts";

export const NOTE = "# Tides\n\nThe tide turns twice a day. Boats wait for it in the bay.\n";
export const CHAPTERS = generateBook(100, 20);
export const generateProse = (size: number) => CHAPTERS.repeat(Math.ceil(size / CHAPTERS.length)).slice(0, size);
export const generateItems = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));
