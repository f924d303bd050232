import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeCli, scriptedAcp } from '../../support/fake-agent.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { committedLoop } from '../../support/repository.js';
import { keptText } from '../../support/steps.js';

const execute = (command) => ({ ask: { kind: 'execute', rawInput: { command } } });
const cost = (amount) => ({
  update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } },
});
const heardBy = ({ home }) => readFileSync(join(home, 'acp'), 'utf8').split('\n');
const once = (agent, runtime) => todoLoop(['a'], { agent, max_rounds: 1, ...runtime });

test('a refused command is a note on the verdict, and the steps after it run', async () => {
  const agent = { ...scriptedAcp(execute('npm test'), execute('git log'), { say: 'Done.' }), prompt: 'Go' };
  const project = todoLoop(['a', 'b'], {
    steps: [{ agent }, { run: 'rm -f todo/a' }],
    allow: 'npm test',
    max_rounds: 1,
  });
  await project.run();
  expect(heardBy(project).slice(0, 3)).toEqual(['mode default', 'allow_once', 'reject_once']);
  expect(project.ledger().sort((x, y) => x.target.localeCompare(y.target))).toMatchObject([
    { target: 'a', outcome: 'resolved' },
    { target: 'b', symptom: 'still present', reason: expect.stringContaining('add "git log" to runtime.allow') },
  ]);
});

test('an agent that runs out of time is cancelled first, and the cost that it then gives counts', async () => {
  const project = once(scriptedAcp({ say: 'Hm' }, { hang: true }, cost(0.25), { stop: 'cancelled' }), {
    timeout: '2s',
  });
  expect((await project.run()).report.cost_usd).toBe(0.25);
  expect(heardBy(project)).toContain('cancelled');
  expect(project.ledger()).toMatchObject([{ outcome: 'failed', symptom: 'timeout' }]);
});

test('turns are counted after a refused call whose end is never reported', async () => {
  const read = { sessionUpdate: 'tool_call', toolCallId: 'r', title: 'Read a', kind: 'read', status: 'completed' };
  const project = once({ ...scriptedAcp(execute('git log'), { update: read }, { hang: true }), max_turns: 1 });
  await project.run();
  expect(project.ledger()).toMatchObject([{ outcome: 'failed', symptom: 'max_turns reached' }]);
});

test('a secret that comes in pieces is masked', async () => {
  const project = once(scriptedAcp({ say: 'It is hunter2-' }, { say: 'hunter2-swordfish.' }, { run: FIX }));
  await project.run([], { env: { DEPLOY_TOKEN: 'hunter2-hunter2-swordfish' } });
  expect(keptText(project)).toMatch(/^It is (?!hunter2)\S+\.$/m);
});

test('a reviewer that edits without asking stops the run, and lands nothing', async () => {
  const edit = { sessionUpdate: 'tool_call', toolCallId: '1', title: 'Write x', kind: 'edit', status: 'completed' };
  const review = scriptedAcp({ update: edit }, { hang: true }, { say: '{"objections": []}' });
  const project = await committedLoop(['a'], { worker: FIX, guards: [{ review }] });
  const { exitCode, stderr } = await project.run();
  expect(exitCode, stderr).toBe(3);
  expect(stderr).toContain('wrote without asking, and was only to read');
  expect(project.exists('todo/a')).toBe(true);
});

test('an agent that dies midway fails the attempt, and one that would not start or lacks the mode stops the run', async () => {
  const dying = once(scriptedAcp({ say: 'Hm' }, { exit: 9 }));
  const unwilling = once({ name: 'acp', program: 'sh', args: ['-c', 'echo No such flag; exit 2'] });
  const modeless = once({ ...scriptedAcp(), permission_mode: 'bold' });
  const [, ...stopped] = await Promise.all([dying, unwilling, modeless].map((project) => project.run()));
  expect(dying.ledger()).toMatchObject([
    { outcome: 'failed', symptom: expect.stringContaining('ended early (exit 9)') },
  ]);
  expect(stopped).toMatchObject([
    { exitCode: 3, stderr: expect.stringMatching(/sh would not start \(exit 2\):\s+No such flag/) },
    { exitCode: 3, stderr: expect.stringContaining('no mode "bold". Its modes are: yolo, default.') },
  ]);
});

test('--agent takes a well-known program, or any', async () => {
  const project = todoLoop(['a']);
  const { program, args } = scriptedAcp({ say: 'Done.' });
  fakeCli(project, 'gemini', `echo "$*" >>out; exec ${program} ${args[0]} '${args[1]}'`, { readsPrompt: false });
  for (const agent of ['Gemini', 'acp:gemini --Own flag'])
    expect(await project.cli(['repeat', '1', 'Go', '--agent', agent])).toMatchObject({ exitCode: 0 });
  expect(project.lines('out')).toEqual(['--acp', '--Own flag']);
});
