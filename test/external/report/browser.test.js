import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { overflowOf, useBrowser } from '../../support/browser.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { inSteps, startMockModel, TOKENS } from '../../support/mock-model.js';
import { NOISY, numberLoop, set } from '../../support/numbers.js';
import { useRealAgent } from '../../support/real-agents.js';
import { mixedMigration } from '../../support/repositories.js';
import { HOSTILE, hostileNight, largeNight, mixedNight } from '../../support/scenes.js';

const open = useBrowser();
let night;
beforeAll(async () => {
  night = await mixedNight();
}, 60_000);

const idsOn = (page) => page.locator('summary > code').allTextContents();

test('the page tells the night in order, unfolds for print, filters its targets, and copies a command', async () => {
  const page = await open(night, { permissions: ['clipboard-read', 'clipboard-write'] });
  expect(await page.locator('h2').allTextContents()).toEqual([
    'Needs a person 2',
    'Trend and cost',
    'Fixed by the loop 2',
    'Resolved, but not by the loop 1',
    'Open targets by round',
    'Failures by symptom',
    'Targets 5',
  ]);
  expect(await page.locator('#open-targets-by-round svg').getAttribute('aria-label')).toMatch(
    /^start: 5 open;.*round 3: 0 open, 2 for a person$/,
  );

  const unfoldedAfter = async (type) => {
    await page.evaluate((name) => dispatchEvent(new Event(name)), type);
    return page.locator('[open] > summary > code').allTextContents();
  };
  expect(await unfoldedAfter('beforeprint')).toEqual(['legal', 'hard']);
  expect(await unfoldedAfter('afterprint')).toEqual([]);

  await page.getByRole('searchbox').fill('try 2');
  expect(await idsOn(page)).toEqual(['hard']);
  await page.getByRole('searchbox').fill('TESTS fail');
  expect(await idsOn(page)).toEqual(['hard', 'slow']);
  await page.getByRole('combobox').selectOption('fixed');
  expect(await idsOn(page)).toEqual(['slow']);
  await page.locator('#rows summary').press('Enter');
  expect(await page.locator('#rows pre').isVisible()).toBe(true);
  await page.getByRole('searchbox').fill('nothing like it');
  expect(await page.getByRole('status').textContent()).toBe('No target matches.');

  await page.getByText('Details and more commands').first().click();
  await page.getByRole('button', { name: 'Copy' }).nth(1).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('create-loop reset todo legal');
  expect(page.troubles).toEqual([]);
});

test("a number's chart has each try, kept or not, and its start against its end", async () => {
  const edits = [set(90), set(93), 'echo >>measure.sh', set(80), set(70)];
  const improve = { direction: 'lower', goal: 75, samples: 5 };
  const project = await numberLoop(NOISY, improve, edits);
  await project.run();
  const page = await open(project, { viewport: { width: 360, height: 800 } });
  expect(await page.locator('.number > p').textContent()).toMatch(
    /^size 7[\d.]+ \(goal: at most 75, met\)\. From the start .* 10[\d.]+ → 7[\d.]+ \(-[\d.]+%, 95% interval -.*3 of 5 tries kept\.$/,
  );
  const titles = await page.locator('.try title').allTextContents();
  expect(titles.map((title) => title.split(', ').at(-1))).toEqual([
    'kept',
    'dropped: no gain',
    'dropped: setting changed',
    'kept',
    'kept',
  ]);
  const [first, worse, second, last] = await page
    .locator('.try circle')
    .evaluateAll((all) => all.map((each) => each.getBBox().y));
  const goal = await page.locator('line.goal').evaluate((line) => line.getBBox().y);
  const downwards = [worse, first, second, goal, last];
  expect(downwards).toEqual(downwards.toSorted((a, b) => a - b));
  expect(await overflowOf(page)).toBe(0);
  expect(page.troubles).toEqual([]);
});

test('three targets for a person are on the first screen, each with its reason and a command', async () => {
  const worker = 'echo "the test of $LOOP_TARGET_ID expected 2 rows and got none"; exit 1';
  const project = todoLoop(['orders', 'tenants', 'users'], { worker }, { fail_condition_rule: { threshold: 1 } });
  await project.run();
  const page = await open(project);
  for (const [width, height] of [
    [1280, 720],
    [360, 640],
  ]) {
    await page.setViewportSize({ width, height });
    const cards = page.locator('.needs > li');
    expect(await cards.last().innerText()).toMatch(/users.*got none.*create-loop logs todo users/s);
    const box = await cards.nth(2).locator('> .command').boundingBox();
    expect(box.y + box.height).toBeLessThan(height);
  }
});

test('it reads without its script, is dark when asked, and light on paper', async () => {
  const page = await open(night, { javaScriptEnabled: false, colorScheme: 'dark' });
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await idsOn(page)).toEqual(['legal', 'hard', 'easy', 'slow', 'fluke']);
  expect(await page.getByRole('searchbox').isVisible()).toBe(false);
  expect(await red()).toBeLessThan(40);
  await page.emulateMedia({ media: 'print' });
  expect(await red()).toBe(255);
});

