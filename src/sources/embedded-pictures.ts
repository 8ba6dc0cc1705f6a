const MAX_PICTURES = 40;
export const MAX_PICTURE_BYTES = 4e6;
const MAX_TOTAL_BYTES = 20e6;

export interface PictureCollector {
  /** Data URLs by address. */
  pictures: Record<string, string>;
  /** The picture's address, or null when it exceeds the limits or of a type that a slide cannot show. */
  add: (type: string, bytes: Buffer) => string | null;
}

/** Collects the pictures of one document. */
export function createPictureCollector(): PictureCollector {
  const addresses = new Map<string, string>();
  const pictures: Record<string, string> = {};
  let totalBytes = 0;
  const add: PictureCollector["add"] = (extension, bytes) => {
    const size = bytes.length;
    const type = extension.toLowerCase().replace("jpg", "jpeg");
    const fits = addresses.size < MAX_PICTURES && size <= MAX_PICTURE_BYTES && totalBytes + size <= MAX_TOTAL_BYTES;
    if (!fits || !/^(?:png|jpeg|gif|webp|svg\+xml)$/.test(type)) return null;
    const url = `data:image/${type};base64,${bytes.toString("base64")}`;
    const address = addresses.get(url) ?? `embedded-${addresses.size + 1}.${type.replace("+xml", "")}`;
    if (!addresses.has(url)) totalBytes += size;
    addresses.set(url, address);
    pictures[address] = url;
    return address;
  };
  return { pictures, add };
}

/** Replaces each data URL image and SVG drawing in Markdown or HTML by an image with an address. */
export async function extractInlinePictures(text: string): Promise<{ text: string; pictures: Record<string, string> }> {
  const { pictures, add } = createPictureCollector();
  const { replaceSvgElements } = /<svg[\s>]|\.svg"/i.test(text) ? await import("./inline-svg.ts") : {};
  // A drawing's own data URLs must stay in it.
  const withoutSvg = replaceSvgElements?.(text, add) ?? text;
  const rewritten = withoutSvg.replace(
    /(?<=\]\(|src=["'])data:image\/([\w+]+);base64,([\w+/=]{200}[\w+/=]*)/g,
    (_, type: string, base64: string) => add(type, Buffer.from(base64, "base64")) ?? "",
  );
  return { text: rewritten, pictures };
}
