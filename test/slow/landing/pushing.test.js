import { spawnSync } from 'node:child_process';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { ending, markedLoop } from '../../support/marked-files.js';

const hasLfs = spawnSync('git', ['lfs', 'version']).status === 0;

/** A scratch loop whose targets are done once its worker has got through them. */
function scratchLoop(script, { ids = 'one', files } = {}) {
  const worker = `set -e; ${script}\ntouch ~/done-$LOOP_TARGET_ID`;
  const target_discovery_command = `for id in ${ids}; do [ -e ~/done-$id ] || echo $id; done`;
  return markedLoop(['a'], { worker, isolation: 'scratch' }, { fields: { target_discovery_command }, files });
}

test("a worker pushes to the project's remotes, however they are spelled, through its pre-push hook", async () => {
  const remotes = ['relative', 'suffix', 'alias', 'split'];
  const project = await scratchLoop(
    `for remote in ${remotes.join(' ')}; do git push -q $remote HEAD:refs/heads/fix; done`,
  );
  await project.sh(`for name in ${remotes.join(' ')}; do git init -q --bare ../$name.git; done
    git remote add relative ../relative.git; git remote add suffix ../suffix
    git remote add alias here:alias.git; git config url."$PWD/../".insteadOf here:
    git remote add split ../nowhere; git remote set-url --push split ../split.git`);
  project.write('.git/hooks/pre-push', '#!/bin/sh\necho $1 >>~/pushes');
  expect(ending(await project.runOnce())).toBe('done');
  expect(project.noted('pushes')).toEqual(remotes);
  await project.sh(`for name in ${remotes.join(' ')}; do git -C ../$name.git rev-parse --verify fix; done`);
});