test('hostile text is shown as text, and nothing is wider than a phone', async () => {
  const project = await hostileNight();
  await project.cli(['run']);
  const page = await open(project, { viewport: { width: 360, height: 700 } });
  await page.locator('details').evaluateAll((rows) => rows.map((row) => row.toggleAttribute('open')));
  expect((await idsOn(page)).slice(0, 4)).toEqual(HOSTILE.slice(0, 4));
  expect((await page.locator('#rows pre').allTextContents()).slice(0, 4)).toEqual(HOSTILE.slice(0, 4));
  expect(await page.title()).toBe(`</title>${HOSTILE[1]} *x*: report`);
  expect(await page.locator('img, a:not([href^="#"]), script:not([type=module])').count()).toBe(0);
  expect(await page.evaluate(() => window.pwned)).toBe(undefined);
  expect(await overflowOf(page)).toBe(0);
  expect(page.troubles).toEqual([]);
});

test("the page's policy would stop a script or a file that got into it", async () => {
  const page = await open(night);
  const stopped = await page.evaluate(
    () =>
      new Promise((resolve) => {
        const directives = [];
        addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
          if (directives.push(effectiveDirective) === 2) resolve(directives.sort());
        });
        document.body.append(
          Object.assign(document.createElement('script'), { textContent: 'window.pwned = 1' }),
          Object.assign(new Image(), { src: 'beside.png' }),
        );
      }),
  );
  expect(stopped).toEqual(['img-src', 'script-src-elem']);
});

test('of 10,000 targets one page is laid out, and the filter reaches the last', async () => {
  const page = await open(largeNight(10_000));
  expect(await page.locator('body *').count()).toBeLessThan(3000);
  expect(await page.getByRole('status').textContent()).toBe('Showing 50 of 10,000.');
  await page.getByRole('button', { name: 'Show more' }).click();
  expect(await idsOn(page)).toHaveLength(250);
  expect(await page.locator(':focus > code').textContent()).toBe('src/file-51.js');
  await page.getByRole('searchbox').fill('file-10000.');
  expect(await idsOn(page)).toEqual(['src/file-10000.js']);
  expect(page.troubles).toEqual([]);
});

test('names and symptoms link to their rows, and the filter survives Back and ignores how an accent is encoded', async () => {
  const project = todoLoop(['cafe\u0301', 'tea'], { worker: FIX });
  await project.run();
  project.write('todo/hard', '');
  await project.run(['--worker', 'echo it broke; exit 1']);
  await project.run();
  const page = await open(project);
  await page.getByRole('searchbox').fill('CAF\u00c9');
  expect(await idsOn(page)).toEqual(['cafe\u0301']);

  await page.locator('#fixed-by-earlier-runs').getByRole('link', { name: 'tea' }).click();
  await expect.poll(() => page.locator('[open] > summary > code').allTextContents()).toEqual(['tea']);
  expect(await page.locator(':focus > code').textContent()).toBe('tea');
  await page.keyboard.press('Enter');
  await page.locator('#fixed-by-earlier-runs').getByRole('link', { name: 'tea' }).click();
  expect(await page.locator('[open] > summary > code').allTextContents()).toEqual(['tea']);
  await page.getByRole('link', { name: 'it broke' }).click();
  await expect.poll(() => idsOn(page)).toEqual(['hard']);
  await page.goBack();
  await page.goBack();
  await page.reload();
  expect(await idsOn(page)).toEqual(['cafe\u0301']);
  expect(page.troubles).toEqual([]);
});

test("an agent's cost goes from the real CLI to the first screen of a phone", async () => {
  const model = await startMockModel(inSteps({ shell: 'rm todo/a' }));
  onTestFinished(model.close);
  const project = todoLoop(['a']);
  project.configure({ agent: useRealAgent(project, 'claude', model.url) });
  // Two requests, at the model's $3 and $15 for a million tokens in and out.
  const cost = (2 * (TOKENS.input * 3 + TOKENS.output * 15)) / 1e6;
  expect((await project.run()).report.cost_usd).toBe(cost);
  const page = await open(project, { viewport: { width: 360, height: 640 } });
  expect(await page.locator('.trend p').textContent()).toContain(`have cost $${cost.toFixed(4)}`);
  const { y, height } = await page.locator('.figures > div').first().boundingBox();
  expect(y + height).toBeLessThan(640);
});

test('each of several repositories has a row that leads to its targets, on a phone too', async () => {
  const page = await open(await mixedMigration());
  expect(await page.locator('.headline').first().textContent()).toMatch(
    /^5 repositories: 1 failed, 2 done, 1 half migrated/,
  );
  const rows = page.locator('#repositories tbody tr');
  expect((await rows.allInnerTexts()).map((row) => row.replace(/\s+/g, ' '))).toEqual([
    'gone failed 0 ? ? ? –',
    'api done 2 0 0 0 –',
    'shop half migrated 1 0 0 1 –',
    'legacy needs a person 0 0 0 1 –',
    'docs done 0 0 0 0 –',
  ]);
  expect(await page.locator('.needs > li').last().innerText()).toContain('create-loop logs --repo legacy todo hard');
  await rows.getByRole('link', { name: 'shop' }).click();
  await expect.poll(() => idsOn(page)).toEqual(['shop: hard', 'shop: a']);
  await page.setViewportSize({ width: 360, height: 700 });
  expect(await overflowOf(page)).toBe(0);
  expect(page.troubles).toEqual([]);
});
