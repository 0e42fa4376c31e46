// One Kafka and one Weir for the whole run. Unlike a worker's fixtures, they outlive a failed test.

import { expect, request } from "@playwright/test";
import { closedAddress } from "./ports.ts";
import { Rig, Witness } from "./rig.ts";
import { seed } from "./seed.ts";
import { type Secured, share } from "./shared.ts";
import { Weir } from "./weir.ts";

export default async function globalSetup(): Promise<() => Promise<void>> {
  const stops: (() => Promise<void>)[] = [];
  const stopAll = async () => {
    for (const stop of stops) await stop();
  };
  try {
    const kafka = await Rig.start<{ bootstrap: string; secured: Secured }>(
      "kafka",
      "--authorizer",
      "--secured",
    );
    stops.unshift(() => kafka.stop());
    const { bootstrap, secured } = kafka.ready;
    const witness = await Witness.start(bootstrap);
    stops.unshift(() => witness.stop());
    await seed(witness);

    const weir = new Weir({ shop: bootstrap, unplugged: await closedAddress() });
    stops.unshift(() => weir.remove());
    await weir.start();
    const api = await request.newContext({ baseURL: weir.url });
    stops.unshift(() => api.dispose());
    await weir.setUp(api);
    const sampledAt = async () => (await (await api.get("api/v1/clusters/shop")).json()).sampled_at;
    await expect.poll(sampledAt, { timeout: 60_000 }).toBeTruthy();
    share({ bootstrap, secured, url: weir.url, cookies: (await api.storageState()).cookies });
  } catch (error) {
    await stopAll();
    throw error;
  }
  return stopAll;
}
