import { expect, onTestFinished, test } from 'vitest';
import { byTarget, eachTarget, MEND, markedLoop } from '../../support/marked-files.js';
import { startMockModel } from '../../support/mock-model.js';
import { createProject, until } from '../../support/project.js';
import { useRealAgent } from '../../support/real-agents.js';

/** A model that takes `first` as its first step, if given, and then objects to a diff that has the word "hidden". */
const reviewer =
  (first) =>
  ({ raw, tools, toolResults }) => {
    const steps = first ? 1 : 0;
    if (toolResults < steps) return first;
    const input = { objections: raw.includes('+hidden') ? [{ file: 'src/b', reason: 'It hides the mark.' }] : [] };
    const wantsTool = tools.includes('StructuredOutput') && toolResults === steps;
    return wantsTool ? { tool: 'StructuredOutput', input } : { text: JSON.stringify(input) };
  };

async function reviewedLoop(name, respond, targets, worker = MEND) {
  const model = await startMockModel(respond);
  onTestFinished(model.close);
  const settings = { ...useRealAgent(createProject(), name, model.url), prompt: 'Mind the house style.' };
  const project = await markedLoop(targets, { worker, backoff: '10ms', guards: [{ review: settings }] });
  useRealAgent(project, name, model.url);
  project.env.CLAUDE_CODE_MAX_RETRIES = '0';
  return { project, model };
}

test.each(['claude', 'codex'])(
  '%s vetoes one change, and can neither edit another nor pass one that a gate refuses',
  async (name) => {
    const worker = byTarget({ a: MEND, b: 'echo hidden >src/b', c: 'echo still BAD >src/c' });
    const { project, model } = await reviewedLoop(
      name,
      reviewer({ shell: 'echo mine >src/a' }),
      ['a', 'b', 'c'],
      worker,
    );
    const report = await project.runOnce();
    expect(eachTarget(report, 'symptom')).toMatchObject({ 'src/b': 'guard "review" failed', 'src/c': 'still present' });
    expect(await project.sh('cat src/*')).toBe('good\nBAD\nBAD');
    expect((await project.cli(['logs', 'todo', 'src/b'])).stdout).toContain('src/b: It hides the mark (review)');
    expect(model.requests.at(-1).raw).toMatch(/Mind the house style.*The file has been dealt with and removed.*-BAD/s);
  },
);

test.each([
  ['is over its limit', () => ({ status: 429 })],
  ['answers in prose', () => ({ text: 'Looks good to me.' })],
])('a reviewer that %s is an outage: nothing lands and nothing is charged', async (_, respond) => {
  const { project } = await reviewedLoop('claude', respond, ['a']);
  const run = project.cli(['run']);
  await until(() => project.ledger().length > 0).finally(() => run.kill('SIGTERM'));
  await run;
  expect(new Set(project.ledger().map(({ outcome, symptom }) => `${outcome}: ${symptom}`))).toEqual(
    new Set(['infra: The reviewer could not answer']),
  );
  expect(await project.subjects()).toEqual([]);
});

test('a reviewer that cannot log in ends the run at once', async () => {
  const { project, model } = await reviewedLoop('claude', () => ({ status: 401 }), ['a', 'b']);
  const { exitCode, all } = await project.cli(['run']);
  expect([exitCode, all]).toEqual([3, expect.stringContaining('claude could not log in')]);
  // The second worker started while the first change was being judged. Neither attempt counts.
  expect(project.ledger()).toMatchObject([
    { target: 'src/a', outcome: 'infra' },
    { target: 'src/b', outcome: 'interrupted' },
  ]);
  expect(await project.subjects()).toEqual([]);
  expect(model.requests.length).toBeLessThan(5);
});
