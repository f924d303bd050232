import { expect, test } from 'vitest';
import { ending, MEND, markedLoop } from '../../support/marked-files.js';
import { CLI } from '../../support/project.js';

const STACK_TRACE = /^\s+at .*:\d+/m;
// `rm` fails if the run writes there meanwhile, and that must not be taken for a check's refusal.
const EMPTY_TMPDIR = '! mkdir ~/once 2>/dev/null || until rm -rf "$TMPDIR"/*; do :; done';

test.each([
  ['a worker', { worker: `${MEND}; ${EMPTY_TMPDIR}` }],
  ['a check', { worker: MEND, checks: [{ name: 'clean', run: EMPTY_TMPDIR }] }],
  ['a worker without isolation', { worker: `${MEND}; ${EMPTY_TMPDIR}`, isolation: 'none' }],
])('when TMPDIR is emptied during %s, the run goes on, and nothing is charged', async (_, runtime) => {
  const project = await markedLoop(['a', 'b'], runtime);
  expect(ending(await project.run())).toBe('done');
  expect(project.ledger().filter(({ outcome }) => outcome === 'failed')).toEqual([]);
});

test('when too many files are open, the run names the cause and charges nothing, and the next run finishes', async () => {
  // Thirty attempts at once need more descriptors than this limit leaves.
  const ids = Array.from({ length: 30 }, (_, n) => `f${n}`);
  const project = await markedLoop(ids, { worker: MEND, parallel: 30 });
  const limited = ['-c', 'ulimit -n 48; exec "$@"', '-', process.execPath, CLI, 'run', '--json'];
  const { exitCode, stdout, stderr } = await project.exec('bash', limited);
  expect(stderr).not.toMatch(STACK_TRACE);
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([1, { exit: 1, reason: expect.stringContaining('ulimit -n') }]);
  expect(project.ledger().filter(({ outcome }) => outcome === 'failed')).toEqual([]);
  expect(ending(await project.run(['--parallel', '4']))).toBe('done');
});

test('a journal line that lacks a field is named, by report and by the run that would resume it', async () => {
  const project = await markedLoop(['a'], { worker: MEND, isolation: 'none' });
  await project.run();
  const path = await project.sh('ls .loop/todo/runs/*/*.jsonl');
  const entries = project.lines(path).map((line) => JSON.parse(line));
  const damaged = entries.slice(0, -1).map(({ ids, ...entry }) => `${JSON.stringify(entry)}\n`);
  project.write(path, damaged.join(''));
  await project.sh('rm .loop/todo/runs/*/outcome.json');
  for (const command of ['report', 'run']) {
    const { exitCode, stdout, stderr } = await project.cli([command, '--json']);
    expect(exitCode, command).toBe(1);
    expect(stderr).toMatch(/line \d+ has no "ids"/);
    if (command === 'run') expect(JSON.parse(stdout).reason).toContain('has no "ids"');
  }
});

test('a worker that runs out of space has met an outage', async () => {
  const worker = `if mkdir ~/once 2>/dev/null; then echo 'cp: No space left on device'; exit 1; fi; ${MEND}`;
  const project = await markedLoop(['a'], { worker });
  expect(ending(await project.run())).toBe('done');
  expect(project.outcomes('src/a')).toEqual(['infra', 'resolved']);
});

test('a branch that is renamed during a run is named, and nothing is charged', async () => {
  const project = await markedLoop(['a'], { worker: `${MEND}; git -C ~/../project branch -m trunk`, sandbox: 'none' });
  const { exitCode, report, stderr } = await project.run();
  expect([exitCode, report.reason]).toEqual([3, expect.stringContaining('main has been renamed or deleted')]);
  expect(stderr).not.toContain('fatal');
  expect(project.outcomes('src/a')).not.toContain('failed');
});
