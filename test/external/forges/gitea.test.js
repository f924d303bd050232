// Whole runs against a real Gitea, with nothing but GITEA_TOKEN to go on.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { useGitea } from '../../support/gitea.js';

const FIX = drop('x');

async function giteaLoop(files, runtime = {}, fields = {}) {
  const gitea = await useGitea();
  const [owner, bot] = [await gitea.user('owner'), await gitea.user('bot')];
  const repository = await owner.repository('shop');
  await repository.add(bot);
  const project = await findingsLoop(
    files,
    { worker: FIX, land: { to: 'pull_requests', group_by: 'target' }, ...runtime },
    { fail_condition_rule: { threshold: 3 }, ...fields },
  );
  await repository.host(project);
  project.env.GITEA_TOKEN = bot.token;
  /** Runs `script` in the owner's fresh clone. */
  const asOwner = (script) => project.sh(`rm -rf ~/own; git clone -q ${repository.pushUrl} ~/own; cd ~/own; ${script}`);
  return { gitea, project, repository, asOwner, token: bot.token };
}

const statuses = ({ report }) => report.targets.map(({ id, status }) => `${id} ${status}`).sort();

test('where force is refused, a conflict is mended by a merge, and can then be repaired, merged and undone', {
  timeout: 240_000,
}, async () => {
  const worker = `${FIX}; ! grep -q 'ci broke' "$LOOP_EVIDENCE_FILE" || echo mended >>"$LOOP_TARGET_ID"`;
  const { project, repository, asOwner } = await giteaLoop({ a: 'bad:x' }, { worker });
  await repository.protect('loop/**');
  const branch = 'loop/todo/src-a-1';
  expect((await project.run()).exitCode).toBe(4);
  const first = await repository.headOf(branch);

  await asOwner(`sed -i '2s/$/ more/' src/a; git commit -qam moved; git push -q`);
  expect((await project.run()).report).toMatchObject({ exit: 4, attempts: 1 });
  await asOwner(`for older in ${first} main; do git merge-base --is-ancestor $older origin/${branch}; done`);

  await repository.status(await repository.headOf(branch), 'failure', 'ci', 'ci broke');
  expect((await project.run()).report).toMatchObject({ exit: 4, attempts: 1 });
  await repository.merge(1);
  expect((await project.run()).report).toMatchObject({ exit: 0, targets: [{ status: 'resolved', by_loop: true }] });
  expect(await asOwner('cat src/a')).toBe('// a\nmended');

  await project.cli(['undo', 'todo', 'src/a'], { reject: true });
  expect(await asOwner('git show origin/loop/todo/undo-1:src/a')).toBe('// a\nbad:x more');
});

test('undo closes an open pull request and reverts a squashed one, and neither comes back with no ledger', {
  timeout: 240_000,
}, async () => {
  const { project, repository, asOwner } = await giteaLoop({ a: 'bad:x', b: 'bad:x' });
  await project.run();
  await repository.merge(1, 'squash');
  const { stdout } = await project.cli(['undo'], { reject: true });
  expect(stdout).toMatch(/revert waits in .*\/pulls\/3\nClosed .*\/pulls\/2\n/);
  expect((await project.cli(['undo', 'todo', 'src/a'])).stdout).toContain('/pulls/3');
  expect(statuses(await project.run())).toEqual(['src/a blocked', 'src/b blocked']);

  await repository.merge(3);
  expect(await asOwner('cat src/*')).toBe(await project.sh('cat src/*'));
  rmSync(project.path('.loop'), { recursive: true });
  expect(statuses(await project.run())).toEqual(['src/a blocked', 'src/b blocked']);
  expect(await repository.pulls()).toHaveLength(3);
  await project.cli(['reset', 'todo', 'src/a'], { reject: true });
  expect(statuses(await project.run())).toEqual(['src/a waiting', 'src/b blocked']);
});

test('discovery and evidence get the token, workers and gates do not, and it is stored nowhere', async () => {
  const note = (who) => `echo "${who} \${GITEA_TOKEN:+has it}\${COPY:+, twice}" >>~/seen`;
  const { project, token } = await giteaLoop(
    { a: 'bad:x' },
    { worker: `${note('worker')}; cat "$LOOP_EVIDENCE_FILE"; ${FIX}`, checks: [{ name: 'look', run: note('check') }] },
    {
      target_discovery_command: { run: `${note('discovery')}; ./lint.sh`, format: 'findings' },
      evidence_sources: [{ name: 'Look', command: `${note('evidence')}; echo $GITEA_TOKEN` }],
      local_proxy_command: note('tests'),
    },
  );
  project.env.COPY = token;
  expect((await project.run()).exitCode).toBe(4);
  expect(new Set(project.notes('seen').map((line) => line.trim()))).toEqual(
    new Set(['discovery has it, twice', 'evidence has it, twice', 'worker', 'check', 'tests']),
  );
  expect(await project.sh(`grep -rl ${token} . || true`)).toBe('');
});

test('no worker is paid with no token, a wrong one or an archived repository, and api_url overrides the remote', async () => {
  const { gitea, project, repository, token } = await giteaLoop({ a: 'bad:x' });
  const ending = async (GITEA_TOKEN) => {
    const { report } = await project.run([], { env: { GITEA_TOKEN } });
    return `${report.attempts} ${report.exit} ${report.reason}`;
  };
  expect(await ending('')).toMatch(/^0 2 .*GITEA_TOKEN/s);
  expect(await ending('dummy-wrong')).toMatch(/^0 3 Gitea answered 401.*GITEA_TOKEN/s);
  await repository.archive();
  await project.sh(`git remote set-url origin git@gitea.localhost:${repository.fullName}.git`);
  project.configure({ land: { to: 'pull_requests', api_url: `${gitea.url}/api/v1/` } });
  expect(await ending(token)).toMatch(/^0 2 .* is archived/);
});
