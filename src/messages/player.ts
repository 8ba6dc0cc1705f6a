import { defineMessage } from "../text/localized.ts";

/** Labels of the exported HTML player. */
export const playerMessages = {
  needsScript: defineMessage("This player needs JavaScript.", "再生するには JavaScript を有効にしてください。"),
  play: defineMessage("Play", "再生"),
  pause: defineMessage("Pause", "一時停止"),
  replay: defineMessage("Play again", "もう一度再生"),
  position: defineMessage("Position", "再生位置"),
  chapters: defineMessage("Chapters", "チャプター"),
  speed: defineMessage("Speed", "再生速度"),
  mute: defineMessage("Mute", "ミュート"),
  unmute: defineMessage("Unmute", "ミュートを解除"),
  captions: defineMessage("Captions", "字幕"),
  fullScreen: defineMessage("Full screen", "全画面表示"),
  exitFullScreen: defineMessage("Exit full screen", "全画面表示を終了"),
  sound: {
    voice: defineMessage("Narrated by your browser’s voice.", "ブラウザーの音声で読み上げます。"),
    online_voice: defineMessage(
      "This device has no voice of its own, so the narration is shown as captions.",
      "この端末には音声がないため、ナレーションを字幕で表示します。",
    ),
    none: defineMessage(
      "This browser has no voice for the narration, so it is shown as captions.",
      "このブラウザーでは読み上げができないため、ナレーションを字幕で表示します。",
    ),
  },
  useOnlineVoice: defineMessage(
    "Use an online voice (sends the text to the browser’s speech service)",
    "オンラインの音声を使う（本文がブラウザーの音声サービスに送られます）",
  ),
  transcript: defineMessage("Transcript", "文字起こし"),
  selectLine: defineMessage("Select a line to see its source.", "文を選ぶと出典を表示します。"),
  sources: defineMessage("Sources", "出典"),
  fromSource: defineMessage("From the source", "出典の記述"),
  otherPassages: defineMessage("Also cited in this scene", "この場面のほかの出典"),
  uncited: defineMessage("This line cites no passage.", "この文には出典がありません。"),
  close: defineMessage("Close", "閉じる"),
};
