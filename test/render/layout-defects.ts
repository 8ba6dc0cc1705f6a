/**
 * Measures the scene in the page, and describes each defect of its visible text. It is serialized and run in the
 * browser, so it must not refer to anything outside itself.
 */
export function findLayoutDefects(): string[] {
  const TOLERANCE = 1.5;
  const scene = document.querySelector<HTMLElement>(".slide.scene")!;
  const scale = scene.getBoundingClientRect().width / scene.offsetWidth;
  type Box = Pick<DOMRect, "left" | "right" | "top" | "bottom">;

  const getOpacity = (element: Element | null): number =>
    element ? Number(getComputedStyle(element).opacity) * getOpacity(element.parentElement) : 1;
  const parseColor = (color: string) => {
    const [red = 0, green = 0, blue = 0, alpha = color.startsWith("rgb") ? 1 : 0] =
      color.match(/[\d.]+/g)?.map(Number) ?? [];
    return { channels: [red, green, blue], alpha };
  };
  const getLuminance = (channels: number[]) =>
    channels
      .map((value) => (value / 255 <= 0.04045 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4))
      .reduce((sum, value, index) => sum + value * [0.2126, 0.7152, 0.0722][index]!, 0);
  const contains = (outer: Box, inner: Box) =>
    inner.left >= outer.left - TOLERANCE &&
    inner.right <= outer.right + TOLERANCE &&
    inner.top >= outer.top - TOLERANCE &&
    inner.bottom <= outer.bottom + TOLERANCE;
  const overlaps = (a: Box, b: Box) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > TOLERANCE &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > TOLERANCE;

  const isStrike = (layer: Element) =>
    layer.matches(".rect[style*='var(--negative)']") && layer.getBoundingClientRect().height <= 30;

  const runs = [];
  const walker = document.createTreeWalker(scene, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const parent = node.parentElement!;
    if (!node.textContent?.trim() || getOpacity(parent) === 0 || parent.closest("svg")) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const { left, right, top, bottom } = range.getBoundingClientRect();
    const size = Number.parseFloat(getComputedStyle(parent).fontSize);
    // The em box, since the ascent and descent of a font include blank space.
    const height = Math.min(size * scale, (bottom - top) / 1.2);
    const box = { left, right, top: (top + bottom - height) / 2, bottom: (top + bottom + height) / 2 };
    runs.push({ parent, block: parent.closest("h1,h2,p,pre,cite")!, box, size, text: node.textContent });
  }

  const defects = [
    ...scene.querySelectorAll(":not(h1,h2,p,pre,cite,div,span,br,img,svg,svg *,span>i:empty),script"),
  ].map(({ localName }) => `unexpected element <${localName}>`);
  for (const { parent, block, box, size, text } of runs) {
    const report = (defect: string) => defects.push(`"${text}" ${defect}`);
    if (size < 28 && block.localName !== "cite") report(`has a font size of ${size}`);
    if (!contains(scene.getBoundingClientRect(), box)) report("overflows the stage");
    if (!contains(block.getBoundingClientRect(), box)) report("overflows its box");
    for (const other of runs) if (other.block !== block && overlaps(box, other.box)) report(`overlaps "${other.text}"`);

    for (const fraction of [0.05, 0.5, 0.95]) {
      const layers = document
        .elementsFromPoint(box.left + fraction * (box.right - box.left), (box.top + box.bottom) / 2)
        .filter((layer) => scene.contains(layer) && !isStrike(layer) && getOpacity(layer) > 0);
      let background = parseColor(getComputedStyle(document.body).backgroundColor).channels;
      for (const layer of layers.toReversed()) {
        const style = getComputedStyle(layer);
        const { channels, alpha } = parseColor(
          layer instanceof SVGGeometryElement ? style.fill : style.backgroundColor,
        );
        const coverage = alpha * getOpacity(layer);
        background = background.map((value, index) => value + (channels[index]! - value) * coverage);
        const isContainer = layer.matches(".card,.pill,.ellipse,.rect") || style.overflow === "hidden";
        if (layer.matches(".cover-art") || (isContainer && !contains(layer.getBoundingClientRect(), box)))
          report(`crosses the edge of <${layer.localName} class="${layer.className}">`);
      }
      const ratio =
        (getLuminance(parseColor(getComputedStyle(parent).color).channels) + 0.05) / (getLuminance(background) + 0.05);
      const contrast = Math.max(ratio, 1 / ratio);
      if (getOpacity(parent) === 1 && contrast < 4.5) report(`has a contrast ratio of ${contrast.toFixed(2)}`);
    }
  }
  // Painting would take longer than the measurement.
  scene.style.visibility = "hidden";
  return [...new Set(defects)];
}
