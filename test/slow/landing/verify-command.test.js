import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { todoLoop } from '../../support/loops.js';

const VERIFY = 'create-loop verify >>~/said; echo "exit $?" >>~/said';

test('a worker hears every failure, mends them, and what has passed is not tested again', async () => {
  const worker = `${VERIFY}; echo crash >>src/a; echo >>lint.sh; ${VERIFY}; git checkout -q .; ${drop('x')}; ${VERIFY}; echo verified | tee -a ~/tests ~/lints ~/checks`;
  const project = await findingsLoop(
    { a: 'bad:x' },
    { worker, protect: ['lint.sh'], checks: [{ name: 'c', run: 'echo run >>~/checks' }] },
  );
  expect((await project.run()).report).toMatchObject({ exit: 0, attempts: 1 });
  expect(project.notes('said').filter((line) => /^(FAILED|exit|src|The)/.test(line))).toEqual([
    'FAILED: no file that git tracks has changed.',
    'exit 1',
    'FAILED: it changes lint.sh, which must stay as it is.',
    'FAILED: its target has no fewer findings with it.',
    'FAILED: the tests exited 1: src/a:crash',
    'src/a:crash',
    'exit 1',
    'The change passes every gate. It lands once you finish.',
    'exit 0',
  ]);
  for (const gate of ['tests', 'lints', 'checks']) expect(project.notes(gate).at(-1)).toBe('verified');
});

test('it lands nothing, and its calls are bounded', async () => {
  const project = await findingsLoop(
    { a: 'bad:x' },
    { worker: `${drop('x')}; for _ in {0..10}; do ${VERIFY}; done; git checkout -q .` },
  );
  expect((await project.run()).targets['src/a'].status).toBe('stuck');
  expect(project.notes('said').slice(-3)).toEqual(['exit 0', expect.stringContaining('10 times'), 'exit 1']);
  expect(await project.subjects()).toEqual([]);
});

test('outside an attempt it says what to use', async () => {
  expect(await todoLoop([]).cli(['verify'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('check --changes'),
  });
});

test('a retry is shown a change that landed for the same rule', async () => {
  const worker = `cp "$LOOP_EVIDENCE_FILE" ~/evidence; case $LOOP_TARGET_ID in */a) ${drop('x')};; */b) ${drop('y')};; esac`;
  const project = await findingsLoop(
    { a: 'bad:x', b: 'bad:y', c: 'bad:x' },
    { worker },
    { fail_condition_rule: { threshold: 2 } },
  );
  await project.run();
  expect(project.notes('evidence').join('\n')).toMatch(/a change that landed for `x`.*\+\+\+ b\/src\/a.*-bad:x/s);
});
