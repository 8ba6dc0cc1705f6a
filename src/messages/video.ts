import type { Localized } from "../text/localized.ts";

export const videoMessages = {
  unreadableImage: (name: string): Localized => ({
    en: `The picture "${name}" cannot be decoded, so nothing was written. Replace it with a PNG, JPEG, WebP, GIF or SVG file.`,
    ja: `画像「${name}」を読み込めないため、何も書き出していません。PNG、JPEG、WebP、GIF、SVG のいずれかのファイルに置き換えてください。`,
  }),
};
