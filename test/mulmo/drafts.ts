import { createStyledProject, selectStyleAssets } from "../../src/mulmo/apply-style.ts";
import { compileProject } from "../../src/mulmo/compile-project.ts";
import { assertValidScript } from "../../src/mulmo/script.ts";
import type { Style } from "../../src/mulmo/style.ts";
import type { Draft, DraftBeat } from "../../src/project/draft.ts";
import type { Scene } from "../../src/scenes/scene.ts";

export function createBeat(more: Partial<DraftBeat> = {}): DraftBeat {
  return {
    speaker: "Host",
    text: "Tides turn twice a day.",
    slide: { type: "title", title: "Tides", subtitle: null },
    citations: [],
    ...more,
  };
}

export async function compileDraft(draft: Draft, style: Style, options?: Parameters<typeof createStyledProject>[2]) {
  const project = createStyledProject(draft, style, options);
  const { script, citations, assets } = compileProject(project);
  await assertValidScript(script);
  return { project, script, citations, files: { ...assets, ...selectStyleAssets(project, style) } };
}

export function createDraft(beats: DraftBeat[] = [createBeat()], more: Partial<Draft> = {}): Draft {
  return {
    title: "Tides",
    lang: "en",
    format: "video",
    speakers: ["Host"],
    sections: [{ heading: "Why tides turn", beats }],
    sources: [],
    ...more,
  };
}

/** Every look, with `text` in each field and `count` items in each list. */
export function createSlides(text: string, count: number): Scene[] {
  const items = Array<string>(count).fill(text);
  return [
    { type: "title", title: text, subtitle: text },
    { type: "points", title: text, points: [text] },
    { type: "points", title: text, points: items },
    { type: "steps", title: text, steps: items },
    { type: "number", title: text, value: text, label: text },
    { type: "quote", title: text, quote: text, by: text },
    { type: "table", title: text, header: items, rows: items.map(() => items) },
    { type: "code", title: text, code: items.join("\n") },
  ];
}

export const ORDINARY_SLIDES: Record<"en" | "ja", Scene[]> = {
  en: [
    {
      type: "title",
      title: "How a harbour learned to read the tide",
      subtitle: "Forty years of measurements, and what they changed",
    },
    {
      type: "points",
      title: "Why the old tables failed",
      points: [
        "They ignored wind and air pressure",
        "Dredging had reshaped the channel",
        "Nobody compared them with the gauge",
      ],
    },
    {
      type: "points",
      title: "What the pilots asked for when the harbour board finally met them",
      points: [
        "A forecast every ten minutes, not twice a day",
        "One number for the depth at the bar, with its margin of error stated beside it in plain words",
        "Warnings by radio",
        "A record of every forecast, so that mistakes can be traced to their cause",
        "No more paper",
      ],
    },
    {
      type: "points",
      title: "The lesson",
      points: ["A forecast is only as good as the last time someone checked it against the water."],
    },
    {
      type: "steps",
      title: "From gauge to bridge",
      steps: [
        "Measure the level each minute",
        "Remove the waves",
        "Add wind and pressure",
        "Send the forecast to the pilots",
      ],
    },
    {
      type: "number",
      title: "Time saved",
      value: "38%",
      label: "fewer hours spent waiting at anchor in the first year",
    },
    {
      type: "quote",
      title: "On the bridge",
      quote: "We used to wait for the water. Now we know when it will come, and we are there to meet it.",
      by: "Mara Lindqvist, chief pilot",
    },
    {
      type: "table",
      title: "Three methods compared",
      header: ["Method", "Updated", "Error (cm)"],
      rows: [
        ["Printed tables", "Once a year", "42"],
        ["Harmonic model", "Daily", "18"],
        ["Live gauge", "Every ten minutes", "6.5"],
      ],
    },
    {
      type: "code",
      title: "The forecast in five lines",
      code: "function level(time: Date): number {\n  const tide = sum(waves, (wave) => wave.at(time));\n\n  return tide + surge(time);\n}",
    },
  ],
  ja: [
    {
      type: "title",
      title: "港はどのようにして潮を読めるようになったのか",
      subtitle: "40年分の観測と、それが変えたもの",
    },
    {
      type: "points",
      title: "従来の潮汐表が外れた理由",
      points: ["風と気圧を考慮していなかった", "浚渫で航路の形が変わっていた", "誰も実測値と比べていなかった"],
    },
    {
      type: "points",
      title: "港湾委員会との初めての会合で、水先案内人たちが求めたこと",
      points: [
        "1日2回ではなく、10分ごとの予報",
        "浅瀬の水深をひとつの数字で示し、その誤差の幅もわかりやすい言葉で添えること",
        "無線による警報",
        "間違いの原因をたどれるように、すべての予報を記録すること",
        "紙の廃止",
      ],
    },
    { type: "points", title: "教訓", points: ["予報の価値は、最後に実際の海と照らし合わせたのがいつかで決まります。"] },
    {
      type: "steps",
      title: "検潮所から船橋まで",
      steps: ["毎分、潮位を測る", "波の成分を取り除く", "風と気圧を加える", "予報を水先案内人に送る"],
    },
    { type: "number", title: "削減できた時間", value: "3万時間", label: "導入した最初の年に減った、沖での待ち時間" },
    {
      type: "quote",
      title: "船橋にて",
      quote: "昔は潮を待っていました。今はいつ来るかがわかるので、迎えに行けるのです。",
      by: "主任水先案内人 林真理",
    },
    {
      type: "table",
      title: "3つの方法の比較",
      header: ["方法", "更新", "誤差（cm）"],
      rows: [
        ["潮汐表", "年に1回", "42"],
        ["調和モデル", "毎日", "18"],
        ["実測", "10分ごと", "6.5"],
      ],
    },
    {
      type: "code",
      title: "5行で書く予報",
      code: "def level(time):\n    # 分潮を足し合わせる\n    tide = sum(w.at(time) for w in waves)\n\n    return tide + surge(time)",
    },
  ],
};
