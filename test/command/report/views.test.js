import { stripVTControlCharacters } from 'node:util';
import MarkdownIt from 'markdown-it';
import { beforeAll, describe, expect, test } from 'vitest';
import { todoLoop } from '../../support/loops.js';
import { HOSTILE, hostileNight, largeNight, mixedNight, paste, reportOf, runsOf } from '../../support/scenes.js';
import { openTerminal } from '../../support/terminal.js';

const rendered = (markdown) => new MarkdownIt({ html: true, linkify: true }).render(markdown);
const everyFile = (project) => project.sh('find . -type f -exec cksum {} + | sort');

describe('an ordinary night', () => {
  let project;
  beforeAll(async () => {
    project = await mixedNight();
  });

  test('the terminal and Markdown go from what needs a person to the trend and cost, then the rest, and write nothing', async () => {
    const before = await everyFile(project);
    const text = (await project.cli(['report'])).stdout;
    expect(text).toContain('2 targets need a person. 2 fixed. 1 resolved elsewhere.');
    expect(text).toMatch(
      /^Needs a person.*│ try 3.*reset todo hard.*takeover todo hard.*^Trend and cost.*Time in workers.*Time in discovery.*^Fixed by the loop \(2\)\n {2}easy, slow.*not by the loop \(1\)\n {2}fluke.*^Open targets by round.*^Failures by symptom/ms,
    );
    const markdown = (await project.cli(['report', '--markdown'])).stdout;
    expect(markdown.match(/(?<=^## ).*/gm)).toEqual([
      'Needs a person',
      'Trend and cost',
      'Fixed by the loop',
      'Resolved, but not by the loop',
      'Open targets by round',
      'Failures by symptom',
      'Targets',
    ]);
    expect(await everyFile(project)).toBe(before);
  });

  test('a terminal gets colour, unless NO_COLOR is set', async () => {
    for (const env of [{}, { NO_COLOR: '1' }]) {
      const terminal = await openTerminal(project, ['report'], { env, rows: 80 });
      await terminal.waitFor('Every attempt');
      const screen = await terminal.screen('-e');
      expect(screen === stripVTControlCharacters(screen)).toBe('NO_COLOR' in env);
    }
  });

  test('--html replaces an earlier report and nothing else, and leaves stdout to --markdown', async () => {
    await project.cli(['report', '--html', 'out/report.html'], { reject: true });
    project.write('out/report.html', `${project.read('out/report.html')}stale`);
    const both = await project.cli(['report', '--html', 'out/report.html', '--markdown']);
    expect(both).toMatchObject({ stdout: expect.stringMatching(/^# Clear/), stderr: 'Wrote out/report.html.' });
    expect(project.read('out/report.html')).not.toContain('stale');

    project.write('index.html', 'mine');
    const refused = await project.cli(['report', '--html', 'index.html']);
    expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is not an earlier report') });
    expect(project.read('index.html')).toBe('mine');
  });

  test.each([
    [['--run', '../x'], () => `todo has no run "../x". Its kept runs are:\n  ${runsOf(project)[0]}`],
    [['--html', '--json'], () => 'Give the name of a file'],
    [['--html', 'todo'], () => 'is not a file'],
    [['--json', '--markdown'], () => 'cannot be used with'],
  ])('%j is refused', async (args, message) => {
    expect(await project.cli(['report', ...args])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message()),
    });
  });
});

test('every view says so when there is no run', async () => {
  const project = todoLoop(['a']);
  expect((await reportOf(project)).run).toBe(null);
  const text = await project.cli(['report'], { reject: true });
  const markdown = await project.cli(['report', '--markdown', '--html', 'r.html'], { reject: true });
  for (const view of [text.stdout, markdown.stdout, project.read('r.html')])
    expect(view).toMatch(/has not run yet.*create-loop run todo/s);
  expect(project.exists('.loop')).toBe(false);
});

describe('hostile text', () => {
  let project;
  beforeAll(async () => {
    project = await hostileNight();
  });

  test('Markdown makes no element of it', async () => {
    const page = rendered((await project.cli(['report', '--markdown'])).stdout);
    const tags = new Set(page.match(/(?<=<)[^\s/>]+/g));
    expect([...tags].sort().join(' ')).toBe(
      'code details h1 h2 h3 li p pre strong summary table tbody td th thead tr ul',
    );
    expect(page.match(/<\/details>/g)).toHaveLength(HOSTILE.length);
    expect(page.match(/<h1>/g)).toHaveLength(1);
    expect(page).toContain(
      '<h3><code>![x](x.png) [y](y.html) ``` `a` | **b** &lt;/details&gt; &lt;!--</code> is stuck',
    );
  });

  test('only a command is wider than the terminal', async () => {
    const terminal = await openTerminal(project, ['report'], { columns: 40, rows: 500 });
    const lines = (await terminal.waitFor('Every attempt')).split('\n');
    const widthOf = (line) => line.trimEnd().replaceAll('界', '..').length;
    expect(lines.filter((line) => widthOf(line) > 40 && !/^ +create-loop /.test(line))).toEqual([]);
  });

  test('the terminal gets no control character, and its commands work when pasted', async () => {
    const { stdout } = await project.cli(['report']);
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u);
    const pasted = await paste(project, stdout.match(/^ +create-loop reset .*/gm).join('\n'));
    expect(pasted.stderr).toBe('');
    expect(project.ledger().flatMap((row) => (row.outcome === 'reset' ? row.target : []))).toEqual(HOSTILE);
    expect(project.exists('pwned')).toBe(false);
  });
});

test('Markdown stays under 1 MiB and HTML under 13 MB, and both say what they left out', async () => {
  const project = largeNight(700, { reason: '界'.repeat(4000) });
  const { stdout } = await project.cli(['report', '--markdown', '--html', 'r.html']);
  expect(Buffer.byteLength(stdout)).toBeLessThan(1024 * 1024);
  expect(stdout.match(/^### /gm)).toHaveLength(1);
  const shown = stdout.match(/^<details>/gm).length;
  expect(stdout).toContain(`Left out here: ${700 - shown} more.`);
  expect(stdout).toContain('## Trend and cost');
  const page = project.read('r.html');
  expect(Buffer.byteLength(page)).toBeLessThan(13_000_000);
  expect(page).toContain(`it leaves out ${700 - page.match(/<details /g).length} targets.`);
  expect(page).toMatch(/leaves out the text of \d+ logs/);
});
