import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import yauzl from "yauzl";
import { CallsheetError } from "../../messages/callsheet-error.ts";
import { sourceMessages } from "../../messages/sources.ts";
import { MAX_PICTURE_BYTES } from "../embedded-pictures.ts";
import { checkLimit, createTableBudget, type LoadedDocument, MAX_UNPACKED_BYTES, type TableBudget } from "../format.ts";
import { findAll, parseXml, type XmlElement } from "../xml.ts";

const COMPOUND_FILE = "d0cf11e0";

export interface Relation {
  id: string;
  /** The last word of its type, such as `image` or `notesSlide`. */
  type: string;
  path: string;
}

/** The parts of an Office file. */
export interface OfficePackage {
  name: string;
  chargeTableBudget: TableBudget;
  /** A part decoded as UTF-8, within the limits on size and tags. Empty when there is no such part. */
  readText: (path: string | undefined) => Promise<string>;
  /** Empty when there is no such part. */
  readXml: (path: string | undefined, consumeElement?: (element: XmlElement) => boolean) => Promise<XmlElement>;
  /** Null if it is missing or exceeds the size limit. */
  readPicture: (path: string) => Promise<Buffer | null>;
  /** What a part refers to inside the file; `""` is the file itself. */
  readRelations: (path: string) => Promise<Relation[]>;
}

/** Parts are decompressed on demand, after a size check; one that exceeds its declared size is an error. */
export async function openPackage({ bytes, name }: LoadedDocument): Promise<OfficePackage> {
  const zip = await yauzl.fromBufferPromise(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const entries = new Map<string, yauzl.Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
  const unpackEntry = async (entry: yauzl.Entry): Promise<Buffer> => buffer(await zip.openReadStreamPromise(entry));
  let [xmlBytes, pictureBytes, tagCount] = [0, 0, 0];

  const readText: OfficePackage["readText"] = async (path) => {
    const entry = entries.get(path?.toLowerCase() ?? "");
    checkLimit(name, "unpackedBytes", (xmlBytes += entry?.uncompressedSize ?? 0));
    const text = entry ? (await unpackEntry(entry)).toString() : "";
    for (let index = text.indexOf("<"); index >= 0; index = text.indexOf("<", index + 1)) tagCount++;
    checkLimit(name, "xmlTags", tagCount);
    return text;
  };
  const readXml: OfficePackage["readXml"] = async (path, consumeElement) =>
    parseXml(await readText(path), consumeElement);
  return {
    name,
    chargeTableBudget: createTableBudget(name),
    readText,
    readXml,
    readPicture: async (path) => {
      const entry = entries.get(path.toLowerCase());
      if (!entry || entry.uncompressedSize > MAX_PICTURE_BYTES) return null;
      pictureBytes += entry.uncompressedSize;
      return pictureBytes > MAX_UNPACKED_BYTES ? null : unpackEntry(entry);
    },
    readRelations: async (path) => {
      const { dir, base } = posix.parse(path);
      return findAll(await readXml(posix.join(dir, "_rels", `${base}.rels`)), "Relationship")
        .filter(({ attributes }) => attributes.TargetMode !== "External")
        .map(({ attributes: { Id = "", Type = "", Target = "" } }) => ({
          id: Id,
          type: posix.basename(Type),
          path: posix.resolve("/", dir, Target).slice(1),
        }));
    },
  };
}

/** The path of the first relation of a type. */
export function findRelationPath(relations: Relation[], type: string): string | undefined {
  return relations.find((relation) => relation.type === type)?.path;
}

/** Reads an Office file from its main part, and converts each failure to a specific error. */
export async function readOfficePackage<Result>(
  loaded: LoadedDocument,
  read: (office: OfficePackage, mainPath: string) => Promise<Result>,
): Promise<Result> {
  const { name } = loaded;
  const bytes = Buffer.from(loaded.bytes.buffer, loaded.bytes.byteOffset, loaded.bytes.length);
  // A password-protected file uses the container of the legacy formats.
  if (bytes.toString("hex", 0, 4) === COMPOUND_FILE) {
    const isLocked = bytes.includes("EncryptedPackage", 0, "utf16le");
    throw new CallsheetError(
      "source",
      isLocked ? sourceMessages.passwordProtected(name) : sourceMessages.legacyOfficeFormat(name),
    );
  }
  if (/\.(?:doc|xls|ppt)$/i.test(loaded.fileName) && bytes.toString("latin1", 0, 2) !== "PK")
    throw new CallsheetError("source", sourceMessages.legacyOfficeFormat(name));
  try {
    const office = await openPackage(loaded);
    const mainPath = findRelationPath(await office.readRelations(""), "officeDocument");
    if (mainPath?.endsWith(".xml")) return await read(office, mainPath);
    const isDocument = mainPath !== undefined || bytes.includes("vnd.oasis.opendocument");
    throw new CallsheetError(
      "source",
      isDocument ? sourceMessages.legacyOfficeFormat(name) : sourceMessages.archive(name),
    );
  } catch (cause) {
    if (cause instanceof CallsheetError) throw cause;
    throw new CallsheetError("source", sourceMessages.damaged(name, "Microsoft Office"), { cause });
  }
}
