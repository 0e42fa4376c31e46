// Changes an ID token after the provider has made it, since the provider lets nothing override its claims.

import { type KeyObject, sign } from "node:crypto";

export type Claims = Record<string, unknown>;

/** Signs with RS256, as the provider does. A claim that is null is taken out. */
export function withClaims(token: string, claims: Claims, key: KeyObject): string {
  const [header, payload = ""] = token.split(".");
  const merged: Claims = { ...JSON.parse(Buffer.from(payload, "base64url").toString()), ...claims };
  const kept = Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
  const signed = `${header}.${Buffer.from(JSON.stringify(kept)).toString("base64url")}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
}
