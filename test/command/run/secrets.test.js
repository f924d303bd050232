import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';

test("a secret that a worker or a check prints, reports or commits is in none of the run's files", async () => {
  const worker = `case $LOOP_TARGET_ID in
src/a) echo "{\\"target\\": \\"z\\", \\"note\\": \\"$SHOP_API_KEY\\"}" >>"$LOOP_STATE_FILE"; echo "no: $SHOP_API_KEY"; exit 1;;
src/b) echo "{\\"outcome\\": \\"blocked\\", \\"reason\\": \\"$SHOP_API_KEY\\"}" >"$LOOP_RESULT_FILE";;
src/c) echo "// $SHOP_API_KEY" >src/c;;
src/d) ${drop('x')};;
esac`;
  const checks = [{ name: 'loud', run: 'echo "$SHOP_API_KEY"; false' }];
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x', c: 'bad:x', d: 'bad:x' }, { worker, checks });
  project.env.SHOP_API_KEY = 'dummy-key-of-the-shop';
  const { targets, report } = await project.run(['--max-rounds', '1']);
  expect([targets['src/a'].symptom, targets['src/b'].reason, targets['src/c'].symptom]).toEqual([
    'no: [secret]',
    '[secret]',
    'holds a secret',
  ]);
  expect(project.read(targets['src/c'].patch)).toContain('+// [secret]');
  expect(project.read(targets['src/d'].log)).toContain('[secret]');
  expect(JSON.stringify(report)).not.toContain('dummy-key');
  await project.cli(['report', '--html', 'report.html']);
  expect(await project.sh('grep -rl dummy-key . || true')).toBe('');
});
