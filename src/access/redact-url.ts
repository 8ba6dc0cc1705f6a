const SECRET_PARAMETER =
  /token|secret|passw(?:or)?d|signature|credential|session|(?:api|access|auth|private)[-_]?key|^x-(?:amz|goog)-|(?:^|[-_])(?:key|sig|auth|authorization|jwt|pwd|pass|code|sid|otp|hmac)$|sessid/i;

/** A URL that is safe to print and publish: no user, password, fragment or token-like parameter. */
export function redactUrl(address: string | URL): string {
  if (!URL.canParse(address))
    return String(address)
      .replace(/\/\/[^/]*@/, "//")
      .replace(/[?#].*/s, "");
  const url = new URL(address);
  url.username = url.password = url.hash = "";
  url.pathname = url.pathname.replace(/;jsessionid=[^/]*/i, "");
  url.search = url.search
    .slice(1)
    .split("&")
    .filter((pair) => ![...new URLSearchParams(pair).keys()].some((name) => SECRET_PARAMETER.test(name)))
    .join("&");
  return url.href;
}
