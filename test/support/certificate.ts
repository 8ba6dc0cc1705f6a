import { generateKeyPairSync, sign } from "node:crypto";

/** One DER element of under 64 KB. */
function encodeElement(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const lengthBytes = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...lengthBytes]), body]);
}

/** A self-signed X.509 v1 certificate whose common name is `hostname`, and its key, in PEM. */
export function createCertificate(hostname: string): { cert: string; key: string } {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const encodeSequence = (...parts: Buffer[]) => encodeElement(0x30, ...parts);
  const ecdsaWithSha256 = encodeSequence(Buffer.from("06082a8648ce3d040302", "hex"));
  const commonName = encodeSequence(Buffer.from("0603550403", "hex"), encodeElement(0x0c, Buffer.from(hostname)));
  const name = encodeSequence(encodeElement(0x31, commonName));
  const validity = encodeSequence(
    encodeElement(0x17, Buffer.from("200101000000Z")),
    encodeElement(0x18, Buffer.from("99991231235959Z")),
  );
  const serialNumber = encodeElement(0x02, Buffer.from([1]));
  const subjectKey = publicKey.export({ type: "spki", format: "der" });
  const body = encodeSequence(serialNumber, ecdsaWithSha256, name, validity, name, subjectKey);
  const signature = encodeElement(0x03, Buffer.from([0]), sign("sha256", body, privateKey));
  const base64 = encodeSequence(body, ecdsaWithSha256, signature).toString("base64");
  return {
    cert: `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`,
    key: String(privateKey.export({ type: "pkcs8", format: "pem" })),
  };
}
