import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { idsOf, inspectWithAll, loopWith } from '../../support/inspectors.js';
import { ANSWERS, createProject, REPOSITORY } from '../../support/project.js';

test.each([
  ['cd queue\nls', 'Line 1 exited 1: cd queue'],
  [{ run: 'ls todo\ngrep -l nothing todo/a\nls', ok_exit_codes: [0, 1] }, 'Line 2 exited 1: grep -l nothing todo/a'],
  [{ run: 'list() {\n  ls todo\n  false\n  ls\n}\nlist', ok_exit_codes: [0, 1] }, 'Line 3 exited 1: false'],
])('the discovery %j fails, and names the line', async (target_discovery_command, line) => {
  for (const { exitCode, stderr } of await inspectWithAll(await loopWith({ target_discovery_command })))
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(`stopped at a line that failed[^]*${line}`)]);
});

test("a discovery's last line may exit with an allowed code, and a local proxy's first line counts", async () => {
  const project = await loopWith({
    target_discovery_command: { run: 'cd todo\nfound=$(false; echo)\ngrep -l nothing a', ok_exit_codes: [0, 1] },
    local_proxy_command: "# Tests, then lint.\necho 'a \\ b' | grep -q c | cat\ntrue",
  });
  for (const { report, stderr } of await inspectWithAll(project)) {
    expect([idsOf(report), report.local_check]).toEqual([[], 'failed']);
    expect(stderr.match(/Line .*/g)).toEqual(["Line 2 exited 1: echo 'a \\ b' | grep -q c | cat"]);
  }
});

test.each([
  ['worker', (run) => ({ worker: run })],
  ['step', (run) => ({ steps: [{ run }] })],
])('a %s stops at the line that fails', async (_, runtimeWith) => {
  const project = createProject({ 'todo/a': '' });
  project.writeSpec({ runtime: { ...runtimeWith('true\ntest -f ready\nrm todo/a'), max_rounds: 1 } });
  await project.cli(['run']);
  expect(project.ledger()).toMatchObject([{ outcome: 'failed', symptom: 'Line 2 exited 1: test -f ready' }]);
});

test('a change that breaks the first line of the local proxy does not land', async () => {
  const project = createProject({ 'todo/a': '', works: '' });
  const runtime = { worker: 'rm todo/a works', isolation: 'worktree', guards: [], max_rounds: 1 };
  project.writeSpec({
    target_discovery_command: 'git ls-files todo',
    local_proxy_command: 'test -f works\ntrue',
    runtime,
  });
  await project.sh('git init -q && git add . && git commit -qm start');
  await project.cli(['run']);
  expect([project.exists('works'), project.ledger()]).toMatchObject([true, [{ outcome: 'failed' }]]);
});

test('the discovery of a released preset still reads a tool that exits 1', async () => {
  const report = { vulnerabilities: { left: { name: 'left', via: [{ url: 'https://example.com' }] } } };
  const project = createProject({
    'loops/npm-audit.loop.yaml': readFileSync(join(REPOSITORY, 'test/fixtures/specs/1/npm-audit.loop.yaml')),
    'bin/npm': `#!/bin/sh\necho '${JSON.stringify(report)}'; exit 1\n`,
  });
  const { stdout } = await project.cli(['check', '--json'], {
    env: { PATH: `${project.path('bin')}:${process.env.PATH}` },
  });
  expect(idsOf(JSON.parse(stdout))).toEqual(['left']);
});

test('answers whose spec would be too large to read back are refused', async () => {
  const project = createProject();
  const input = JSON.stringify({ ...ANSWERS, motivation: 'A line.\n'.repeat(110_000) });
  const { exitCode, stderr } = await project.cli(['--answers', '-', '--json'], { input });
  expect([exitCode, stderr, project.exists('loops')]).toEqual([2, expect.stringContaining('would be saved'), false]);
});
