// Scrolls through a table in Chromium with the wheel, and prints how long it took to draw and each frame's length.
//
// Usage: node scroll.mjs CHROMIUM URL TOKEN

import { createRequire } from "node:module";

const { chromium } = createRequire(new URL("../tests/browser/", import.meta.url))("@playwright/test");
const [executablePath, url, token] = process.argv.slice(2);
const TURNS = 1000;
const PIXELS_A_TURN = 120;

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({
  viewport: { width: 1280, height: 800 },
  extraHTTPHeaders: { Authorization: `Bearer ${token}` },
});
const began = performance.now();
await page.goto(url);
await page.waitForSelector("tbody tr");
const drawnMs = performance.now() - began;
const turnsToTheEnd = Math.ceil(
  (await page.evaluate(() => document.body.scrollHeight - innerHeight)) / PIXELS_A_TURN,
);

await page.mouse.move(700, 500);
await page.evaluate(() => {
  scrollTo(0, 0);
  window.frameTimes = [];
  const note = (time) => window.frameTimes.push(time) && requestAnimationFrame(note);
  requestAnimationFrame(note);
});
for (let turn = 0; turn < TURNS; turn++) {
  await page.mouse.wheel(0, Math.floor(turn / turnsToTheEnd) % 2 ? -PIXELS_A_TURN : PIXELS_A_TURN);
}
const times = await page.evaluate(() => window.frameTimes);
const framesMs = times.slice(1).map((time, index) => time - times[index]);
console.log(JSON.stringify({ drawn_ms: drawnMs, frames_ms: framesMs }));
await browser.close();
