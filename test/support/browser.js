import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';

export const PHONE = { width: 360, height: 640 };

export const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

/**
 * Starts Chromium for one test file. The function that it returns opens a project's report, and `page.troubles` gathers
 * console messages, errors, and requests for anything else.
 */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    const executablePath = execFileSync('bash', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
    const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
    browser = await chromium.launch({ executablePath, args });
  }, 60_000);
  afterAll(() => browser.close());

  return async (project, options = {}) => {
    await project.cli(['report', '--html', '../report.html'], { reject: true });
    const url = pathToFileURL(project.path('../report.html')).href;
    const page = await browser.newPage(options);
    onTestFinished(() => page.close());
    page.troubles = [];
    page.on('console', (message) => page.troubles.push(message.text()));
    page.on('pageerror', (error) => page.troubles.push(error.message));
    page.on('request', (request) => request.url() !== url && page.troubles.push(request.url()));
    await page.goto(url);
    return page;
  };
}
