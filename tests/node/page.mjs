// Opens a report in Chromium, and fails if it loads anything, scrolls sideways or ignores dark mode.
// The arguments are the browser and the page. With a third, it saves screenshots under that prefix.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const [executablePath, file, prefix] = process.argv.slice(2);
const browser = await puppeteer.launch({ executablePath, pipe: true, args: ["--no-sandbox"] });
try {
  const page = await browser.newPage();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  const colours = new Set();
  for (const scheme of ["light", "dark"]) {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: scheme }]);
    colours.add(await page.evaluate(() => getComputedStyle(document.body).color));
    for (const width of [360, 1100]) {
      await page.setViewport({ width, height: 1000 });
      const needed = await page.evaluate(() => document.documentElement.scrollWidth);
      assert(needed <= width, `the page is ${needed} pixels wide in a window of ${width}`);
      if (prefix) await page.screenshot({ path: `${prefix}-${scheme}-${width}.png` });
    }
  }
  assert.equal(colours.size, 2);
  assert.deepEqual(requests.filter((url) => !url.startsWith("data:")), [pathToFileURL(file).href]);
} finally {
  await browser.close();
}
