import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { ANSWERS } from '../test/support/project.js';
import { forgetRuns } from './attempts.js';
import { CLI, ENV, inScratch, median, printRatio, time } from './measure.js';
import { commitAll, sh, write } from './repository.js';

const PACKAGE = 'mathjs@2.7.0';
const TOOLS = ['eslint@9.39.5', 'mocha@10.8.2', 'seed-random@2.2.0', 'q@1.5.1', 'underscore@1.13.7'];
const RULES = ['no-var', 'prefer-const', 'prefer-template', 'object-shorthand'];
const RUNS = 3;

/** `'v' + x` calls valueOf, and the template that ESLint makes of it calls toString. */
const BREAKS_WHEN_FIXED = {
  'lib/label.js': "module.exports = (x) => 'v' + x;\n",
  'test/label.test.js':
    "it('labels', () => require('assert').equal(require('../lib/label')({ valueOf: () => 1 }), 'v1'));\n",
};

const jsonOf = ([file, ...args], cwd) =>
  JSON.parse(spawnSync(file, args, { cwd, env: ENV, maxBuffer: 2 ** 30 }).stdout);
const failingFiles = (cwd) =>
  jsonOf(['npx', 'eslint', '--format', 'json', '.'], cwd).filter(({ errorCount }) => errorCount > 0);
const errorsLeft = (cwd) => failingFiles(cwd).reduce((sum, { errorCount }) => sum + errorCount, 0);

function startOver(cwd) {
  sh('git reset -q --hard start; : >../test-runs', cwd);
  forgetRuns(cwd);
}

function createProject(folder) {
  const cwd = join(folder, 'package');
  sh(`tar xzf "$(npm pack --silent ${PACKAGE})"`, folder);
  const manifest = JSON.parse(readFileSync(join(cwd, 'package.json'), 'utf8'));
  // Left out are the tests that need a folder which the package does not ship, and those that fail on today's Node.
  const ignore = globSync('test/**/*.js', { cwd }).filter(
    (file) => !file.endsWith('.test.js') || readFileSync(join(cwd, file), 'utf8').includes('tools/'),
  );
  const rules = Object.fromEntries(RULES.map((rule) => [rule, 'error']));
  const scripts = { test: `echo run >>${join(folder, 'test-runs')}; mocha` };
  write(cwd, {
    'package.json': JSON.stringify({ ...manifest, scripts, devDependencies: {} }),
    '.mocharc.json': JSON.stringify({
      recursive: true,
      reporter: 'dot',
      timeout: 60_000,
      ignore,
      grep: 'invalid number of arguments|save polar',
      invert: true,
    }),
    'eslint.config.js': `module.exports = ${JSON.stringify([{ ignores: ['*', '!lib'] }, { languageOptions: { sourceType: 'commonjs' }, rules }])};`,
    '.gitignore': 'node_modules\n',
  });
  time(['npm', 'install', '--save-dev', '--ignore-scripts', '--no-audit', '--no-fund', ...TOOLS], { cwd });
  time([process.execPath, CLI, '--preset', 'eslint', '--accept-criteria'], { cwd });
  commitAll(cwd);
  return cwd;
}

/** Runs the preset from the start, and counts the runs of the tests. */
function runLoop(cwd, ...flags) {
  startOver(cwd);
  const startedAt = performance.now();
  const report = jsonOf([process.execPath, CLI, 'run', '--json', ...flags], cwd);
  const ms = performance.now() - startedAt;
  if (report.exit === 1 || report.warnings) throw new Error(`The run went wrong: ${report.warnings ?? report.reason}`);
  return { ms, report, testRuns: readFileSync(join(cwd, '../test-runs'), 'utf8').split('\n').length - 1 };
}

