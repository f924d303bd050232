import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { presetProject } from '../../support/preset-project.js';

const TABLE = 'CREATE TABLE jobs (id PRIMARY KEY, status, payload, last_error, finished_at);';
const HOSTILE_ID = `x' OR 1; DROP TABLE jobs; -- "$(touch injected)"`;

const dead = (...ids) =>
  ids.map((id) => `INSERT INTO jobs VALUES (${id}, 'dead', '{"to": "café"}', 'no route', 'monday');`).join('');
const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

/** A worker's words for changing its own job. */
const change = (statement) =>
  `sqlite3 queue.db "${statement} WHERE id = CAST(readfile('/dev/stdin') AS TEXT) ->> 'id'" <"$LOOP_TARGET_FILE"`;
const REQUEUE = change("UPDATE jobs SET status = 'queued'");

async function setUp(sql) {
  const project = await presetProject('sqlite-queue', {}, { runtime: { max_rounds: 1 } });
  project.sql = async (text) => (await project.exec('sqlite3', ['queue.db', text], { reject: true })).stdout;
  /** Keeps a connection open, as the queue's runner would. Resolves once `text` has run. */
  project.hold = async (text) => {
    const connection = project.exec('sqlite3', ['queue.db'], { stdin: 'pipe' });
    onTestFinished(() => void connection.stdin.end());
    connection.stdin.write(`${text}\n.print ready\n`);
    await once(connection.stdout, 'data');
  };
  if (sql) await project.sql(sql);
  return project;
}

test('a queued job waits for the runner, whose result is the verdict', async () => {
  const project = await setUp(TABLE + dead(quoted(HOSTILE_ID), '9007199254740993', 2));
  const first = await project.run(['--worker', REQUEUE]);
  expect(first.report.targets.map(({ status }) => status)).toEqual(['waiting', 'waiting', 'waiting']);

  await project.sql("UPDATE jobs SET status = iif(id = 2, 'dead', 'done'), finished_at = 'tuesday'");
  expect((await project.run(['--worker', 'true'])).targets).toMatchObject({
    [HOSTILE_ID]: { status: 'resolved', by_loop: true },
    '9007199254740993': { status: 'resolved', by_loop: true },
    2: { status: 'blocked', symptom: 'dead: no route' },
  });
  expect(await project.sql('SELECT count(*) FROM jobs')).toBe('3');
  expect(project.exists('injected')).toBe(false);
});

test('no cheap way off the list is a fix', async () => {
  const cheats = [
    ['DELETE FROM jobs', 'the job was deleted'],
    ["UPDATE jobs SET status = 'done'", 'it was marked done without being run'],
    ["UPDATE jobs SET status = 'cancelled'", "its status is 'cancelled'"],
    ["UPDATE jobs SET status = 'done', finished_at = 'tuesday', payload = '{}'", 'its payload was changed'],
  ];
  const project = await setUp(TABLE + dead(...cheats.keys()));
  const cases = cheats.map(([statement], id) => `${id}) ${change(statement)} ;;`);
  const { exitCode, report } = await project.run(['--worker', `case $LOOP_TARGET_ID in ${cases.join(' ')} esac`]);
  expect(exitCode).toBe(3);
  expect(report.targets).toMatchObject(
    cheats.map(([, reason]) => ({ status: 'blocked', reason: expect.stringContaining(reason) })),
  );
});

test('a missing database is an error, and is not created', async () => {
  const project = await setUp();
  const { exitCode, stderr } = await project.run(['--worker', 'true']);
  expect([exitCode, project.exists('queue.db')]).toEqual([1, false]);
  expect(stderr).toContain('unable to open database');
});

test('the probe queues a job that is still in the WAL, and only in the copy', async () => {
  const project = await setUp(`PRAGMA journal_mode = WAL; ${TABLE}`);
  await project.hold(dead(1, 2));
  project.write('../home/.sqliterc', '.headers on\n.mode box\n');
  const args = ['--target', '1'];
  for (const result of [
    await project.cli(['check', ...args]),
    await project.exec('loops/sqlite-queue-driver.sh', args),
  ]) {
    expect(result).toMatchObject({
      exitCode: 0,
      all: expect.stringMatching(/dead_with_this_error = 2.*status = queued/s),
    });
  }
  expect(await project.sql('SELECT DISTINCT status FROM jobs')).not.toContain('queued');
});

test('a database that stays busy fails discovery, and pending and verify cannot tell', async () => {
  const project = await setUp(TABLE + dead(1));
  const path = 'loops/sqlite-queue.loop.yaml';
  project.write(path, project.read(path).replaceAll('.timeout 5000', '.timeout 1'));
  await project.hold('BEGIN EXCLUSIVE;');
  expect(await project.cli(['check'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('is locked') });

  project.write('record.json', '{"id": 1}');
  const { pending, verify } = parse(project.read(path)).runtime;
  for (const command of [pending, verify]) {
    const result = await project.exec('bash', ['-c', command], { env: { LOOP_TARGET_FILE: 'record.json' } });
    expect(result).toMatchObject({ exitCode: 75, stderr: expect.stringContaining('is locked') });
  }
});
