import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createServer } from 'node:http';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { claudeReply, fakeCli, printing } from '../../support/fake-agent.js';
import { FIX, isRunning } from '../../support/loops.js';
import { connect } from '../../support/mcp-client.js';
import { REPOSITORY, until, withCommandOnPath } from '../../support/project.js';
import { accepts } from '../../support/published-schemas.js';
import { mixedMigration, repositoriesLoop } from '../../support/repositories.js';

const NOTE = 'echo "$LOOP_REPOSITORY $LOOP_TARGET_ID $$" >>"$LOOP_HOME/attempts"';
const WAIT = 'until [ -e "$LOOP_HOME/go" ]; do sleep 0.05; done';

const started = (project, amount) => until(() => project.lines('attempts').length >= amount);
const workersOf = (project) => project.lines('attempts').map((line) => line.split(' ')[2]);

function start(project, ...args) {
  const run = project.cli(['run', ...args]);
  onTestFinished(() => void run.kill('SIGKILL'));
  return run;
}

describe('a migration that goes differently in each repository', () => {
  let project;
  beforeAll(async () => {
    project = await mixedMigration();
  }, 120_000);

  test('goes on past the one that fails, and leaves each checkout as it was', async () => {
    const { exitCode, reason, repositories, targets, ...rest } = project.result;
    expect([exitCode, reason]).toEqual([1, 'Of 5 repositories: 2 done, 2 need a person, 1 failed.']);
    expect(accepts('run-report', { repositories, targets, ...rest })).toBe(true);
    expect(repositories.find(({ name }) => name === 'gone').reason).toContain('repos/gone does not exist');
    expect(targets.filter(({ by_loop }) => by_loop).map(({ repository, id }) => `${repository} ${id}`)).toEqual([
      'api a',
      'api b',
      'shop a',
    ]);
    expect([await project.leftIn('api'), await project.leftIn('shop')]).toEqual([[], ['hard']]);
    expect(project.lines('repos/legacy/.loop/todo/ledger.jsonl').join()).toContain('no rule for legacy');
    expect(await project.sh('git -C repos/shop status --porcelain')).toBe('');
  });

  test('has a row for each in every form of the report, and in status', async () => {
    const { exitCode: _, stderr: __, ...report } = await project.json('report');
    expect(accepts('report', report)).toBe(true);
    expect(report.repositories.map((row) => [row.name, row.state, row.fixed, row.to_do, row.needs_person])).toEqual([
      ['gone', 'failed', 0, null, null],
      ['api', 'done', 2, 0, 0],
      ['shop', 'half migrated', 1, 0, 1],
      ['legacy', 'needs a person', 0, 0, 1],
      ['docs', 'done', 0, 0, 0],
    ]);
    expect(report).toMatchObject({
      standing: { needs_person: 2, to_do: 0 },
      run: { attempts: 5, counts: { fixed: 3 } },
    });
    expect(report.needs_person.at(-1).log).toMatchObject({ kept: true });
    for (const command of ['report', 'status'])
      expect((await project.cli([command])).stdout).toMatch(
        /^ {2}gone +failed +0 +\? .*^ {2}shop +half migrated +1 +0 +0 +1/ms,
      );
    expect((await project.cli(['report', '--markdown'])).stdout).toContain(
      '| `shop` | half migrated | 1 | 0 | 0 | 1 |',
    );
  });

  test('is checked in each, by the driver too, and one that cannot be is unknown', async () => {
    await withCommandOnPath(project).cli(['render'], { reject: true });
    const { exitCode, stdout } = await project.exec('loops/todo-driver.sh');
    expect(stdout).toContain('gone: unknown');
    expect(stdout).toContain('legacy: 1 target (1 stuck)');
    expect(exitCode).toBe(1);
    expect(project.read('loops/todo.md')).toMatch(/runs in each repository.*cat list.txt.*reset todo --repo NAME ID/s);
    expect(await project.json('check', '--repo', 'legacy')).toMatchObject({
      targets: [{ id: 'hard', status: 'stuck' }],
    });
  });

  test('is open to the library and to MCP, whole or narrowed', async () => {
    const { buildReport, findStore, inspectLoop, loadLoop } = await import(`${REPOSITORY}/dist/index.js`);
    const cwd = project.dir;
    expect((await buildReport(await findStore('todo', { cwd }))).repositories).toHaveLength(5);
    expect((await inspectLoop(loadLoop('todo', { cwd, repo: 'legacy' }))).targets).toMatchObject([{ id: 'hard' }]);
    const { call } = await connect(project, '--allow-run');
    expect((await call('status')).repositories).toHaveLength(5);
    expect((await call('report', { repo: 'shop' })).fixed).toMatchObject([{ id: 'a' }]);
    expect((await call('diff')).error).toContain('--repo NAME');
    await call('run', { repo: 'docs' });
    const { reason } = await until(async () => (await call('status')).last_run);
    expect(reason).toBe('Of 1 repository: 1 done.');
  });

  test('suggests commands that work, and asks for --repo where it is needed', async () => {
    expect(await project.cli(['reset', 'hard'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('--repo NAME'),
    });
    expect((await project.cli(['diff', '--repo', 'shpo', 'a'])).stderr).toContain('Did you mean "shop"?');
    const { commands } = (await project.json('report')).needs_person.find(({ target }) => target === 'shop: hard');
    expect(commands[1].command).toBe('create-loop reset --repo shop todo hard');
    await withCommandOnPath(project).sh(commands[1].command);
    project.configure({ worker: FIX });
    expect(await project.json('run', '--repo', 'shop')).toMatchObject({ exitCode: 0, attempts: 1 });
    expect(await project.states()).toMatchObject({ gone: 'failed', shop: 'done', legacy: 'needs a person' });
    expect((await project.cli(['reset', '--all'])).stdout).toBe('legacy: hard has a new start.');
  });
});

test('a list that fails or is empty is unknown, and the last one is kept', async () => {
  const project = await repositoriesLoop({ api: [] });
  project.write('list.txt', 'repos/api\n');
  await project.cli(['run'], { reject: true });
  for (const [repositories, problem] of [
    ['echo repos/api; exit 7', 'exited 7'],
    ['echo', 'printed none'],
  ]) {
    project.configure({ repositories });
    const { exitCode, stderr } = await project.cli(['run']);
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringMatching(new RegExp(`repositories are unknown.*${problem}`, 's')),
    ]);
  }
  expect((await project.cli(['report'])).stdout).toMatch(/1 repository: 1 done\. The last run could not start/);
});

