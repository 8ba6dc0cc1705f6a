import { type Signal, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { playerMessages as messages } from "../../../messages/player.ts";
import { formatTime, type PlayerProps } from "./controls.tsx";
import { Icon, IconButton } from "./icon-button.tsx";
import type { TranscriptLine } from "./playback.ts";
import type { PlayerData } from "./player-data.ts";

/** After the viewer scrolls the transcript, it does not follow the narration for this long. */
const FOLLOW_DELAY_MS = 5000;

interface TranscriptProps extends PlayerProps {
  /** The index of the line whose passages are shown; -1 for none. */
  selectedIndex: Signal<number>;
}

/** The narration, in which a click on a line seeks to it and shows the passages that it came from. */
export function Transcript({ playback, language }: PlayerProps): VNode {
  const { data, lines, lineIndex } = playback;
  const selectedIndex = useSignal(-1);
  const listRef = useRef<HTMLDivElement>(null);
  const followTimestampMs = useRef(0);
  const setFollowDelay = (delayMs: number): void => void (followTimestampMs.current = performance.now() + delayMs);

  useSignalEffect(() => {
    const list = listRef.current;
    const line = list?.querySelector<HTMLElement>(`[data-line="${Math.max(0, lineIndex.value)}"]`);
    // The passage pane reduces the height of the list.
    const visibleFraction = selectedIndex.value < 0 ? 0.8 : 0.5;
    if (!list || !line || performance.now() < followTimestampMs.current) return;
    if (document.activeElement?.matches(".line") && !playback.isPlaying.peek()) line.focus({ preventScroll: true });
    const top = line.offsetTop - list.scrollTop;
    if (top < 0 || top + line.offsetHeight > visibleFraction * list.clientHeight)
      list.scrollTo({ top: line.offsetTop - 0.2 * list.clientHeight });
  });

  const paragraphs = useMemo(() => {
    const chapters = new Map(data.chapters.map((chapter) => [chapter.beatIndex, chapter]));
    const hasSpeakers = new Set(data.beats.map(({ speaker }) => speaker)).size > 1;
    let nextIndex = 0;
    return data.beats.map((beat, beatIndex) => {
      const chapter = chapters.get(beatIndex);
      const isNewSpeaker = hasSpeakers && (chapter || beat.speaker !== data.beats[beatIndex - 1]?.speaker);
      return [
        chapter && chapters.size > 1 && (
          <h3>
            <button onClick={() => playback.seek(chapter.start)}>
              <span>{chapter.title}</span> <time>{formatTime(chapter.start)}</time>
            </button>
          </h3>
        ),
        beat.lines.length > 0 && (
          <p lang={beat.lang}>
            {isNewSpeaker && <b class="speaker">{beat.speaker}</b>}
            {beat.lines.map(() => (
              <Line {...{ playback, language, selectedIndex }} index={nextIndex++} />
            ))}
          </p>
        ),
      ];
    });
  }, [playback, language]);

  return (
    <aside class="transcript" aria-labelledby="transcript-heading">
      <header>
        <h2 id="transcript-heading">{messages.transcript[language]}</h2>
        {lines.length > 0 && <p>{messages.selectLine[language]}</p>}
      </header>
      <div
        ref={listRef}
        class="lines"
        onWheel={() => setFollowDelay(FOLLOW_DELAY_MS)}
        onTouchMove={() => setFollowDelay(FOLLOW_DELAY_MS)}
        onClick={() => setFollowDelay(0)}
      >
        {paragraphs}
        {data.sources.length > 0 && (
          <footer>
            <h3>{messages.sources[language]}</h3>
            {data.sources.map((source) => (
              <SourceName source={source} />
            ))}
          </footer>
        )}
      </div>
      <div class="passage-region" aria-live="polite">
        <PassagePane {...{ playback, language, selectedIndex }} />
      </div>
    </aside>
  );
}

/** Only the current line is a tab stop; the arrow keys reach the others. */
function Line({ playback, selectedIndex, index }: TranscriptProps & { index: number }): VNode {
  const { text = "" } = playback.lines[index] ?? {};
  const isCurrent = useComputed(() => playback.lineIndex.value === index).value;
  const isTabStop = useComputed(() => Math.max(0, playback.lineIndex.value) === index).value;
  const isSelected = useComputed(() => selectedIndex.value === index).value;
  const selectLine = (): void => {
    selectedIndex.value = index;
    playback.seekToLine(index);
  };
  return (
    <>
      <span
        class="line"
        role="button"
        data-line={index}
        tabIndex={isTabStop ? 0 : -1}
        aria-current={isCurrent}
        aria-expanded={isSelected}
        // A click that ends a text selection does not seek.
        onClick={() => getSelection()?.isCollapsed !== false && selectLine()}
        onKeyDown={({ key }) => (key === "Enter" ? selectLine() : key === "Escape" && (selectedIndex.value = -1))}
      >
        {text.trimEnd()}
      </span>
      {text.slice(text.trimEnd().length)}
    </>
  );
}

function PassagePane({ playback, language, selectedIndex }: TranscriptProps): VNode | null {
  const line: TranscriptLine | undefined = playback.lines[selectedIndex.value];
  if (!line) return null;
  const passages = line.passageIndexes.flatMap((index) => line.beat.passages[index] ?? []);
  const closePane = (): void => {
    document.querySelector<HTMLElement>(`[data-line="${selectedIndex.value}"]`)?.focus({ preventScroll: true });
    selectedIndex.value = -1;
  };
  return (
    <section
      class="passages"
      aria-labelledby="passages-heading"
      onKeyDown={({ key }) => key === "Escape" && closePane()}
    >
      <header>
        <h2 id="passages-heading">{messages.fromSource[language]}</h2>
        <IconButton icon="close" label={messages.close[language]} onClick={closePane} />
      </header>
      <div key={selectedIndex.value} class="passage-list" tabIndex={0}>
        {passages.length === 0 && <p class="uncited">{messages.uncited[language]}</p>}
        {passages.map(({ sourceIndex = -1, text, isCode, rows }, index) => {
          const source = playback.data.sources[sourceIndex];
          return [
            index === 1 && <h3>{messages.otherPassages[language]}</h3>,
            <figure>
              <blockquote>
                {rows ? (
                  <table>
                    {rows.map((cells) => (
                      <tr>
                        {cells.map((cell) => (
                          <td>{cell}</td>
                        ))}
                      </tr>
                    ))}
                  </table>
                ) : isCode ? (
                  <pre>{text}</pre>
                ) : (
                  text
                )}
              </blockquote>
              <figcaption>{source && <SourceName source={source} />}</figcaption>
            </figure>,
          ];
        })}
      </div>
    </section>
  );
}

function SourceName({ source: { title, url } }: { source: PlayerData["sources"][number] }): VNode {
  return (
    <cite>
      {url ? (
        <a href={url} title={url} target="_blank" rel="noreferrer">
          {title}
          <Icon name="link" />
        </a>
      ) : (
        title
      )}
    </cite>
  );
}
