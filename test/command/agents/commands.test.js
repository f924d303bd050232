import { expect, test } from 'vitest';
import { claudeReply, fakeCli, printing, recording, scriptedClaude } from '../../support/fake-agent.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { createProject, until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';
import { openTerminal } from '../../support/terminal.js';

test('--diagnose works in a copy under any write mode, and its findings are in the report', async () => {
  const project = await committedLoop(['a'], { isolation: 'none' }, { fields: { write_mode: 'diagnostic_only' } });
  project.write('todo/uncommitted', '');
  scriptedClaude(project, FIX, { text: 'The file is stale.' });
  const { exitCode, targets, stderr } = await project.run(['--diagnose', '--agent', 'claude']);
  expect(exitCode, stderr).toBe(0);
  expect(targets).toMatchObject({
    a: { status: 'open', findings: 'The file is stale.' },
    uncommitted: { attempts: 1 },
  });
  expect(stderr).toContain('The file is stale.');
  expect([project.exists('todo/a'), project.exists('todo/uncommitted'), project.ledger()]).toEqual([true, true, []]);
});

test('a program is found from the root, also in a checkout that lacks it, and a wrong path is named', async () => {
  const project = await committedLoop(['a'], { agent: { name: 'claude', program: 'tools/my claude' } });
  const missing = await project.run();
  expect(missing.exitCode).toBe(3);
  expect(missing.stderr).toContain('tools/my claude is not an executable file');
  project.write('tools/my claude', `#!/bin/sh\n${FIX}\n${printing(claudeReply())}`);
  expect((await project.run()).targets.a.status).toBe('resolved');
});

test('no attempt starts once budget_usd is spent', async () => {
  const project = todoLoop(['a', 'b', 'c', 'd'], { agent: 'claude', budget_usd: 1 });
  scriptedClaude(project, FIX, { cost: 0.5 });
  const { exitCode, report } = await project.run();
  expect(exitCode).toBe(4);
  expect(report).toMatchObject({ attempts: 2, cost_usd: 1, reason: expect.stringContaining('budget_usd') });
  expect(report.targets.map(({ status }) => status)).toEqual(['resolved', 'resolved', 'open', 'open']);
});

test('repeat gives an agent the prompt alone, and pauses on a failed login without using an iteration', async () => {
  const project = createProject();
  fakeCli(
    project,
    'pi',
    `test -e logged-in || {\n${printing(recording('pi-401'))}\nexit\n}
echo "$prompt" >>prompts\n${printing(recording('pi-ok'))}`,
  );
  const repeating = project.cli(['repeat', '2', 'Tidy $(this) up', '--agent', 'pi', '--json']);
  await until(async () => (await project.cli(['status', '--json'])).stdout.includes('"paused"'));
  project.write('logged-in', '');
  await project.cli(['resume']);
  expect(JSON.parse((await repeating).stdout)).toMatchObject({ exit: 0, iterations: 2, attempts: 3 });
  expect(project.lines('prompts')).toEqual(['Tidy $(this) up', 'Tidy $(this) up']);
});

test('the panel shows what the agent is doing', async () => {
  const project = todoLoop(['a'], { agent: 'claude' });
  scriptedClaude(project, `until [ -e go ]; do sleep 0.05; done; ${FIX}`, { text: 'Reading the file first.' });
  const terminal = await openTerminal(project, ['run']);
  expect(await terminal.waitFor('Reading the file first.')).toMatch(/\ds +a +Reading the file first\./);
  project.write('go', '');
  expect(await terminal.exitCode()).toBe(0);
});
