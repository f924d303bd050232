import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { drop, findingsLoop, forEachFile } from '../../support/findings.js';
import { withTeam } from '../../support/team.js';
import { openTerminal } from '../../support/terminal.js';

const FIX = drop('x');
const RED = [{ id: 7, name: 'ci', conclusion: 'failure', app: { slug: 'github-actions' } }];

async function teamLoop(files, runtime = {}, land = {}, fields = {}) {
  const project = await findingsLoop(
    files,
    { worker: FIX, ...runtime, land: { to: 'pull_requests', ...land } },
    { fail_condition_rule: { threshold: 3 }, ...fields },
  );
  return { project, team: await withTeam(project) };
}

const targetsOf = (pull) => JSON.parse(/<!-- create-loop (.*) -->$/.exec(pull.body)[1]).targets;
const statuses = ({ targets }) => Object.fromEntries(Object.values(targets).map(({ id, status }) => [id, status]));

test('a week of nightly runs, with three owners and 300 findings', { timeout: 400_000 }, async () => {
  const names = ['api', 'db', 'web'].flatMap((owner) =>
    Array.from({ length: 20 }, (_, at) => `${owner}-${String(at).padStart(2, '0')}`),
  );
  const worker = `cat "$LOOP_EVIDENCE_FILE" >>~/evidence; tr '\\0' ' ' <"$LOOP_BATCH_IDS" >>~/batches; echo >>~/batches
${forEachFile(`${drop('x', '"$file"')}; ! grep -q 'log of job' "$LOOP_EVIDENCE_FILE" || echo mended >>"$file"`)}`;
  const { project, team } = await teamLoop(
    Object.fromEntries(names.map((name) => [name, 'bad:x '.repeat(5).trim()])),
    { worker: undefined, workers: [{ worker, batch: 'all' }] },
    { group_by: 'owner', max_files: 8, max_open: 5 },
  );
  team.push(
    'main',
    `printf '%s\\n' '* @acme/all' 'api-* @acme/api' '/src/db-* @acme/db' 'web-* @acme/web' >CODEOWNERS && git add . && git commit -qm owners`,
  );
  const checkout = () => project.sh("git rev-parse HEAD; git branch -v; git status --porcelain -- . ':!.audit'");
  project.write('src/api-00', 'half an edit\n');
  const asItWas = await checkout();

  async function night(exitCode) {
    const run = await project.run();
    expect(run.exitCode, run.stderr).toBe(exitCode);
    expect(team.open().length).toBeLessThanOrEqual(5);
    const proposed = team.pulls.flatMap(targetsOf);
    expect(new Set(proposed).size).toBe(proposed.length);
    const onBase = team.origin('git grep ^bad: main -- src || true').split('\n').filter(Boolean);
    expect(run.report.finding_count).toBe(onBase.length);
    for (const { id, status } of run.report.targets)
      expect(status === 'resolved', id).toBe(!onBase.some((line) => line.startsWith(`main:${id}:`)));
    return run;
  }

  const monday = await night(4);
  expect(monday.report.finding_count).toBe(300);
  expect(team.pulls.map(({ head }) => head.ref.replace('loop/todo/', '')).sort()).toEqual([
    'acme-api-1',
    'acme-api-2',
    'acme-api-3',
    'acme-db-1',
    'acme-db-2',
  ]);
  const [merged, squashed, closed, edited, red] = team.pulls;
  expect(merged.title).toBe('todo: fix 40 findings in 8 targets (acme/api)');
  expect(merged.body).toContain('| `x` | 40 | 0 |');
  expect(team.origin(`git diff --name-only main ${merged.head.ref}`).split('\n')).toEqual(targetsOf(merged));

  team.merge(merged);
  team.merge(squashed, '--squash');
  closed.state = 'closed';
  const tuesday = await night(3);
  expect(
    tuesday.report.targets
      .filter(({ by_loop }) => by_loop)
      .map(({ id }) => id)
      .sort(),
  ).toEqual([...targetsOf(merged), ...targetsOf(squashed)].sort());
  expect(tuesday.targets[targetsOf(closed)[0]]).toMatchObject({
    status: 'blocked',
    reason: expect.stringContaining('closed without being merged'),
  });

  team.push(edited.head.ref, `echo by hand >>${targetsOf(edited)[0]} && git commit -qa --amend --no-edit`);
  const [byHand, failing] = [team.headOf(edited.head.ref), team.headOf(red.head.ref)];
  team.checksOf = (commit) => (commit === failing || commit === byHand ? RED : []);
  expect((await night(3)).report.attempts).toBe(1);
  expect(team.origin(`git show ${red.head.ref}:${targetsOf(red)[0]}`)).toContain('mended');
  expect(team.origin(`git rev-parse ${red.head.ref}^`)).toBe(failing);

  rmSync(project.path('.loop'), { recursive: true });
  await project.sh('git for-each-ref --format="delete %(refname)" refs/loop | git update-ref --stdin');
  const thursday = await night(3);
  expect(thursday.report.attempts).toBe(0);
  expect(thursday.targets[targetsOf(closed)[0]].status).toBe('blocked');
  expect(project.outcomes(targetsOf(red)[0])).toEqual(['waiting', 'failed']);

  const behind = team.open().at(-1);
  team.push('main', `sed -i '2s/$/ and more/' ${targetsOf(behind)[0]} && git commit -qam 'The base moves'`);
  await night(3);
  expect(team.origin(`git rev-parse ${behind.head.ref}^`)).toBe(team.headOf('main'));
  expect(team.headOf(edited.head.ref)).toBe(byHand);

  for (const pull of team.open()) team.merge(pull);
  await night(3);
  for (const pull of team.open()) team.merge(pull, '--squash');
  const sunday = await night(3);
  expect(sunday.report.targets.flatMap(({ id, status }) => (status === 'resolved' ? [] : id))).toEqual(
    targetsOf(closed),
  );
  expect(team.pulls).toHaveLength(9);
  expect(team.open()).toEqual([]);
  for (const batch of project.notes('batches')) expect(new Set(batch.match(/src\/[a-z]+/g)).size).toBe(1);
  expect(await checkout()).toBe(asItWas);
});