test('a worker has the credentials that actions/checkout writes, in either form, once each', async () => {
  const sent = {};
  const server = createServer((request, response) => {
    sent[request.url.split('/')[1]] = request.headersDistinct.authorization;
    response.writeHead(200, { 'content-type': 'text/plain' }).end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const project = await scratchLoop(`for name in inline included global; do git ls-remote ${url}/$name/repo; done`);
  await project.sh(`git config http.${url}/inline/.extraheader 'AUTHORIZATION: basic inline'
    git config --file ~/credentials http.${url}/included/.extraheader 'AUTHORIZATION: basic included'
    git config "includeIf.gitdir:$PWD/.git.path" ~/credentials
    git config --global http.${url}/global/.extraheader 'AUTHORIZATION: basic global'`);
  expect(ending(await project.runOnce())).toBe('done');
  expect(sent).toEqual({ inline: ['basic inline'], included: ['basic included'], global: ['basic global'] });
});

test('scratch copies new tags, and new or fast-forwarded branches that are not checked out', async () => {
  const project = await scratchLoop(`git commit -q --allow-empty -m work
    for name in new/branch forward main elsewhere; do git branch -f $name; done
    git tag light; git tag -am note annotated; git tag -f moved; git branch -D deleted
    git commit -q --amend --allow-empty -m rewrite; git branch -f rewritten; echo x >src/a; git stash -q`);
  await project.sh(`git branch forward; git branch deleted; git tag moved; git worktree add -q ~/elsewhere
    git branch rewritten "$(git commit-tree -p HEAD -m theirs HEAD^{tree})"`);
  expect(ending(await project.runOnce())).toBe('done');
  expect((await project.sh('git for-each-ref --format="%(refname:short) %(subject)"')).split('\n')).toEqual([
    'deleted start',
    'elsewhere start',
    'forward work',
    'main start',
    'new/branch work',
    'rewritten theirs',
    'annotated note',
    'light work',
    'moved start',
  ]);
  expect(await project.sh('git fsck --no-dangling; cat .loop/todo/runs/*/logs/1.log')).toMatch(
    /Not copied.*elsewhere.*main.*rewritten/,
  );
});

test('scratch says so when a branch is too shallow to be copied', async () => {
  const project = await scratchLoop('git fetch -q --depth 1 origin theirs:theirs');
  await project.sh(`git clone -q . ~/origin; git remote add origin "file://$HOME/origin"; cd ~/origin
    git checkout -qb theirs; for n in 1 2; do git commit -q --allow-empty -m $n; done`);
  expect(ending(await project.runOnce())).toBe('done');
  expect(await project.sh('git branch; cat .loop/todo/runs/*/logs/1.log')).toMatch(/^\* main\n.*Not copied.*theirs/);
});

test.runIf(hasLfs)('files in LFS go with a branch that is pushed, or copied to the project', async () => {
  const project = await scratchLoop(`git checkout -qb fix; echo new >new.bin; git add .; git commit -qm new
    git push -q origin fix`);
  await project.sh(`git lfs install; git lfs track '*.bin'; echo old >old.bin; git add .; git commit -qm lfs
    git init -q --bare ~/origin; git remote add origin "file://$HOME/origin"`);
  expect(ending(await project.runOnce())).toBe('done');
  expect(await project.sh('git clone -qb fix "file://$HOME/origin" ~/theirs; cat ~/theirs/*.bin')).toBe('new\nold');
  expect(await project.sh('git remote remove origin; git checkout -q fix; cat new.bin')).toBe('new');
});

test.each([
  ['is refused', 'git push -q origin HEAD:refs/heads/fix', 'open', ''],
  ['skips the hook', 'git push -q --no-verify origin HEAD:refs/heads/fix; git reset -q --hard HEAD~', 'blocked', 'fix'],
  ['skips the hook and the remote', 'git push -q --no-verify ~/origin HEAD:refs/heads/fix', 'blocked', 'fix'],
])('a scratch worker that skips a test, and whose push %s, has fixed nothing', async (_, push, status, pushed) => {
  const files = { 'a.test.js': "it('adds', () => expect(1).toBe(1));\n" };
  const project = await scratchLoop(`sed -i s/^it/it.skip/ a.test.js; git commit -qam skip; ${push}`, { files });
  project.configure({ guards: undefined });
  await project.sh('git init -q --bare ~/origin; git remote add origin ~/origin');
  const { targets } = await project.runOnce();
  expect(targets.one).toMatchObject({ status, symptom: 'guard "keep_tests" failed' });
  expect(await project.sh('git -C ~/origin for-each-ref --format="%(refname:short)"')).toBe(pushed);
  expect((await project.runOnce()).targets.one.status).toBe(status);
});

test("the gates judge a scratch worker's own commits, and not those of the branch that it builds on", async () => {
  const project = await scratchLoop(`git fetch -q origin theirs; git checkout -q --detach FETCH_HEAD
    echo mine >mine; git add .; git commit -qm mine; git push -q origin HEAD:theirs`);
  project.configure({ protect: 'locked' });
  await project.sh(`git clone -q . ~/origin; git remote add origin ~/origin; cd ~/origin
    git checkout -qb theirs; touch locked; git add .; git commit -qm theirs; git checkout -q main`);
  expect(ending(await project.runOnce())).toBe('done');
  expect(await project.sh('git -C ~/origin log -1 --format=%s theirs')).toBe('mine');
});

test.each([
  ['is refused', 'git push -qf origin HEAD:theirs', undefined, 'open', 'theirs'],
  [
    'is refused unfetched',
    'git -C ~/origin commit -q --allow-empty -m more; git push -q ~/origin +HEAD:theirs',
    undefined,
    'open',
    'more',
  ],
  ['skips the hook', 'git push -qf --no-verify origin HEAD:theirs', undefined, 'blocked', 'mine'],
  ['is allowed', 'git push -qf origin HEAD:theirs', ['git push --force'], 'resolved', 'mine'],
])("a scratch worker's force push %s", async (_, push, allow, status, subject) => {
  const project = await scratchLoop(`git fetch -q origin; git commit -q --allow-empty -m mine; ${push}`);
  project.configure({ allow });
  await project.sh(`git clone -q . ~/origin; git remote add origin ~/origin; cd ~/origin
    git config receive.denyCurrentBranch ignore; git checkout -qb theirs; git commit -q --allow-empty -m theirs`);
  expect((await project.runOnce()).targets.one.status).toBe(status);
  expect(await project.sh('git -C ~/origin log -1 --format=%s theirs')).toBe(subject);
});