test('the folder that holds the loop may be one of its repositories', async () => {
  const project = await repositoriesLoop({ api: ['a'] }, { repositories: 'echo .; cat list.txt' });
  await project.sh(
    'mkdir todo && touch todo/.keep todo/b && echo repos >.gitignore && git init -q && git add -A && git commit -qm start',
  );
  expect(await project.json('run')).toMatchObject({ exitCode: 0, attempts: 2 });
});

test('parallel holds across repositories, pause reaches each, and --limit counts in all', async () => {
  const worker = `${NOTE}; mkdir -p "$LOOP_HOME/busy/$$"; ls "$LOOP_HOME/busy" | wc -l >>"$LOOP_HOME/peaks"; ${WAIT}; rmdir "$LOOP_HOME/busy/$$"; ${FIX}`;
  const project = await repositoriesLoop({ api: ['a', 'b', 'c'], web: ['a', 'b', 'c'] }, { worker, parallel: 2 });
  const run = start(project);
  await started(project, 2);
  const statusIn = (repo) => project.json('status', '--repo', repo);
  await until(async () => (await statusIn('api')).round && (await statusIn('web')).round);
  await project.cli(['pause'], { reject: true });
  await until(async () => (await statusIn('api')).state === 'paused' && (await statusIn('web')).state === 'paused');
  project.write('go', '');
  await until(async () => (await statusIn('api')).active.length + (await statusIn('web')).active.length === 0);
  await project.cli(['stop'], { reject: true });
  expect(await run).toMatchObject({ exitCode: 4, stdout: expect.stringContaining('It was told to stop.') });
  expect(project.lines('attempts')).toHaveLength(2);

  expect(await project.json('run', '--limit', '3')).toMatchObject({ exitCode: 4, attempts: 3 });
  expect(Math.max(...project.lines('peaks'))).toBe(2);
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', undefined],
])('%s leaves no worker behind, and the same command carries on', async (signal, exitCode) => {
  const project = await repositoriesLoop(
    { api: ['a'], web: ['a'] },
    { worker: `${NOTE}; ${WAIT}; ${FIX}`, parallel: 2 },
  );
  const run = start(project);
  await started(project, 2);
  run.kill(signal);
  expect((await run).exitCode).toBe(exitCode);
  await until(() => !workersOf(project).some(isRunning));
  project.write('go', '');
  expect(await project.json('run')).toMatchObject({ exitCode: 0, targets: [{ by_loop: true }, { by_loop: true }] });
  expect(project.read('repos/api/.loop/todo/ledger.jsonl')).not.toContain('"failed"');
});