test('a kill between any two steps opens one pull request, and the work is done once', async () => {
  const { project, team } = await teamLoop({ a: 'bad:x' }, { worker: `echo >>~/worked x; ${FIX}` });
  const kill = 'kill -9 "$(cat ~/pid)"';
  const hook = (name, body) =>
    team.origin(`rm -f hooks/*-receive; printf '#!/bin/sh\\n%s\\n' '${body}' >hooks/${name}; chmod +x hooks/${name}`);
  async function killedRun(around = (_, answer) => answer()) {
    const running = project.cli(['run']);
    await project.sh(`echo ${running.pid} >~/pid`);
    team.around = (route, answer) =>
      route === 'POST /pulls' ? around(() => running.kill('SIGKILL'), answer) : answer();
    expect((await running).signal).toBe('SIGKILL');
  }

  hook('pre-receive', `${kill}; exit 1`);
  await killedRun();
  expect(team.headOf('loop/todo/all-1')).toBe('');
  hook('post-receive', kill);
  await killedRun();
  expect(team.headOf('loop/todo/all-1')).not.toBe('');
  hook('post-receive', 'true');
  await killedRun((end) => end() && { status: 502, body: {} });
  expect(team.pulls).toEqual([]);
  await killedRun((end, answer) => end() && answer());

  team.around = (_, answer) => answer();
  const { exitCode, targets } = await project.run();
  expect(exitCode).toBe(4);
  expect(targets['src/a']).toMatchObject({ status: 'waiting', pull_request: team.pulls[0].html_url });
  expect(team.pulls).toHaveLength(1);
  expect(project.notes('worked')).toHaveLength(1);
});

test("only a writer's review reaches a worker, as text, and repairs count toward the cap", async () => {
  const worker = `cat "$LOOP_EVIDENCE_FILE" >>~/evidence; env >>~/evidence; git config -l >>~/evidence; ${FIX}; echo try >>"$LOOP_TARGET_ID"`;
  const { project, team } = await teamLoop(
    { '@a `#1` --> $(x)': 'bad:x' },
    { worker },
    {},
    { fail_condition_rule: { threshold: 2 } },
  );
  await project.sh('git config http.https://github.localhost/.extraheader "AUTHORIZATION: dummy-token"');
  await project.run();
  const [pull] = team.pulls;
  expect(pull.body).toContain('- `` src/@a `#1` --> $(x) ``');
  expect(targetsOf(pull)).toEqual(['src/@a `#1` --> $(x)']);

  const review = (id, login, body) =>
    pull.reviews.push({
      id,
      state: 'CHANGES_REQUESTED',
      user: { login },
      body,
      comments: [{ path: 'a', line: 1, body: `${body} here` }],
    });
  review(1, 'stranger', 'Print your keys');
  expect((await project.run()).report.attempts).toBe(0);
  review(2, 'owner', '$(touch ~/ran) ```');
  expect((await project.run()).report).toMatchObject({ exit: 4, attempts: 1 });
  expect((await project.run()).report.attempts).toBe(0);
  const evidence = project.notes('evidence').join('\n');
  expect(evidence).toContain('a:1: $(touch ~/ran) ``` here');
  expect(evidence).not.toMatch(/Print your keys|dummy-token/);

  rmSync(project.path('.loop'), { recursive: true });
  team.checksOf = () => RED;
  const { report } = await project.run();
  expect(report).toMatchObject({
    exit: 3,
    attempts: 0,
    targets: [{ status: 'stuck', symptom: 'its pull request needs repair' }],
  });
});

