import { OCR_DPI } from "./rasterize.ts";
import { runProcess } from "./run-process.ts";

/** The names of Tesseract's installed models, such as `eng` and `osd`. Rejects when Tesseract cannot be run. */
export async function listTesseractModels(signal?: AbortSignal): Promise<string[]> {
  const output = await runProcess("tesseract", ["--list-langs"], new Uint8Array(), signal);
  return output.toString().match(/^\w+(?=\r?$)/gm) ?? [];
}

export async function runTesseract(image: Uint8Array, args: string[], signal?: AbortSignal): Promise<string> {
  return (await runProcess("tesseract", ["stdin", "stdout", "--dpi", `${OCR_DPI}`, ...args], image, signal)).toString();
}
