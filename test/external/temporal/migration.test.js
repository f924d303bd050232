import { expect, onTestFinished, test } from 'vitest';
import { useGitea } from '../../support/gitea.js';
import { createProject, until } from '../../support/project.js';
import { installSdk, startTemporal } from '../../support/temporal.js';

const PLAIN = ['api', 'auth', 'cart', 'mail', 'web'];
/** These have a file that the worker cannot migrate. */
const HARD = ['billing', 'legacy', 'search'];
const [MAX_OPEN, PER_HOUR] = [6, 7];

const DISCOVERY = "grep -l '^var ' src/*.js";
const WORKER = `echo "$LOOP_REPOSITORY" >>"$LOOP_HOME/attempts"
if [ "$LOOP_TARGET_ID" = src/hard.js ]; then echo 'no rule for this one'; exit 1; fi
sed -i 's/^var /const /' "$LOOP_TARGET_ID"
grep -m 1 -o 'Please say [a-z]*' "$LOOP_EVIDENCE_FILE" | sed 's|Please say|//|' >>"$LOOP_TARGET_ID"`;

const SPEC = {
  version: 2,
  target_discovery_command: { run: DISCOVERY, ok_exit_codes: [0, 1] },
  local_proxy_command: 'sh test.sh',
  fail_condition_rule: { threshold: 2 },
  runtime: {
    repositories: 'cat list.txt',
    worker: `${WORKER} || true`,
    parallel: 3,
    backoff: '1ms',
    sandbox: 'none',
    land: { to: 'pull_requests', max_open: MAX_OPEN, per_hour: PER_HOUR },
  },
};

/** A folder with the spec, the list and Temporal's SDK, which is all that the run or a worker has. */
function machine(urls) {
  const project = createProject({ 'list.txt': urls.map((url) => `${url}\n`).join('') });
  project.writeSpec(SPEC);
  installSdk(project.dir);
  return project;
}

async function hosted(owner, bot, name) {
  const project = createProject({
    'src/a.js': 'var answer = 42;\n',
    'test.sh': name === 'red' ? 'exit 1\n' : 'test -s src/a.js\n',
    ...(HARD.includes(name) && { 'src/hard.js': 'var question;\n' }),
  });
  const repository = await owner.repository(name);
  await project.sh('git init -q && git add -A && git commit -qm start');
  await repository.host(project);
  await repository.add(bot);
  const fetched = (branch, script) => project.sh(`git fetch -q ${repository.pushUrl} ${branch}\n${script}`);
  return { ...repository, name, project, fetched };
}

