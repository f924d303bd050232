import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { createProject } from '../../support/project.js';
import { keptText, stepsLoop } from '../../support/steps.js';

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

test('data that holds the value of a secret goes from step to step as it is, also after a crash', async () => {
  const project = stepsLoop([
    { run: 'echo "select $SORT_KEY from t"', save: 'query' },
    { run: 'echo "$LOOP_VAR_QUERY" >>out; ! mkdir ~/once || { kill -9 $PPID; sleep 60; }' },
  ]);
  project.env.SORT_KEY = 'created_at';
  await project.cli(['run']);
  expect((await project.attempt()).out).toEqual(['select created_at from t', 'select created_at from t']);
  expect(keptText(project)).not.toContain('created_at');
});

test('a sample holds no secret', async () => {
  const project = createProject();
  project.env.GH_TOKEN = 'dummy-token-of-github';
  await project.generate({ target_discovery_command: 'echo "https://$GH_TOKEN@example.test/a"' }, ['--sample']);
  expect(project.read('loops/todo.loop.yaml')).toContain('https://[secret]@example.test/a');
  expect(await project.sh('grep -rl dummy-token . || true')).toBe('');
});

test('a password from a copied .env, or a token, is refused, and is in no file or report', async () => {
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const worker = `${drop('x')}; case $LOOP_TARGET_ID in src/a) tee -a src/a <.env;; src/b) tee -a src/b <~/token;; esac`;
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x' }, { worker, copy: ['.env'], guards: ['no_junk'] });
  await project.sh(`echo .env >>.git/info/exclude; echo DB_PASSWORD=hunter-22 >.env; echo ${token} >~/token`);
  const { targets } = await project.run(['--max-rounds', '1']);
  expect(targets['src/a'].reason).toContain('the value of DB_PASSWORD in .env');
  expect(targets['src/b'].reason).toContain('a GitHub token');
  const { stdout: markdown } = await project.cli(['report', '--markdown']);
  expect(markdown).toContain('+[secret]');
  expect(markdown + keptText(project) + (await project.sh('git log -p'))).not.toMatch(/hunter|ghp_/);
});

test('a kept patch is not rewritten where it only borders on a committed token', async () => {
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const checks = [{ name: 'no', run: 'false' }];
  const project = await findingsLoop({ a: `${token}\nbad:x` }, { worker: drop('x'), checks });
  const { targets } = await project.run(['--max-rounds', '1']);
  await project.sh(`git apply --check ${targets['src/a'].patch}`);
  expect((await project.cli(['report', '--markdown'])).stdout).toContain(' [secret]\n-bad:x');
});
