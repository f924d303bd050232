import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { copyExample } from '../support/examples.js';
import { claudeReply, fakeCli, printing, scriptedClaude } from '../support/fake-agent.js';
import { REPOSITORY } from '../support/project.js';

async function statuses(project, options) {
  const { stdout, stderr } = await project.cli(['run', '--json'], options);
  expect(stderr).not.toContain('warning');
  return Object.fromEntries(JSON.parse(stdout).targets.map(({ id, status }) => [id, status]));
}

const listing = (project, folder) => readdirSync(project.path(folder)).sort();

const EXAMPLES = {
  async codemod(project) {
    expect(await statuses(project)).toEqual({
      'src/name.mjs': 'resolved',
      'src/date.mjs': 'stuck',
      'src/client.mjs': 'blocked',
    });
    expect(project.read('src/name.mjs')).toContain('handle.slice(1)');
  },
  async 'dead-links'(project) {
    expect(await statuses(project)).toEqual({ 'guide.md:setup.md': 'open' });
    expect((await project.cli(['check', '--target', 'guide.md:setup.md'])).stdout).toContain('faq.md');
  },
  async migrate(project) {
    await project.sh(`sqlite3 south.db "CREATE TABLE accounts (email TEXT); INSERT INTO accounts VALUES ('a'), ('a')"`);
    expect(await statuses(project)).toEqual({ north: 'resolved', south: 'blocked' });
    expect(await project.sh('sqlite3 south.db "SELECT * FROM accounts"')).toBe('a\na');
    expect(project.exists('south.backup')).toBe(false);
  },
  async polling(project) {
    expect(await statuses(project)).toEqual({ api: 'resolved', web: 'resolved' });
    expect(project.ledger('polling')).toHaveLength(2);
  },
  async pending(project) {
    expect(await statuses(project)).toEqual({ '2025-11': 'resolved', '2025-12': 'resolved', '2025-13': 'stuck' });
    expect(project.lines('pages.log')).toEqual(['2025-13 is stuck']);
  },
  async 'csv-batch'(project) {
    expect(await statuses(project)).toEqual({ 'inbox/march.csv': 'resolved' });
    expect(await project.sh('grep . letters/*')).toBe(
      'letters/007.txt:Welcome, Example, Inc.\nletters/009.txt:Welcome, The "Test" Shop',
    );
  },
  async nested(project) {
    expect(await statuses(project)).toEqual({ 'sale.svg': 'resolved' });
    const files = ['en', 'de'].map((locale) => [200, 400, 600].map((width) => `out/${locale}-${width}-sale.svg`));
    expect(JSON.parse(project.read('out/sale.svg.json'))).toEqual(files);
    expect(project.read(files[1][2])).toContain('width="600" height="100" lang="de"');
  },
  async 'http-source'(project) {
    const api = project.exec('node', ['api.mjs'], { env: { PORT: '0' } });
    onTestFinished(() => api.kill());
    const { value: port } = await api.iterable()[Symbol.asyncIterator]().next();
    const spec = 'loops/http-source.loop.yaml';
    project.write(spec, project.read(spec).replace('8642', port));
    expect(await statuses(project, { env: { API_TOKEN: 'example-token' } })).toEqual({
      billing: 'resolved',
      search: 'resolved',
    });
    expect(project.read('archive/search/3.json')).toBe('{"number":3}\n');
  },
  async 'agent-gate'(project) {
    await project.sh('git init && git add -A && git commit -m start');
    const fix = 'export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];';
    scriptedClaude(
      project,
      `echo "$*" >>"$TMPDIR/calls"; [[ $prompt != *"still fails"*"# fail 1"* ]] || echo '${fix}' >src/median.mjs`,
    );
    expect(await statuses(project)).toEqual({ 'test/median.mjs': 'resolved' });
    expect(await project.sh('git show --format= --name-only; grep -n -o -e --resume "$TMPDIR/calls"')).toBe(
      'src/median.mjs\n2:--resume',
    );
  },
  async 'agent-triage'(project) {
    const reply = (kind) => printing(claudeReply({ structured_output: { kind } }));
    fakeCli(
      project,
      'claude',
      `case $prompt in\n*crash*) ${reply('bug')}\n;; *How*) ${reply('question')}\n;; *) ${reply('security')}\n;; esac`,
    );
    expect(await statuses(project)).toEqual({ '1.txt': 'resolved', '2.txt': 'resolved', '3.txt': 'blocked' });
    expect([listing(project, 'bugs'), listing(project, 'questions')]).toEqual([['1.txt'], ['2.txt']]);
  },
  async plugin(project) {
    expect(await statuses(project)).toEqual({ 'backup.txt': 'resolved', 'keys.txt': 'resolved' });
    expect(project.read('titles/keys.txt')).toBe('Rotate the deploy key\n');
  },
};

const FOLDER = join(REPOSITORY, 'examples');

// The bundle needs packages, so its test is among the external ones.
const NAMES = readdirSync(FOLDER).filter((name) => name !== 'README.md' && name !== 'bundle');

test.each(NAMES)('examples/%s', async (name) => {
  expect(readFileSync(join(FOLDER, 'README.md'), 'utf8')).toContain(`| [${name}](${name}/loops/`);
  const project = copyExample(name);
  expect(await project.cli(['render'])).toMatchObject({ exitCode: 0, stderr: '' });
  await EXAMPLES[name](project);
});

test.each(NAMES.filter((name) => name !== 'agent-gate'))('examples/%s, in a git repository', async (name) => {
  const project = copyExample(name);
  await project.sh('git init && git add -A && git commit -m start');
  await EXAMPLES[name](project);
});