test('a migration over ten repositories on Gitea, through two Temporal workers', { timeout: 900_000 }, async () => {
  const [gitea, temporal] = await Promise.all([useGitea(), startTemporal(createProject().dir)]);
  onTestFinished(() => temporal.kill());
  const [owner, bot] = [await gitea.user('owner'), await gitea.user('bot')];
  const all = await Promise.all(['red', 'archived', ...PLAIN, ...HARD].map((name) => hosted(owner, bot, name)));
  const [red, archived, ...healthy] = all;
  await archived.archive();

  // The run has the forge's token, and each worker one in its URLs.
  const home = machine(all.map(({ url }) => url));
  home.env.GITEA_TOKEN = bot.token;
  const workers = [1, 2].map(() => machine(all.map(({ url }) => url.replace('://', `://bot:${bot.token}@`))));
  const fleet = ['--temporal', temporal.address];
  for (const project of workers) {
    const worker = project.cli(['worker', ...fleet, '--parallel', '1']);
    onTestFinished(() => worker.kill() && worker);
    let said = '';
    worker.all.on('data', (chunk) => {
      said += chunk;
    });
    await until(() => said.includes('takes up to') || worker.exitCode !== null);
  }

  const run = async (...flags) => JSON.parse((await home.cli(['run', '--json', ...fleet, ...flags])).stdout);
  const pulls = async () => (await Promise.all(all.map((repository) => repository.pulls()))).flat();
  const pullOf = async (repository) => (await repository.pulls())[0];
  /** Gives the report's rows by the names of `all`, once it has compared them with a discovery in each. */
  async function checkedRows() {
    const report = JSON.parse((await home.cli(['report', '--json'])).stdout);
    const rows = Object.fromEntries(report.repositories.map((row) => [row.name.split('/')[1], row]));
    let total = 0;
    for (const { name, fetched } of [red, ...healthy]) {
      const left = Number(await fetched('main', `git checkout -q FETCH_HEAD; { ${DISCOVERY} || :; } | wc -l`));
      expect(rows[name].in_review + rows[name].to_do + rows[name].needs_person, name).toBe(left);
      total += left;
    }
    expect(report.standing.to_do + report.standing.needs_person).toBe(total);
    expect(rows.archived).toMatchObject({ state: 'failed', to_do: null, reason: expect.stringContaining('archived') });
    return rows;
  }

  // Eight repositories want a pull request, and there is room for six.
  expect(await run()).toMatchObject({ exit: 1, reason: expect.stringContaining('2 failed') });
  expect(await pulls()).toHaveLength(MAX_OPEN);
  const first = await checkedRows();
  expect(first.red).toMatchObject({ state: 'failed', reason: expect.stringContaining('The tests cannot guard') });
  const [merged, closed, unforced, checked, reviewed, half] = healthy.filter(({ name }) => first[name].in_review > 0);
  expect(first[half.name]).toMatchObject({ state: 'half migrated', in_review: 1, needs_person: 1 });
  expect((await pullOf(half)).body).toMatch(/half migrated.*`src\/hard.js`, which needs a person/s);
  expect((await pullOf(merged)).body).not.toContain('half migrated');

  await merged.merge(1, 'squash');
  await closed.close(1);
  await unforced.protect('loop/**');
  await unforced.project.sh(
    `echo 'var answer = 43;' >src/a.js; git commit -qam Conflict; git push -q ${unforced.pushUrl} HEAD:main`,
  );
  const pushedFirst = (await pullOf(unforced)).head.sha;
  await checked.protect('main', { enable_status_check: true, status_check_contexts: ['ci'] });
  await checked.status((await pullOf(checked)).head.sha, 'failure', 'ci', 'Please say green');
  await reviewed.review(1, 'REQUEST_CHANGES', 'Please say why');

  // Two places are free, but the hour has room for one more. The forge knows that, even if the loop has forgotten.
  await home.sh('rm .loop/todo/repositories/visits.json');
  await run();
  const branch = (await pullOf(half)).head.label;
  const proposed = (repository, more = '') => repository.fetched(branch, `${more}\ngit show FETCH_HEAD:src/a.js`);
  expect(await proposed(unforced, `git merge-base --is-ancestor ${pushedFirst} FETCH_HEAD`)).toBe('const answer = 43;');
  expect(await proposed(checked)).toBe('const answer = 42;\n// green');
  expect(await proposed(reviewed)).toBe('const answer = 42;\n// why');

  await checked.status(await checked.headOf(branch), 'success', 'ci');
  await checked.merge(1);
  expect(await run('--repo', checked.name)).toMatchObject({
    targets: expect.arrayContaining([expect.objectContaining({ id: 'src/a.js', by_loop: true })]),
  });

  const last = await checkedRows();
  expect(last[merged.name]).toMatchObject({ state: 'done', fixed: 1 });
  expect(last[closed.name]).toMatchObject({ state: 'needs a person', in_review: 0 });
  const opened = await pulls();
  expect(opened).toHaveLength(PER_HOUR);
  expect(new Set(opened.map(({ base }) => base.repo.name)).size).toBe(PER_HOUR);
  expect(opened.filter(({ state }) => state === 'open').length).toBeLessThan(MAX_OPEN - 1);

  const attempts = workers.map((worker) => worker.lines('attempts'));
  expect(attempts.map(({ length }) => length > 0)).toEqual([true, true]);
  expect(attempts.flat().filter((name) => /\/(red|archived)$/.test(name))).toEqual([]);
  for (const { project, pushUrl } of healthy)
    expect(await project.sh(`git ls-remote ${pushUrl} 'refs/create-loop/*'`)).toBe('');
  for (const project of [home, ...workers])
    expect(await project.sh(`grep -rl --exclude=list.txt ${bot.token} . ~ "$TMPDIR" || :`)).toBe('');
});
