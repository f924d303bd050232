import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';

test('a partial fix lands, clears the failures before it, and the counts are given before and after', async () => {
  const worker = `[ $LOOP_ATTEMPT = 1 ] || sed -i '0,/^bad:x/{/^bad:x/d}' src/a`;
  const project = await findingsLoop(
    { a: 'bad:x bad:x bad:y' },
    { worker, verify: 'touch ~/../project/verified' },
    { fail_condition_rule: { threshold: 2 } },
  );
  const { report, targets, stderr } = await project.run();
  expect(project.outcomes('src/a')).toEqual(['failed', 'progressed', 'progressed', 'failed', 'failed']);
  expect(await project.subjects()).toEqual(Array(2).fill('todo: fix 1 finding in src/a'));
  expect(targets['src/a']).toMatchObject({ status: 'stuck', finding_count: 1 });
  expect(report).toMatchObject({
    finding_count: 1,
    finding_count_before: 3,
    findings_by_rule: [
      { rule: 'x', before: 2, count: 0 },
      { rule: 'y', before: 1, count: 1 },
    ],
  });
  expect(stderr).toContain('Findings: 3 → 1\n  x  2 → 0\n  y  1 → 1');
  expect(project.exists('verified')).toBe(false);
});

test('each way of not getting better is refused, with what was gained and where', async () => {
  const worker = `case $LOOP_TARGET_ID in
    src/more) echo bad:y >>src/more;;
    src/same) sed -i s/bad:x/bad:y/ src/same;;
    src/fatal) echo broken >>src/fatal;;
    src/moved) git mv src/moved src/elsewhere;;
    src/trade) ${drop('x')}; echo bad:y >>src/trade;;
    src/mended) sed -i /broken/d src/mended;;
  esac`;
  const files = {
    more: 'bad:x',
    same: 'bad:x',
    fatal: 'bad:x bad:x',
    moved: 'bad:x',
    trade: 'bad:x bad:x',
    mended: 'broken bad:x bad:x bad:x',
  };
  const project = await findingsLoop(files, { worker, parallel: 6, max_rounds: 1 });
  const { targets } = await project.run();
  expect(targets['src/more'].reason).toContain('src/more goes from 0 to 1 of y (src/more:3 y: no)');
  expect(targets['src/same'].symptom).toBe('still present');
  expect(targets['src/fatal'].reason).toContain('it adds a fatal finding: src/fatal:4 syntax');
  expect(targets['src/moved'].symptom).toBe('still present');
  expect([project.outcomes('src/trade'), project.outcomes('src/mended')]).toEqual([['progressed'], ['progressed']]);
  expect(await project.sh('git diff --name-only :/start')).toBe('src/mended\nsrc/trade');
});

test('a change that only gives others findings is tried once more, uncharged, from its patch', async () => {
  const worker = `if [ -z "\${LOOP_PATCH_FILE:-}" ]; then ${drop('x')}; echo bad:y >>src/b; else cp "$LOOP_EVIDENCE_FILE" ~/told; ${drop('y', 'src/b')}; fi`;
  const project = await findingsLoop({ a: 'bad:x', b: 'fine' }, { worker });
  expect((await project.run()).report).toMatchObject({ exit: 0, attempts: 1 });
  expect(project.outcomes('src/a')).toEqual(['resolved']);
  expect(project.notes('told').join()).toContain('You may also edit src/b.');
});

test('waiving the ratchet lets such a change land', async () => {
  const project = await findingsLoop({ a: 'bad:x', b: 'fine' }, { worker: `${drop('x')}; echo bad:y >>src/b` });
  expect((await project.run()).targets['src/a']).toMatchObject({ status: 'stuck', symptom: 'adds findings elsewhere' });
  await project.cli(['waive', 'todo', 'src/a', 'ratchet', '--why', 'b is next']);
  expect((await project.run(['--only', 'src/a'])).exitCode).toBe(0);
  expect(await project.sh('git log -1 --format=%B')).toContain('Loop-Waived: ratchet');
});

test('without isolation, a count that falls is progress too', async () => {
  const project = await findingsLoop({ a: 'bad:x bad:y' }, { worker: drop('x'), isolation: 'none' });
  await project.run();
  expect(project.outcomes('src/a')).toEqual(['progressed', 'failed']);
});
