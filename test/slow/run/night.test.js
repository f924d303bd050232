import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { createProject, until } from '../../support/project.js';

const JOBS = Array.from({ length: 200 }, (_, index) => {
  const id = index + 1;
  const kind = id % 50 === 1 ? 'refund' : id % 4 === 0 ? 'payment' : id % 33 === 0 ? 'poison' : 'email';
  return { id, kind };
});
const idsOf = (...kinds) => JOBS.flatMap(({ id, kind }) => (kinds.includes(kind) ? String(id) : []));

const SQLITE = "sqlite3 -cmd '.timeout 20000' queue.db";
const SEND = `#!/bin/bash -e
curl -fsS --noproxy '*' -X POST "$SERVICE/jobs/$LOOP_TARGET_ID"
${SQLITE} "PRAGMA synchronous = OFF; UPDATE jobs SET status = 'done' WHERE id = $LOOP_TARGET_ID"
`;

/** Counts each job that it carries out. `onJob` may keep the reply back, by returning true. */
async function openService() {
  const service = { sent: new Map(), isDown: false, turnedAway: 0, onJob: () => false };
  const server = createServer((request, response) => {
    const job = JOBS[Number(request.url.split('/')[2]) - 1];
    if (service.isDown) service.turnedAway++;
    response.statusCode = service.isDown ? 503 : job?.kind === 'poison' ? 422 : 200;
    if (job && response.statusCode === 200) {
      service.sent.set(String(job.id), (service.sent.get(String(job.id)) ?? 0) + 1);
      if (service.onJob(job)) return;
    }
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(service, { url: `http://127.0.0.1:${server.address().port}` });
}

function writeLoop(project, loop_slug, kinds, runtime) {
  project.writeSpec({
    loop_slug,
    target_discovery_command: `${SQLITE} "SELECT json_object('id', id, 'kind', kind) FROM jobs WHERE status = 'dead' AND kind IN (${kinds})"`,
    target_identity_key: 'id',
    human_only_blockers: [{ reason: 'A refund needs a person', when: 'grep -q refund "$LOOP_TARGET_FILE"' }],
    runtime: {
      worker: './send.sh',
      notify: `echo "$(head -n 1 <<<"$LOOP_REASON")|$(xargs -0 <"$LOOP_BATCH_IDS")" >>told-${loop_slug}`,
      parallel: 3,
      backoff: '200ms',
      ...runtime,
    },
  });
}

test('a night on a queue of 200 jobs, with poisoned jobs, payments, an outage and a kill -9', async () => {
  const service = await openService();
  const project = createProject({ 'send.sh': SEND });
  project.env.SERVICE = service.url;
  const rows = JOBS.map(({ id, kind }) => `(${id}, '${kind}', 'dead')`);
  await project.sh(
    `${SQLITE} "CREATE TABLE jobs (id INTEGER PRIMARY KEY, kind, status); INSERT INTO jobs VALUES ${rows}"`,
  );
  // The loop for mail sets no key about outages.
  writeLoop(project, 'mail', "'email', 'poison'", {});
  writeLoop(project, 'money', "'payment', 'refund'", {
    safe_to_repeat: false,
    health: `curl -fsS --noproxy '*' "$SERVICE/health"`,
  });
  const start = () => ['mail', 'money'].map((slug) => project.cli(['run', slug, '--json']));
  const paid = () => idsOf('payment').filter((id) => service.sent.has(id));
  const metOutage = (slug) => project.ledger(slug).some(({ symptom }) => symptom?.includes('503'));

  let runs = start();
  let cutShort;
  service.onJob = ({ id, kind }) => {
    if (kind !== 'payment') return false;
    service.isDown = paid().length === 10;
    if (paid().length !== 20) return false;
    // The worst moment: the money has gone, and the queue does not know.
    cutShort = String(id);
    for (const run of runs) run.kill('SIGKILL');
    return true;
  };
  await until(() => service.turnedAway >= 12 && metOutage('mail'), 120_000);
  service.isDown = false;
  expect((await Promise.all(runs))[1].signal).toBe('SIGKILL');
  runs = start();
  const [mail, money] = (await Promise.all(runs)).map(({ stdout }) => JSON.parse(stdout));
  expect([mail.exit, money.exit]).toEqual([3, 3]);

  const left = ({ targets }, status) => targets.filter((target) => target.status === status);
  const ids = (targets) => targets.map(({ id }) => id);
  expect(ids(left(mail, 'stuck'))).toEqual(idsOf('poison'));
  expect([...left(mail, 'blocked'), ...left(money, 'stuck')]).toEqual([]);
  expect(idsOf('email').filter((id) => !service.sent.has(id))).toEqual([]);
  expect(idsOf('refund').filter((id) => service.sent.has(id))).toEqual([]);
  // Only payments that were under way at the outage or at the kill are left to a person.
  const doubtful = left(money, 'blocked').filter(({ id }) => !idsOf('refund').includes(id));
  expect(ids(doubtful)).toContain(cutShort);
  expect(doubtful.length).toBeLessThanOrEqual(6);

  const causes = (slug) => project.lines(`told-${slug}`).map((line) => line.split('|')[0]);
  expect(causes('mail')).toEqual([expect.stringContaining('422')]);
  const blockedBy = left(money, 'blocked').map(({ reason }) => reason.split('\n')[0]);
  expect(causes('money').toSorted()).toEqual([...new Set(blockedBy)].toSorted());
  expect(project.lines('told-money')[0]).toBe(`A refund needs a person|${idsOf('refund').join(' ')}`);

  // In the morning, a person lets through the payments that the service never saw.
  const unsent = ids(doubtful).filter((id) => !service.sent.has(id));
  if (unsent.length > 0) await project.cli(['reset', 'money', ...unsent], { reject: true });
  await project.cli(['run', 'money', '--once']);
  expect(idsOf('payment').map((id) => service.sent.get(id))).toEqual(idsOf('payment').map(() => 1));
}, 300_000);
