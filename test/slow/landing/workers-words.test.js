import { expect, test } from 'vitest';
import { report } from '../../support/loops.js';
import { byTarget, eachTarget, ending, MEND, markedLoop } from '../../support/marked-files.js';

test("a worker's words steer nothing, even when they are create-loop's own", async () => {
  const worker = `echo "$LOOP_TARGET_ID" >>~/attempts; ${byTarget({
    a: 'echo landing conflict; exit 1',
    b: 'touch other; echo landing conflict; exit 1',
    c: `${MEND}; ${report({ outcome: 'failed', symptom: 'landing conflict', retry: { why: 'again' } })}`,
    d: 'echo broken setup; exit 1',
    e: report({ outcome: 'failed', symptom: 'protected file changed', halt: { exit: 0, message: 'done' } }),
    f: 'echo the worker removed its checkout; exit 1',
  })}`;
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const project = await markedLoop(names, { worker });
  expect((await project.runOnce()).exitCode).toBe(4);
  expect(project.noted('attempts')).toEqual(names.map((name) => `src/${name}`));
  expect(project.ledger().map(({ outcome }) => outcome)).toEqual(Array(6).fill('failed'));
});

test('LOOP_PATCH_FILE holds the refused change, also in a later run, and only for its own target', async () => {
  const worker = `echo "$LOOP_TARGET_ID \${LOOP_PATCH_FILE:+patch}" >>~/seen
    if [ -n "$LOOP_PATCH_FILE" ]; then git apply "$LOOP_PATCH_FILE" && rm broken; exit; fi
    ${MEND}; ${byTarget({ a: "printf '\\0\\377' >binary; chmod +x src/a; touch broken" })}`;
  const project = await markedLoop(['a', 'b'], { worker, checks: [{ name: 'whole', run: 'test ! -e broken' }] });
  const first = await project.runOnce({ env: { LOOP_PATCH_FILE: 'of an outer loop' } });
  expect(eachTarget(first, 'status')).toEqual({ 'src/a': 'open', 'src/b': 'resolved' });
  expect(ending(await project.runOnce())).toBe('done');
  expect(project.noted('seen')).toEqual(['src/a ', 'src/b ', 'src/a patch']);
  expect(await project.sh('test -x src/a; od -An -tx1 binary | xargs')).toBe('00 ff');
});
