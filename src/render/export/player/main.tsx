import { render } from "preact";
import { resolveMessageLanguage } from "../../../text/localized.ts";
import { createPlayback } from "./playback.ts";
import { parsePlayerData } from "./player-data.ts";
import { Player } from "./player.tsx";

const data = parsePlayerData(document.querySelector("#player-data")?.textContent ?? "");
document.head.append(Object.assign(document.createElement("style"), { textContent: data.fontFaces }));
// A face would otherwise load when a scene first shows its characters, and the text would flash.
for (const face of document.fonts) face.load().catch(() => {});
render(
  <Player playback={createPlayback(data)} language={resolveMessageLanguage(data.lang)} />,
  document.body.appendChild(document.createElement("div")),
);