function againstTheFixerAlone(cwd, size) {
  const turns = Array.from({ length: RUNS }, () => {
    startOver(cwd);
    const careless = sh('npx eslint --fix .; npm test', cwd);
    const leftByFixer = errorsLeft(cwd);
    return { careless, leftByFixer, verified: runLoop(cwd).ms, left: errorsLeft(cwd) };
  });
  const of = (name) => median(turns.map((turn) => turn[name]));
  const peer = 'eslint --fix; npm test';
  printRatio({
    name: `the eslint preset on ${size} files`,
    value: of('verified'),
    peer,
    peerValue: of('careless'),
    atMost: 2.5,
  });
  printRatio({
    name: 'the errors that it leaves',
    value: of('left'),
    peer,
    peerValue: of('leftByFixer'),
    atMost: 1,
    unit: 'errors',
  });
}

function withSeparateChanges(cwd, files) {
  const ids = files
    .filter(({ fixableErrorCount }) => fixableErrorCount > 0)
    .slice(0, 16)
    .map(({ filePath }) => filePath.slice(cwd.length + 1));
  const worker = 'node_modules/.bin/eslint --fix "$LOOP_TARGET_ID"';
  const { report, testRuns } = runLoop(
    cwd,
    '--parallel',
    '8',
    '--max-rounds',
    '1',
    '--worker',
    worker,
    ...ids.flatMap((id) => ['--only', id]),
  );
  if (new Set(report.targets.flatMap(({ commit }) => commit ?? [])).size !== 16)
    throw new Error('Not all 16 changes landed.');
  printRatio({
    name: 'test runs for 16 changes, 8 at once',
    value: testRuns,
    peer: '8',
    peerValue: 8,
    atMost: 1,
    unit: 'runs',
  });
}

function withOneBadFix(cwd, files) {
  startOver(cwd);
  write(cwd, BREAKS_WHEN_FIXED);
  commitAll(cwd);
  const { report, testRuns } = runLoop(cwd);
  const refused = report.targets.filter(({ patch, commit }) => patch && !commit).map(({ id }) => id);
  if (refused.join() !== 'lib/label.js')
    throw new Error(`Just lib/label.js should have been refused, and these were: ${refused}`);
  const peerValue = 3 * Math.log2(files.length + 1) + 4;
  printRatio({
    name: 'test runs with one bad autofix',
    value: testRuns,
    peer: '3 log2(N) + 4',
    peerValue,
    atMost: 1,
    unit: 'runs',
  });
}

/** A batch that fixes nine findings of ten in files of 100, and then one that finds no more to do. */
function timeFindings(folder, amount) {
  const cwd = join(folder, String(amount));
  const text = Array.from({ length: 100 }, (_, line) => `bad ${line % 10 ? 'easy' : 'hard'}\n`).join('');
  const spec = {
    ...ANSWERS,
    target_discovery_command: { run: 'grep -rn bad src', format: 'gnu' },
    target_identity_key: 'file',
    fail_condition_rule: { threshold: 1 },
    runtime: {
      isolation: 'worktree',
      workers: [{ worker: `xargs -0 perl -i -ne 'print unless /easy/' <"$LOOP_BATCH_IDS"`, batch: 'all' }],
    },
  };
  write(cwd, {
    'todo.loop.yaml': JSON.stringify(spec),
    ...Object.fromEntries(Array.from({ length: amount / 100 }, (_, n) => [`src/${n}`, text])),
  });
  commitAll(cwd);
  const ms = time([process.execPath, CLI, 'run', 'todo.loop.yaml'], { cwd, exitCode: 3 });
  sh('! grep -r easy src', cwd);
  return ms;
}

export default async function benchmarkBacklog() {
  await inScratch((folder) => {
    const [peerValue, value] = [20_000, 200_000].map((amount) => timeFindings(folder, amount));
    printRatio({ name: 'a run with 200,000 findings', value, peer: 'one with 20,000', peerValue, atMost: 12 });

    const cwd = createProject(folder);
    const files = failingFiles(cwd);
    againstTheFixerAlone(cwd, files.length);
    withSeparateChanges(cwd, files);
    withOneBadFix(cwd, files);
  });
}
