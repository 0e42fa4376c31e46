// One Kafka and one Weir for the whole run. Unlike a worker's fixtures, they outlive a failed test.

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, request } from "@playwright/test";
import { startKafka, Witness } from "./rig.ts";
import { seed } from "./seed.ts";
import { share } from "./shared.ts";
import { Weir } from "./weir.ts";

export default async function globalSetup(): Promise<() => Promise<void>> {
  const stops: (() => Promise<void>)[] = [];
  const stopAll = async () => {
    for (const stop of stops) await stop();
  };
  try {
    const { bootstrap, stop } = await startKafka();
    stops.unshift(stop);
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
    share({ bootstrap, url: weir.url, cookies: (await api.storageState()).cookies });
  } catch (error) {
    await stopAll();
    throw error;
  }
  return stopAll;
}

async function closedAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}