test('budget_usd is spent once, and what a killed repository had reserved stays spent', async () => {
  const repositories = { api: ['a'], web: ['a', 'b'], shop: ['a', 'b'] };
  const project = await repositoriesLoop(repositories, { worker: null, agent: 'claude', budget_usd: 5 });
  const [init, answer] = claudeReply();
  fakeCli(
    project,
    'claude',
    `usd=$(grep -oE 'max-budget-usd [0-9.]+' <<<"$*" | cut -d' ' -f2); echo "$LOOP_REPOSITORY $usd" >>"$LOOP_HOME/attempts"
${printing([init, answer])}
[ "$LOOP_REPOSITORY" != api ] || sleep 600
echo '{"type": "result", "subtype": "error_max_budget_usd", "total_cost_usd": '$usd'}'`,
  );
  const run = start(project);
  await started(project, 1);
  process.kill((await project.json('status', '--repo', 'api')).pid, 'SIGKILL');
  expect((await run).stderr).toContain(
    'It spent its budget_usd of $5. Of 3 repositories: 1 unfinished, 1 failed, 1 not reached.',
  );
  expect(project.lines('attempts')).toEqual(['api 2.5', 'web 2', 'web 0.5']);
  expect(await project.states()).toEqual({ api: 'failed', web: 'to do', shop: 'not started' });
});

test('--watch takes up a repository that is listed later, and one that waits holds up no other', async () => {
  const worker = `${NOTE}; [ "$LOOP_REPOSITORY" != down ] || exit 75; ${FIX}`;
  const project = await repositoriesLoop(
    { api: ['a'], web: ['a'], down: ['a'] },
    { worker, interval: '100ms', backoff: '1h' },
  );
  project.write('list.txt', 'repos/api\n');
  const run = start(project, '--watch');
  await started(project, 1);
  project.write('list.txt', 'repos/down\nrepos/web\n');
  await until(async () => (await project.states()).web === 'done');
  expect(await project.states()).toEqual({ down: 'running', web: 'done', api: 'no longer listed' });
  await project.cli(['stop', '--now'], { reject: true });
  expect((await run).exitCode).toBe(4);
});

test('a pilot tries a spread, passes over a repository with nothing to do, and lands nothing', async () => {
  const project = await repositoriesLoop({ r1: ['a', 'b'], r2: ['a', 'b'], r3: ['a', 'b'], r4: [] });
  const { exitCode, targets, estimate } = await project.json('pilot', '--count', '2');
  expect([exitCode, targets.map(({ repository }) => repository)]).toEqual([0, ['r2', 'r1']]);
  expect(estimate).toMatchObject({ attempts: 2, targets: 5, yield: 1 });
  expect(await project.sh('git -C repos/r2 branch --list "loop/*"')).toBe('');
});

test("a URL's token reaches its server, and no file, output or command of the loop", async () => {
  const token = 'hunter2hunter2';
  const fields = { write_mode: 'diagnostic_only', target_discovery_command: 'env >>"$LOOP_HOME/seen"; ls todo' };
  const project = await repositoriesLoop({ api: ['a'] }, { worker: null, land: null }, fields);
  await project.sh('git -C repos/api update-server-info; git config --global credential.helper store');
  const server = createServer(({ url, headers }, response) => {
    const file = `repos${url.split('?')[0]}`;
    if (headers.authorization !== `Basic ${btoa(`bot:${token}`)}`)
      response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    else if (project.exists(file)) createReadStream(project.path(file)).pipe(response);
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const host = `http://bot:${token}@127.0.0.1:${server.address().port}`;
  project.write('list.txt', `${host}/api/.git\n${host}/missing.git\n`);

  for (const command of ['run', 'check']) {
    const { all, stdout } = await project.cli([command, '--json']);
    expect(JSON.parse(stdout).targets).toMatchObject([{ id: 'a' }]);
    expect(all).toContain('Cannot fetch http://127.0.0.1');
    expect(all).not.toContain(token);
  }
  expect(await project.sh(`grep -rl ${token} . ~`)).toBe('./list.txt');
});
