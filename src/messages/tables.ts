import type { Localized } from "../text/localized.ts";

const HIDDEN_KINDS = {
  sheet: { en: "hidden sheet", ja: "非表示のシート" },
  column: { en: "hidden column", ja: "非表示の列" },
  row: { en: "hidden row", ja: "非表示の行" },
  struckCell: { en: "struck cell", ja: "取り消し線のあるセル" },
};

export const tableMessages = {
  notATable: (name: string): Localized => ({
    en: `${name} is not a table. Give a CSV, TSV or XLSX file.`,
    ja: `${name} は表ではありません。CSV、TSV、XLSX のいずれかを指定してください。`,
  }),
  noRows: (name: string): Localized => ({
    en: `${name} has no rows under a header. Check that it is the right file.`,
    ja: `${name} には、見出しの下にデータの行がありません。ファイルが正しいか確認してください。`,
  }),
  tooManyColumns: (name: string, maxCount: number): Localized => ({
    en: `${name} has more than ${maxCount} columns. Keep only those that you need.`,
    ja: `${name} の列が ${maxCount} を超えています。必要な列だけを残してください。`,
  }),
  totalsExcluded: (table: string, count: number, example: string): Localized => ({
    en: `${table}: left out ${count === 1 ? "a totals row" : `${count} totals rows`} (${example}), so that nothing is counted twice.`,
    ja: `${table}: 二重に数えないよう、合計の行を ${count} 行除きました (${example})。`,
  }),
  totalsRetained: (table: string, example: string): Localized => ({
    en: `${table}: rows such as "${example}" are named like totals but do not add up the rows beside them, so they were kept. Exclude them from sums if they are totals.`,
    ja: `${table}: 「${example}」などの行は合計のような名前ですが、前後の行の和と合わないため残しました。合計の行であれば、集計から除いてください。`,
  }),
  noHeader: (table: string): Localized => ({
    en: `${table}: the first row looks like data, so the columns are numbered.`,
    ja: `${table}: 先頭の行がデータのようなので、列には番号で名前を付けました。`,
  }),
  serialDates: (column: string, serial: string, date: string): Localized => ({
    en: `${column}: the numbers were read as a spreadsheet's dates, so ${serial} is ${date}.`,
    ja: `${column}: 数値を表計算ソフトの日付として読みました (${serial} は ${date})。`,
  }),
  variantSpellings: (column: string, one: string, other: string): Localized => ({
    en: `${column}: some values differ only in spelling, such as "${one}" and "${other}". They count as different unless a query joins them.`,
    ja: `${column}: 「${one}」と「${other}」のような表記の揺れがあります。クエリでまとめない限り、別の値として数えます。`,
  }),
  excessCells: (table: string, example: string): Localized => ({
    en: `${table}: some rows have more cells than the header (${example}). A separator inside a value may have shifted them.`,
    ja: `${table}: 見出しよりセルの多い行があります (${example})。値の中の区切り文字で列がずれた可能性があります。`,
  }),
  uncalculated: (count: number): Localized => ({
    en: `${count === 1 ? "one formula was" : `${count} formulas were`} saved without a value, and read as empty. Open the file in a spreadsheet program and save it again.`,
    ja: `計算結果が保存されていない数式が ${count} 個あり、空欄として読み込みました。表計算ソフトで開いて保存し直してください。`,
  }),
  mismatchedCells: (column: string, count: number, example: string): Localized => ({
    en: `${column}: ${count === 1 ? "one cell does" : `${count} cells do`} not fit the column's type and stayed text, such as "${example}".`,
    ja: `${column}: 列の型に合わないセルが ${count} 個あり、文字列のまま残しました (「${example}」など)。`,
  }),
  mixedUnits: (column: string, units: string): Localized => ({
    en: `${column}: the amounts are in several currencies or units (${units}) and cannot be added, so they stayed text.`,
    ja: `${column}: 複数の通貨や単位 (${units}) が混ざっていて合算できないため、文字列のまま残しました。`,
  }),
  hiddenContent: (kind: keyof typeof HIDDEN_KINDS, count: number, sheet: string): Localized => ({
    en: `Left out ${count} ${HIDDEN_KINDS[kind].en}${count === 1 ? "" : "s"} (${sheet}). To include ${count === 1 ? "it" : "them"}, ${kind === "struckCell" ? "remove the strikethrough" : `unhide ${count === 1 ? "it" : "them"}`} and save the workbook again.`,
    ja: `${HIDDEN_KINDS[kind].ja} ${count} 件を除きました (${sheet})。含めるには、${kind === "struckCell" ? "取り消し線を外して" : "再表示して"}保存し直してください。`,
  }),
  ambiguousHeader: (label: string, year: string): Localized => ({
    en: `The first row of a table (${label}, ${year}) was read as data. If it is the header, add a word to the year, as in "Sales ${year}".`,
    ja: `表の先頭の行（${label}、${year}）はデータとして読みました。見出しの行であれば、「売上 ${year}」のように年に語を添えてください。`,
  }),
  ambiguousDecimalMark: (column: string, example: string): Localized => ({
    en: `In the column "${column}", the point in ${example} could be a decimal mark or a thousands separator, so its numbers are not compared or charted. Remove the thousands separators, or write one value with two or four decimals.`,
    ja: `列「${column}」の ${example} は、点が小数点か桁区切りか決められないため、数値の比較やグラフには使いません。桁区切りを外すか、値のひとつを小数点以下 2 桁か 4 桁で書いてください。`,
  }),
};
