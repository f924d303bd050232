import { expect, test } from 'vitest';
import { todoLoop } from '../../support/loops.js';

const lookingLoop = (fields) =>
  todoLoop(
    ['a', 'b'],
    {},
    {
      write_mode: 'diagnostic_only',
      target_discovery_command: `ls todo | jq -R '{id: ., token: env.API_TOKEN, log: ("x" * 999)}'`,
      target_identity_key: 'id',
      ...fields,
    },
  );

test("a run that only looks gives each target's record in brief and its evidence, and what that writes is thrown away", async () => {
  const command = 'rm "todo/$LOOP_TARGET_ID"; echo "$LOOP_TARGET_ID timed out"; exit 3';
  const project = lookingLoop({ evidence_sources: ['Ask around', { name: 'Log', command }] });
  const { exitCode, targets, stderr } = await project.run([], { env: { API_TOKEN: 'tok-12345678' } });
  expect([exitCode, targets.b.evidence]).toEqual([0, 'Log (exited 3):\n  b timed out']);
  expect(targets.b.record.length).toBeLessThanOrEqual(300);
  expect(stderr).toMatch(
    /a {2}open\n +\{"id":"a","token":"\[secret\]","log":"x+…\n +Log \(exited 3\):\n +a timed out\n/,
  );
  expect(await project.sh('ls todo')).toBe('a\nb');
});

test('with --limit, it says that it did not inspect them all', async () => {
  const { targets, report } = await lookingLoop().run(['--limit', '1']);
  expect(['record' in targets.a, 'record' in targets.b]).toEqual([true, false]);
  expect(report.reason).toContain('inspected the first 1 target');
});
