import { expect, test } from 'vitest';
import { claudeReply, fakeCli, printing } from '../../support/fake-agent.js';
import { byTarget, MEND, markedLoop } from '../../support/marked-files.js';
import { withCommandOnPath } from '../../support/project.js';
import { openTerminal } from '../../support/terminal.js';

const proposal = (name, run) => ({ name, say: `Keep to ${name}.`, run, paths: [], attempts: [1] });
const CHECKS = [
  proposal('no-debug', 'echo tried >>~/ran; ! git diff "$LOOP_BASE" | grep "^+DEBUG"'),
  proposal('skipped', 'echo skipped >>~/ran'),
  proposal('declined', 'no-such-program'),
  proposal('plain-words', null),
];
const replying = (data) => printing(claudeReply({ text: JSON.stringify(data) }));

test('a proposed command runs only when a person says so, and only an accepted check is written', async () => {
  // The first change to b is refused, and its patch no longer applies once the second has landed.
  const b = `if [ "$LOOP_ATTEMPT" = 1 ]; then echo DEBUG >>src/b; else ${MEND}; fi`;
  const project = await markedLoop(['a', 'b'], { worker: byTarget({ a: MEND, b }) });
  await project.run();
  const rejection = { target: 'src/a', outcome: 'rejected', reason: 'Too terse.' };
  await project.sh(`echo '${JSON.stringify(rejection)}' >>.loop/todo/ledger.jsonl`);
  fakeCli(
    project,
    'claude',
    `echo "$* $prompt" >>~/asked
if [[ $prompt == 'Say which'* ]]; then
${replying({ breaches: [{ change: 1, reason: 'It shouts.' }] })}
else
${replying({ checks: CHECKS })}
fi`,
  );

  const piped = await project.cli(['learn', '--agent', 'claude', '--json']);
  expect(piped.exitCode, piped.all).toBe(0);
  expect(JSON.parse(piped.stdout).proposals[0]).toMatchObject({ attempts: [{ targets: ['src/b'] }] });
  expect(project.noted('asked').join('\n')).toMatch(/--tools Read,Grep,Glob.*\+DEBUG.*Too terse\./s);
  expect(await project.dirt()).toBe('');

  const terminal = await openTerminal(project, ['learn', '--agent', 'claude'], { rows: 100 });
  await terminal.waitFor(/no-debug.*attempt 1, src\/b.*\^\+DEBUG.*Skip it/s);
  expect(project.noted('ran')).toEqual([]);
  await terminal.press('Down', 'Enter');
  await terminal.waitFor(
    /Refuses 1 of 1 kept patch\n +attempt 1, src\/b: \+DEBUG\n +Passes 2 of 2 landed changes.*Add it/s,
  );
  await terminal.type('y');
  await terminal.waitFor(/echo skipped.*Run this command/s);
  await terminal.press('Enter');
  await terminal.waitFor(/no-such-program.*Run this command/s);
  await terminal.press('Down', 'Enter');
  await terminal.waitFor(/Refuses 0 of 1.*Could not tell for 3.*Add it/s);
  await terminal.press('Enter');
  await terminal.waitFor(/It has no command.*sentence alone/s);
  await terminal.press('Down', 'Enter');
  await terminal.waitFor(/It shouts.*only a review guard can enforce it.*Add it/s);
  await terminal.type('y');
  expect(await terminal.exitCode()).toBe(0);

  expect(project.noted('ran')).toEqual(['tried', 'tried', 'tried']);
  expect(JSON.parse(project.read('loops/todo.loop.yaml')).runtime.checks).toEqual([
    { name: 'no-debug', say: 'Keep to no-debug.', run: CHECKS[0].run },
    { name: 'plain-words', say: 'Keep to plain-words.' },
  ]);
  expect((await project.cli(['render', '--check'])).exitCode).toBe(0);
});

test('it asks no agent when nothing was refused, and is refused inside an attempt', async () => {
  const worker = `(cd ~/../project; create-loop learn 2>~/errors); ${MEND}`;
  const project = withCommandOnPath(await markedLoop(['a'], { worker }));
  await project.runOnce();
  expect(project.noted('errors')[0]).toContain('"learn" speaks for a person');
  expect(await project.cli(['learn'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('nothing to learn from'),
  });
});

test("a refusal quotes a check's rule, and the reviewer is given the rules that have no command", async () => {
  const checks = [
    { name: 'tone', say: 'Be polite.' },
    { name: 'never', say: 'Nothing may change.', run: 'false' },
  ];
  const project = await markedLoop(['a'], { worker: MEND, checks, guards: [{ review: 'claude' }] });
  fakeCli(project, 'claude', `echo "$prompt" >~/asked\n${replying({ objections: [] })}`);
  await project.runOnce();
  expect(project.ledger()[0].reason).toContain('check "never" exited 1. The rule: Nothing may change.');
  expect(project.noted('asked').filter((line) => /polite|Nothing may/.test(line))).toEqual(['- tone: Be polite.']);
});
