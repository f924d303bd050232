import { expect, test } from 'vitest';
import { isRunning } from '../../support/loops.js';
import { ending, MEND, markedLoop } from '../../support/marked-files.js';
import { until } from '../../support/project.js';

const AWKWARD_SETTINGS = {
  'color.ui': 'always',
  'core.abbrev': '5',
  'core.autocrlf': 'true',
  'core.safecrlf': 'true',
  'core.splitIndex': 'true',
  'core.untrackedCache': 'true',
  'diff.external': 'false',
  'diff.noprefix': 'true',
  'fetch.prune': 'true',
  'fetch.pruneTags': 'true',
  'i18n.logOutputEncoding': 'UTF-16',
  'log.showSignature': 'true',
  'merge.autoStash': 'true',
  'merge.ff': 'false',
  'merge.verifySignatures': 'true',
  'branch.main.mergeOptions': '--squash',
  'protocol.file.allow': 'never',
  'protocol.version': '0',
  'safe.bareRepository': 'explicit',
  'status.branch': 'true',
  'transfer.fsckObjects': 'true',
  'user.useConfigOnly': 'true',
};

test("the user's settings, variables and hooks do not get in the way", async () => {
  const worker = `${MEND}; [ -n "$LOOP_PATCH_FILE" ] && git apply --include=new "$LOOP_PATCH_FILE" || touch broken
    [ -n "$LOOP_PATCH_FILE" ] || echo kept >new`;
  const project = await markedLoop(['café.txt'], { worker, checks: [{ name: 'whole', run: 'test ! -e broken' }] });
  const settings = Object.entries(AWKWARD_SETTINGS).map(([key, value]) => `git config --global ${key} ${value}`);
  await project.sh(`cp ~/.gitconfig ~/plain; ${settings.join('; ')}`);
  for (const hook of ['pre-commit', 'post-merge', 'post-checkout', 'reference-transaction'])
    project.write(`.git/hooks/${hook}`, `#!/bin/sh\necho ${hook} >>~/hooks; exit 1`);
  const env = { GIT_ALLOW_PROTOCOL: 'https', GIT_GLOB_PATHSPECS: '1', GIT_DIFF_OPTS: '-u0', GIT_EDITOR: 'false' };

  expect(ending(await project.run(['--max-rounds', '2'], { env }))).toBe('done');
  await project.sh('cp ~/plain ~/.gitconfig');
  expect(await project.subjects()).toEqual(['todo: fix src/café.txt']);
  expect([await project.sh('git show HEAD:new'), project.noted('hooks')]).toEqual(['kept', []]);
});

async function signingLoop(signer, worker = MEND) {
  const project = await markedLoop(['a'], { worker: `echo "$LOOP_TARGET_ID" >>~/attempts; ${worker}` });
  project.write('.git/signer', `#!/bin/sh\ncat >/dev/null\n${signer}`);
  await project.sh('git config commit.gpgSign true; git config gpg.program .git/signer');
  return project;
}

test('a signer that fails is found before any attempt', async () => {
  const project = await signingLoop('exit 1');
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.noted('attempts')]).toEqual([2, []]);
  expect(stderr).toContain('git config commit.gpgSign false');
});

test('a signer that waits for ever obeys Ctrl-C', async () => {
  const project = await signingLoop('echo $$ >~/pid; exec sleep 600');
  const run = project.cli(['run']);
  const pid = await until(() => project.noted('pid')[0]);
  run.kill('SIGINT');
  const { exitCode, stderr } = await run;
  expect([exitCode, isRunning(pid)], stderr).toEqual([130, false]);
});

test('a signer that fails once, later, costs no work, and what lands is signed', async () => {
  const signer = `! rm ~/locked 2>/dev/null || exit 1; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
    printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nmade up\\n-----END PGP SIGNATURE-----\\n'`;
  const project = await signingLoop(signer, `${MEND}; touch ~/locked`);
  const first = await project.runOnce();
  expect([ending(first), project.outcomes('src/a'), project.noted('attempts')]).toEqual([
    'done',
    ['infra', 'resolved'],
    ['src/a'],
  ]);
  expect(await project.sh('git cat-file commit HEAD')).toContain('gpgsig');
});

test('"stop --now" ends a git call that hangs', async () => {
  const project = await markedLoop(['a'], { worker: MEND }, { files: { '.gitattributes': 'src/* filter=slow\n' } });
  await project.sh(`git config filter.slow.smudge 'echo $$ >~/pid; exec sleep 600'`);
  const run = project.run();
  const pid = await until(() => project.noted('pid')[0]);
  await project.cli(['stop', '--now']);
  expect([(await run).exitCode, isRunning(pid)]).toEqual([4, false]);
});
