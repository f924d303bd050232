import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { commitAll, nodeProject } from '../../support/node-project.js';

const LONG = `${'a-rather-long-name-'.repeat(7)}.txt`;
const IDS = ['Cart.TXT', 'ends-with-a-dot.', 'fixes #12.txt', LONG];

async function withHuskyAndCommitlint(land) {
  const project = nodeProject(['husky', 'commitlint', '@commitlint'], {
    'commitlint.config.js': "export default { extends: ['@commitlint/config-conventional'] };\n",
    '.husky/commit-msg': 'commitlint --edit "$1"\n',
    '.husky/pre-commit': '! git diff --cached | grep "^+.*debugger"\n',
    ...Object.fromEntries(['.keep', 'debug', ...IDS].map((id) => [`todo/${id}`, id])),
  });
  const worker = 'rm "todo/$LOOP_TARGET_ID"; [ "$LOOP_TARGET_ID" != debug ] || echo debugger >main.js';
  project.writeSpec({
    fail_condition_rule: { threshold: 1 },
    runtime: { worker, isolation: 'worktree', guards: [], copy: ['node_modules'], land },
  });
  await commitAll(project);
  await project.sh('node_modules/.bin/husky');
  const run = async () => JSON.parse((await project.cli(['run', '--json'])).stdout);
  return { project, run };
}

test('with husky, a default message passes commitlint once the history is conventional, and pre-commit is a gate', async () => {
  const { project, run } = await withHuskyAndCommitlint({ hooks: true, to: 'branch' });
  expect(await run()).toMatchObject({ exit: 2, attempts: 0, reason: expect.stringContaining('[type-enum]') });

  await project.sh('git commit -q --amend -m "chore: start"');
  const { targets } = await run();
  expect(Object.fromEntries(targets.map(({ id, status, symptom }) => [id, symptom ?? status]))).toEqual({
    ...Object.fromEntries(IDS.map((id) => [id, 'resolved'])),
    debug: expect.stringContaining('the pre-commit hook'),
  });

  // No hook judges a revert, so commitlint is asked about all of them here.
  await project.cli(['undo', 'todo', LONG], { reject: true });
  const linted = await project.sh('node_modules/.bin/commitlint --verbose --from HEAD --to loop/todo');
  expect(linted.match(/found 0 problems, 0 warnings/g)).toHaveLength(IDS.length + 1);
});

const hook = (id, entry, more) => ({ id, name: id, entry, language: 'system', files: '^src/', ...more });

test("what pre-commit's fixers rewrite is verified and lands, and what its checks refuse does not", async () => {
  const hooks = [
    hook('format', "sed -i -e 's,^// a$,// A,' -e 's,^// b$,crash,'"),
    hook('no-c', '^// c$', { language: 'pygrep' }),
  ];
  const project = await findingsLoop(
    { a: 'bad:x', b: 'bad:x', c: 'bad:x' },
    { worker: drop('x'), land: { hooks: true } },
  );
  project.write('.pre-commit-config.yaml', JSON.stringify({ repos: [{ repo: 'local', hooks }] }));
  await project.sh('git add -A && git commit -qm hooks && pre-commit install -t pre-commit');
  const { targets } = await project.run();
  expect(project.read('src/a')).toBe('// A\n');
  expect([targets['src/b'].symptom, targets['src/c'].symptom]).toEqual([
    'the tests failed',
    expect.stringContaining('the pre-commit hook'),
  ]);
  expect([await project.subjects(), await project.dirt()]).toEqual([['hooks', 'todo: fix src/a'], '']);
});
