/** PDF source text to add to the dictionaries of `barePdf`. */
export interface PdfEntries {
  fonts?: string;
  resources?: string;
  page?: string;
  catalog?: string;
  /** Numbered from 4 + 2 × the page count. */
  objects?: string[];
}

/** A PDF whose pages have the given content streams, with Helvetica as `/F`. Far quicker to make than with a library. */
export function createPdf(pages: string[], entries: PdfEntries = {}) {
  const { fonts = "", resources = "", page = "", catalog = "" } = entries;
  const objects = [
    `<</Type/Catalog/Pages 2 0 R${catalog}>>`,
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages.flatMap((content, index) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R${fonts}>>${resources}>>${page}/Contents ${5 + 2 * index} 0 R>>`,
      `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    ]),
    ...(entries.objects ?? []),
  ];
  let [body, table] = ["%PDF-1.4\n", "0000000000 65535 f \n"];
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  const end = `xref\n0 ${size}\n${table}trailer\n<</Size ${size}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF`;
  return Buffer.from(body + end, "latin1");
}

/** A line of a content stream, `y` points from the top. */
export const formatPdfLine = (text: string, x: number, y: number, size = 10) =>
  `BT /F ${size} Tf ${x} ${800 - y} Td (${text}) Tj ET\n`;

/** Japanese fonts that are not embedded: `/H` writes horizontally and `/V` vertically. Every glyph is one em wide. */
export const JAPANESE_FONTS = ["H", "V"]
  .map(
    (mode) =>
      `/${mode}<</Type/Font/Subtype/Type0/BaseFont/Gothic/Encoding/UniJIS-UTF16-${mode}/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/Gothic/DW 1000/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>/FontDescriptor<</FontName/Gothic/Flags 4>>>>]>>`,
  )
  .join("");

/** Like `pdfLine`, in one of `JAPANESE_FONTS`. */
export const formatJapaneseLine = (text: string, x: number, y: number, size = 10, font: "H" | "V" = "H") =>
  `BT /${font} ${size} Tf ${x} ${800 - y} Td <${Buffer.from(text, "utf16le").swap16().toString("hex")}> Tj ET\n`;

/** A page's content stream that paints a gray image over the whole page. */
export const PAGE_IMAGE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID c0> EI Q\n";
