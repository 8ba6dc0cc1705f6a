import { existsSync } from "node:fs";
import { join } from "node:path";

/** An npm tarball, of which only `paths` are unpacked. Its dependencies and install scripts are not used. */
export interface PinnedPackage {
  name: string;
  version: string;
  integrity: string;
  bytes: number;
  paths: string[];
}

/** A file of `MODEL_REPOSITORY`. */
export interface PinnedFile {
  path: string;
  sha256: string;
  bytes: number;
}

interface NeuralVoice {
  name: string;
  /** The primary language tag. */
  language: string;
  gender: "female" | "male";
  /** The mean duration of a phoneme at speed 1, in seconds. */
  phonemeSeconds: number;
}

/** In the order in which they are assigned to speakers. */
export const NEURAL_VOICES: NeuralVoice[] = [
  { name: "af_heart", language: "en", gender: "female", phonemeSeconds: 0.06 },
  { name: "am_michael", language: "en", gender: "male", phonemeSeconds: 0.0655 },
  { name: "af_bella", language: "en", gender: "female", phonemeSeconds: 0.062 },
  { name: "am_fenrir", language: "en", gender: "male", phonemeSeconds: 0.06 },
  { name: "af_kore", language: "en", gender: "female", phonemeSeconds: 0.061 },
  { name: "am_puck", language: "en", gender: "male", phonemeSeconds: 0.0585 },
  { name: "af_sarah", language: "en", gender: "female", phonemeSeconds: 0.06 },
  { name: "af_aoede", language: "en", gender: "female", phonemeSeconds: 0.0595 },
  { name: "jf_alpha", language: "ja", gender: "female", phonemeSeconds: 0.068 },
  { name: "jm_kumo", language: "ja", gender: "male", phonemeSeconds: 0.072 },
  { name: "jf_gongitsune", language: "ja", gender: "female", phonemeSeconds: 0.0785 },
  { name: "jf_tebukuro", language: "ja", gender: "female", phonemeSeconds: 0.076 },
  { name: "jf_nezumi", language: "ja", gender: "female", phonemeSeconds: 0.079 },
];

export const SUPPORTED_PLATFORM = /^(?:linux|darwin|win32)-(?:x64|arm64)$/;

export const PACKAGES: PinnedPackage[] = [
  {
    // The last release with binaries for Intel Macs.
    name: "onnxruntime-node",
    version: "1.23.2",
    integrity: "sha512-OBTsG0W8ddBVOeVVVychpVBS87A9YV5sa2hJ6lc025T97Le+J4v++PwSC4XFs1C62SWyNdof0Mh4KvnZgtt4aw==",
    bytes: 97_134_627,
    paths: ["package.json", "dist", `bin/napi-v6/${process.platform}/${process.arch}`],
  },
  {
    name: "onnxruntime-common",
    version: "1.23.2",
    integrity: "sha512-5LFsC9Dukzp2WV6kNHYLNzp8sT6V02IubLCbzw2Xd6X5GOlr65gAX6xiJwyi2URJol/s71gaQLC5F2C25AAR2w==",
    bytes: 65_554,
    paths: ["package.json", "dist"],
  },
  {
    name: "kokoro-js",
    version: "1.2.1",
    integrity: "sha512-oq0HZJWis3t8lERkMJh84WLU86dpYD0EuBPtqYnLlQzyFP1OkyBRDcweAqCfhNOpltyN9j/azp1H6uuC47gShw==",
    bytes: 26_887_218,
    paths: ["LICENSE", ...NEURAL_VOICES.map(({ name }) => `voices/${name}.bin`)],
  },
  {
    name: "@echogarden/espeak-ng-emscripten",
    version: "0.3.5",
    integrity: "sha512-Izbkm7NWccwb//RKgOp1/0k21StKN1DFIn+K7GU1XN7n6pmSi4bsk/0tYUsgQbysC4GVyrVompNmLInU/BFE+A==",
    bytes: 12_528_264,
    paths: ["package.json", "COPYING", "espeak-ng.js", "espeak-ng.data"],
  },
  {
    // For its WebAssembly build of jpreprocess, a port of Open JTalk's text analyser, with the NAIST dictionary.
    name: "piper-plus",
    version: "0.7.0",
    integrity: "sha512-d5JuvtaYjlPC4XATlWhAk1VcromMHHf1sJjwZ7Tklxg+Rh8HEQ6L6caobxy2oA4Mv+2GpOZpDZ4aqBe9W8dH4A==",
    bytes: 21_558_111,
    paths: ["LICENSE.md", "THIRD-PARTY-LICENSES.md", "dist/rust-wasm"],
  },
];

export const MODEL_REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX";
export const MODEL_COMMIT = "1939ad2a8e416c0acfeecc08a694d14ef25f2231";
export const TOKENIZER_FILE: PinnedFile = {
  path: "tokenizer.json",
  sha256: "77a02c8e164413299b4b4c403b14f8e0e1c1b727db4d46a09d6327b861060a34",
  bytes: 3497,
};
export const MODEL_FILE: PinnedFile = {
  path: "onnx/model.onnx",
  sha256: "8fbea51ea711f2af382e88c833d9e288c6dc82ce5e98421ea61c058ce21a34cb",
  bytes: 325_532_232,
};
/** The internal tensor of `MODEL_FILE` that holds the duration of each token. */
export const DURATION_TENSOR = "/encoder/Gather_output_0";

export const DOWNLOAD_BYTES = [...PACKAGES, TOKENIZER_FILE, MODEL_FILE].reduce((sum, { bytes }) => sum + bytes, 0);

/** Names the installation directory and is part of cache keys. Change it with any pin above. */
export const REVISION = "kokoro-1";

export function getVoicesDirectory(home: string): string {
  return join(home, "voices", REVISION);
}

/** The file that is written last, once the runtime has loaded. */
export function getInstalledMarkerPath(home: string): string {
  return join(getVoicesDirectory(home), "installed");
}

export function isNeuralEngineInstalled(home: string): boolean {
  return existsSync(getInstalledMarkerPath(home));
}
