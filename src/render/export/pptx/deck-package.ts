import { createRequire } from "node:module";
import { unzipSync, zipSync } from "fflate";
import { imageMeta } from "image-meta";
import { FULL_WIDTH } from "../../../scenes/text-layout.ts";
import type { SlideContext } from "./drawing-ml.ts";

const IMAGE_RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/image";
/** The longer side of the PNG copy of an image whose format not every version of Office reads. */
const MAX_RASTER_SIZE = 1600;
const JAPANESE_FONT = /^(?:Noto Sans (?:CJK )?JP|Hiragino Sans|Yu Gothic)$/;

/** The parts of a PPTX file, for the changes that pptxgenjs has no option for. */
export interface DeckPackage {
  /** Replaces each XML part whose path matches `pattern` by the result of `edit`. */
  editParts(pattern: RegExp, edit: (xml: string) => string): void;
  /** Adds the shapes that `formatShapes` returns to the slide, layout or master at `path`, before its existing ones. */
  addShapes(
    path: string,
    formatShapes: (part: Pick<SlideContext, "createId" | "addImage">) => Promise<string[]> | string[],
  ): Promise<void>;
  toBuffer(): Buffer;
}

interface StoredImage {
  /** The file names in `ppt/media`: a raster image, then the SVG that it is a fallback for. */
  names: string[];
  aspectRatio?: number;
}

export function openDeckPackage(bytes: Uint8Array): DeckPackage {
  const parts: Record<string, Uint8Array> = unzipSync(bytes, { filter: ({ name }) => !name.endsWith("/") });
  const editPart = (path: string, edit: (xml: string) => string): void =>
    void (parts[path] = Buffer.from(edit(new TextDecoder().decode(parts[path]))));

  const images = new Map<string, StoredImage>();
  async function storeImage(url: string): Promise<StoredImage> {
    const original = Buffer.from(url.slice(url.indexOf(",") + 1), "base64");
    const { type, aspectRatio } = readImageMeta(original);
    const raster = /^(?:png|jpg|gif)$/.test(type) ? undefined : await rasterizeImage(original, type);
    const files = raster ? { png: raster, ...(type === "svg" && { svg: original }) } : { [type]: original };
    const names = Object.entries(files).map(([extension, content]) => {
      const name = `picture${images.size + 1}.${extension}`;
      parts[`ppt/media/${name}`] = content;
      return name;
    });
    images.set(url, { names, aspectRatio });
    return { names, aspectRatio };
  }

  return {
    editParts(pattern, edit) {
      for (const path of Object.keys(parts)) if (pattern.test(path)) editPart(path, edit);
    },
    async addShapes(path, formatShapes) {
      // The lower ids are for the shape tree, and for the notes and chart that pptxgenjs adds.
      let id = 3;
      const imageNames = new Set<string>();
      const shapes = await formatShapes({
        createId: () => ++id,
        async addImage(url) {
          const { names, aspectRatio } = images.get(url) ?? (await storeImage(url));
          for (const name of names) imageNames.add(name);
          const extension = names[1]
            ? `<a:extLst><a:ext uri="{96DAC541-7B7A-43D3-8B79-37D633B846F1}"><asvg:svgBlip xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed="${names[1]}"/></a:ext></a:extLst>`
            : "";
          return { blip: `<a:blip r:embed="${names[0]}">${extension}</a:blip>`, aspectRatio };
        },
      });
      editPart(path, (xml) => xml.replace("</p:grpSpPr>", (tag) => tag + shapes.join("")));
      const relationships = [...imageNames].map(
        (name) => `<Relationship Id="${name}" Type="${IMAGE_RELATIONSHIP}" Target="../media/${name}"/>`,
      );
      editPart(path.replace(/[^/]+$/, "_rels/$&.rels"), (xml) =>
        xml.replace("</Relationships>", `${relationships.join("")}$&`),
      );
    },
    toBuffer() {
      // pptxgenjs declares a master for each slide, and a media type that does not exist.
      editPart("[Content_Types].xml", (xml) =>
        xml
          .replace(/<Override PartName="\/([^"]+)"[^>]*>/g, (tag, path: string) => (parts[path] ? tag : ""))
          .replace('"image/jpg"/>', '"image/jpeg"/><Default Extension="webp" ContentType="image/webp"/>'),
      );
      return Buffer.from(zipSync(parts));
    },
  };
}

/** A damaged image is stored as it is, and Office shows its own placeholder. */
function readImageMeta(bytes: Buffer): { type: string; aspectRatio?: number } {
  try {
    const { type = "", width, height } = imageMeta(bytes);
    return {
      type: /^(?:jpg|gif|svg|webp)$/.test(type) ? type : "png",
      aspectRatio: width && height ? width / height : undefined,
    };
  } catch {
    return { type: bytes.includes("<svg") ? "svg" : "png" };
  }
}

/** Undefined if `bytes` cannot be decoded, or the optional canvas library of pdf.js is not installed. */
async function rasterizeImage(bytes: Buffer, type: string): Promise<Buffer | undefined> {
  try {
    const requireFromPdfJs = createRequire(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));
    const { createCanvas, GlobalFonts, loadImage }: typeof import("@napi-rs/canvas") =
      requireFromPdfJs("@napi-rs/canvas");
    // The library's SVG renderer has no font fallback.
    const font = GlobalFonts.families.find(({ family }) => JAPANESE_FONT.test(family))?.family;
    const setFont = (text: string): string =>
      font && FULL_WIDTH.test(text) ? `<tspan font-family="${font}">${text}</tspan>` : text;
    const image = await loadImage(
      type === "svg" ? Buffer.from(bytes.toString().replace(/(?<=>)[^<>]+(?=<\/t(?:ext|span)>)/g, setFont)) : bytes,
    );
    const scale = Math.min(1, MAX_RASTER_SIZE / Math.max(image.width, image.height));
    const canvas = createCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return await canvas.encode("png");
  } catch {
    return undefined;
  }
}
