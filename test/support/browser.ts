import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** `$CHROMIUM`, or the first on the PATH. */
export function launchBrowser(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM || onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("This needs Chromium. Install it, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath });
}

export interface OpenedPage {
  page: Page;
  /** Every request but for the file itself, every dialog, and every error, a breach of the page's policy among them. */
  incidents: string[];
}

/** Opens a report offline, and waits for its cases if scripts are on. */
export async function openReport(
  browser: Browser,
  path: string,
  options: BrowserContextOptions = {},
): Promise<OpenedPage> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  const url = pathToFileURL(path).href;
  const incidents: string[] = [];
  page.setDefaultTimeout(20_000);
  page.on("request", (request) => request.url() === url || incidents.push(`request: ${request.url()}`));
  page.on("pageerror", (error) => incidents.push(`error: ${error.message}`));
  page.on("console", (message) => message.type() === "error" && incidents.push(`console: ${message.text()}`));
  page.on("dialog", (dialog) => incidents.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  await page.goto(url);
  if (options.javaScriptEnabled !== false) await page.locator(".case").first().waitFor();
  return { page, incidents };
}