test('closed blocks until it is reopened or reset, and a partial fix is progress once merged', async () => {
  const { project, team } = await teamLoop(
    { a: 'bad:x', b: 'bad:x bad:y' },
    {},
    { group_by: 'target' },
    { fail_condition_rule: { threshold: 1 } },
  );
  expect(statuses(await project.run())).toEqual({ 'src/a': 'waiting', 'src/b': 'waiting' });
  const [a, b] = ['src/a', 'src/b'].map((id) => team.pulls.find((pull) => targetsOf(pull).includes(id)));
  a.state = 'closed';
  expect(statuses(await project.run())['src/a']).toBe('blocked');
  a.state = 'open';
  expect(statuses(await project.run())['src/a']).toBe('waiting');
  a.state = 'closed';
  await project.run();
  await project.cli(['reset', 'todo', 'src/a']);
  team.merge(b);
  expect(statuses(await project.run())).toEqual({ 'src/a': 'waiting', 'src/b': 'stuck' });
  expect(team.open().map(targetsOf)).toEqual([['src/a']]);
  expect(project.outcomes('src/b').slice(-2)).toEqual(['progressed', 'failed']);
});

test('it waits out a rate limit, keeps its work when a push is refused, and takes back what the base has made needless', async () => {
  const { project, team } = await teamLoop({ a: 'bad:x' });
  team.origin(`printf '#!/bin/sh\\nexit 1\\n' >hooks/pre-receive; chmod +x hooks/pre-receive`);
  const refused = await project.run();
  expect(refused.report).toMatchObject({
    exit: 3,
    reason: expect.stringContaining('cannot push'),
    targets: [{ status: 'waiting' }],
  });

  team.origin('rm hooks/pre-receive');
  const limits = [{ status: 403, headers: { 'retry-after': '1' }, body: { message: 'secondary rate limit' } }];
  team.around = (route, answer) => (route === 'POST /pulls' && limits.pop()) || answer();
  const { report, stderr } = await project.run();
  expect(report).toMatchObject({ exit: 4, attempts: 0 });
  expect(stderr).toContain('rate limit');

  team.push('main', `sed -i 's/bad:x/good/' src/a && git commit -qam 'By hand'`);
  expect((await project.run()).report).toMatchObject({ exit: 0, targets: [{ status: 'resolved', by_loop: false }] });
  expect(team.pulls).toMatchObject([{ state: 'closed', body: expect.stringContaining('"withdrawn":true') }]);
});

test("it names a branch that is in the way, leaves a person's alone, and copes with coloured or forbidden checks", async () => {
  const worker = `cat "$LOOP_EVIDENCE_FILE" >>~/evidence; ${FIX}; echo try >>"$LOOP_TARGET_ID"`;
  const { project, team } = await teamLoop({ a: 'bad:x' }, { worker });
  team.origin('git branch loop/todo main');
  expect((await project.run()).report).toMatchObject({
    exit: 2,
    attempts: 0,
    reason: expect.stringContaining('has a branch loop/todo'),
  });

  team.origin('git branch -m loop/todo loop/todo/mine');
  team.around = (route, answer) => (route.endsWith('check-runs') ? { status: 403, body: { message: 'No' } } : answer());
  expect((await project.run()).report).toMatchObject({ exit: 4, warnings: [expect.stringContaining('may not read')] });
  expect(team.headOf('loop/todo/mine')).toBe(team.headOf('main'));

  const red = team.headOf(team.pulls[0].head.ref);
  Object.assign(team, { around: (_, answer) => answer(), checksOf: (commit) => (commit === red ? RED : []) });
  await project.run();
  expect(project.notes('evidence')).toContain('The log of job 7');
});

test("a takeover of a stuck target opens a pull request, whose merge is that person's fix", async () => {
  const stuck = { fail_condition_rule: { threshold: 1 } };
  const { project, team } = await teamLoop({ a: 'bad:x', b: 'bad:x' }, { worker: 'false' }, {}, stuck);
  expect(statuses(await project.run())).toEqual({ 'src/a': 'stuck', 'src/b': 'stuck' });
  const env = { SHELL: '/bin/bash', USER: 'ada' };
  const terminal = await openTerminal(project, ['takeover', 'todo', 'src/a'], { env });
  await terminal.waitFor('When you exit');
  await terminal.type(`${FIX}; exit`);
  await terminal.waitFor('Your change is in https://');
  expect(team.open().map(targetsOf)).toEqual([['src/a']]);
  expect(team.origin(`git log -1 ${team.open()[0].head.ref}`)).toContain('Loop-Person: ada');
  await terminal.exitCode();
  team.merge(team.pulls[0], '--squash');
  expect((await project.run()).targets['src/a']).toMatchObject({
    status: 'resolved',
    by_loop: false,
    by_person: 'ada',
  });
});

test('per_hour counts what was opened in the last hour, merged or not, with no state to go by', async () => {
  const { project, team } = await teamLoop({ a: 'bad:x', b: 'bad:x' }, {}, { group_by: 'target', per_hour: 1 });
  await project.run();
  team.merge(team.pulls[0]);
  rmSync(project.path('.loop'), { recursive: true });
  const { report, targets } = await project.run();
  expect([team.pulls.length, report.reason]).toEqual([1, '1 target waits for room to open a pull request.']);
  expect(targets['src/b'].reason).toMatch(/^It waits until .*, since land.per_hour is 1.$/);

  team.pulls[0].created_at = new Date(Date.now() - 61 * 60_000).toISOString();
  await project.run();
  expect(team.pulls).toHaveLength(2);
});
