import { spawnSync } from "node:child_process";
import { shared } from "./shared.ts";

/** Whether kcat gets the shared cluster's metadata as this SCRAM user. */
export function canSignIn(user: string, password: string): boolean {
  const { listeners, files } = shared().secured;
  const settings = {
    "security.protocol": "SASL_SSL",
    "ssl.ca.location": files.ca_pem,
    "sasl.mechanism": "SCRAM-SHA-512",
    "sasl.username": user,
    "sasl.password": password,
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => ["-X", `${name}=${value}`]);
  return spawnSync("kcat", ["-b", listeners.sasl_ssl, "-L", "-m", "3", ...flags]).status === 0;
}
