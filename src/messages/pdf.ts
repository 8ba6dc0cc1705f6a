import type { Localized } from "../text/localized.ts";

const INSTALL_COMMANDS: Record<string, string> = {
  darwin: "brew install tesseract tesseract-lang",
  win32: "winget install UB-Mannheim.TesseractOCR",
};
const DEBIAN_COMMAND = "sudo apt-get install tesseract-ocr tesseract-ocr-jpn tesseract-ocr-jpn-vert";
const MAX_LISTED_PAGES = 10;

function formatPages(pageIndexes: number[]): Localized {
  const numbers = pageIndexes.slice(0, MAX_LISTED_PAGES).map((index) => index + 1);
  const list = numbers.join(", ") + (pageIndexes.length > MAX_LISTED_PAGES ? ", …" : "");
  return { en: `${pageIndexes.length === 1 ? "page" : "pages"} ${list}`, ja: `${list} ページ` };
}

function formatInstallation(): Localized {
  const command = INSTALL_COMMANDS[process.platform];
  return command
    ? {
        en: `Install Tesseract on PATH: ${command}`,
        ja: `Tesseract を PATH の通る場所にインストールしてください：${command}`,
      }
    : {
        en: `Install Tesseract; on Debian or Ubuntu, run: ${DEBIAN_COMMAND}`,
        ja: `Tesseract をインストールしてください。Debian や Ubuntu では：${DEBIAN_COMMAND}`,
      };
}

export const pdfMessages = {
  ocrName: { en: "OCR", ja: "OCR" },
  describeOcr: (models: string[]): Localized =>
    models.length > 0
      ? { en: `Tesseract (${models.join(", ")})`, ja: `Tesseract（${models.join("、")}）` }
      : {
          en: `Scanned PDFs cannot be read. ${formatInstallation().en}`,
          ja: `スキャンした PDF を読み取れません。${formatInstallation().ja}`,
        },
  scanNeedsOcr: (name: string): Localized => ({
    en: `${name} seems to be a scan, and reading it needs OCR. ${formatInstallation().en}`,
    ja: `${name} はスキャン画像のようで、読み取りには OCR が必要です。${formatInstallation().ja}`,
  }),
  fontsNeedOcr: (name: string): Localized => ({
    en: `${name} has fonts that map to no characters. Export it again from the original, or have it read by OCR. ${formatInstallation().en}`,
    ja: `${name} はフォントに文字の対応表がありません。元の文書から書き出し直すか、OCR で読み取ります。${formatInstallation().ja}`,
  }),
  noContent: (name: string): Localized => ({
    en: `${name} has no visible text and no page image: it is blank or damaged. Export or download it again.`,
    ja: `${name} には見える文字もページの画像もありません。白紙か、壊れています。書き出すか、ダウンロードし直してください。`,
  }),
  emptyPages: (pageIndexes: number[]): Localized => ({
    en: `Nothing could be read on ${formatPages(pageIndexes).en} (blank or damaged). If the original has text there, export or download it again.`,
    ja: `${formatPages(pageIndexes).ja}からは何も読み取れませんでした（白紙か、壊れています）。原本に文字がある場合は、書き出すか、ダウンロードし直してください。`,
  }),
  nothingRecognized: (name: string, languages: string[]): Localized => ({
    en: `${name} has no text that OCR can read (Tesseract languages: ${languages.join(", ")}). Its pictures hold no text, are damaged or blurred, or need other language data. Give a better copy, or install that data.`,
    ja: `${name} には OCR で読み取れる文字がありません（Tesseract の言語：${languages.join("、")}）。画像に文字がないか、壊れているか、不鮮明か、別の言語データが必要です。状態のよいファイルを指定するか、言語データ（縦書きは jpn_vert）をインストールしてください。`,
  }),
  tooManyScannedPages: (name: string, limit: number): Localized => ({
    en: `${name} is over the limit of ${limit} pages that need OCR. Split it, or add a text layer first (with ocrmypdf, for example).`,
    ja: `${name} は OCR が必要なページが上限の ${limit} ページを超えています。分割するか、先に ocrmypdf などでテキストを付けてください。`,
  }),
  ocrFailed: (name: string, pageNumber: number, reason: string): Localized => ({
    en: `OCR failed on page ${pageNumber} of ${name} (${reason}). Run "callsheet doctor", or add a text layer first (with ocrmypdf, for example).`,
    ja: `${name} の ${pageNumber} ページで OCR に失敗しました（${reason}）。callsheet doctor を実行するか、先に ocrmypdf などでテキストを付けてください。`,
  }),
  readByOcr: (pageIndexes: number[]): Localized => ({
    en: `The text of ${formatPages(pageIndexes).en} came from OCR and may have errors. Compare names and numbers with the original.`,
    ja: `${formatPages(pageIndexes).ja}の文字は OCR で読み取ったため、誤りがあるかもしれません。名前や数値を原本と照らし合わせてください。`,
  }),
  pagesNeedOcr: (pageIndexes: number[]): Localized => ({
    en: `Any text on ${formatPages(pageIndexes).en} was left out, since only OCR can read it. ${formatInstallation().en}`,
    ja: `${formatPages(pageIndexes).ja}の文字は OCR でしか読み取れないため、省きました。${formatInstallation().ja}`,
  }),
  pagesNotRecognized: (pageIndexes: number[]): Localized => ({
    en: `OCR could read no text on ${formatPages(pageIndexes).en}.`,
    ja: `${formatPages(pageIndexes).ja}は、OCR でも文字を読み取れませんでした。`,
  }),
};
