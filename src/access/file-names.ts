const SECRET_NAME_PATTERNS = [
  /^\.env(?:rc|[._-].*)?$/,
  /^\.(?:ssh|gnupg|aws|azure|gcloud|kube|docker|password-store|secrets?|credentials?(?:\.\w+)?)$/,
  /^[._](?:npmrc|yarnrc(?:\.yml)?|pypirc|netrc|pgpass|my\.cnf|htpasswd|git-credentials|vault-token|s3cfg|boto|dev\.vars|terraformrc|\w+_history)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)/,
  /\.(?:env|pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk|tfstate(?:\.backup)?|tfvars)$/,
  /^(?:credentials?|secrets?|service[-_]account|kubeconfig)(?:\.(?:json|ya?ml|toml|ini|txt|csv))?$/,
  // OAuth clients and tokens, and service account keys, under the names that consoles and SDKs give them.
  /^(?:client[-_]secrets?|service[-_]?account).*\.json$|-firebase-adminsdk-.*\.json$/,
  /^\.?(?:(?:access|refresh|auth|oauth|api)[-_]?tokens?|token|api[-_]?keys?)\.(?:json|txt|pickle)$|^\.(?:api[-_]?key|token)$/,
  /[-_.](?:credentials|creds)\.json$/,
  // The configurations of MCP clients hold each server's keys.
  /^(?:\.?mcp|(?:cline_)?mcp_(?:config|settings)|claude_desktop_config|\.claude)\.json$/,
];
const ENV_TEMPLATE_NAME = /^\.env\.(?:example|sample|template|dist)$/;
/** A Git remote URL may contain a token, and these programs store their tokens under .config. */
const SECRET_PATH = /(?:^|\/)(?:\.git\/config|\.config\/(?:gh|gcloud|rclone))(?:$|\/)/;

/** Windows reserves these names for devices, with any extension. */
const WINDOWS_DEVICE_NAME = /^(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])$/i;

/**
 * Maps all names that some file system treats as the same file to one string. macOS ignores case and Unicode
 * composition; Windows ignores case and trailing dots and spaces, and also opens a file as `name::$DATA`.
 */
export function normalizeFileName(name: string): string {
  const [file = ""] = name.split(":");
  let end = file.length;
  while (end > 0 && ". ".includes(file.charAt(end - 1))) end--;
  return file.slice(0, end).toUpperCase().toLowerCase().normalize();
}

/**
 * Checks only the path `name`, in any equivalent spelling. It is relative to the granted directory, with `/`
 * separators.
 */
export function isSensitivePath(name: string): boolean {
  const parts = name.split("/").map(normalizeFileName);
  const isSecret = (part: string): boolean =>
    !ENV_TEMPLATE_NAME.test(part) && SECRET_NAME_PATTERNS.some((pattern) => pattern.test(part));
  // Outside Windows a colon is an ordinary character, as in `host:443.key`.
  const unnormalizedParts = name
    .toLowerCase()
    .split("/")
    .filter((part, index) => part !== parts[index]);
  return [...parts, ...unnormalizedParts].some(isSecret) || SECRET_PATH.test(parts.join("/"));
}

/** Adjusts `stem` so that it is a valid file or directory name on every platform. */
export function toPortableName(stem: string): string {
  return WINDOWS_DEVICE_NAME.test(stem) ? `${stem}_` : stem;
}
