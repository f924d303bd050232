import { expect, test } from 'vitest';
import { drop, findingsLoop, forEachFile } from '../../support/findings.js';
import { report, todoLoop } from '../../support/loops.js';

const NOTE_BATCH = 'tr "\\0" " " <"$LOOP_BATCH_IDS" >>~/batches; echo >>~/batches';
const batches = (project) => project.notes('batches').map((line) => line.trim().replaceAll('src/', ''));

test('a fixer clears most findings in one commit, and the next rung takes the rest', async () => {
  const workers = [
    {
      worker: `${NOTE_BATCH}; cp "$LOOP_BATCH_FILE" ~/batch-$LOOP_ROUND; ${forEachFile(drop('x', '"$file"'))}; exit 1`,
      batch: 'all',
    },
    { worker: `grep -q Symptom "$LOOP_EVIDENCE_FILE" && ${drop('y')}` },
  ];
  const project = await findingsLoop({ a: 'bad:x bad:x', b: 'bad:x bad:y', c: 'bad:y', d: 'bad:x bad:y' }, { workers });
  expect((await project.run()).report).toMatchObject({ exit: 0, finding_count: 0, finding_count_before: 7 });
  expect(batches(project)).toEqual(['a b c d', 'b d']);
  expect(await project.subjects()).toEqual([
    'todo: fix 4 findings in 3 targets',
    'todo: fix src/c',
    'todo: fix src/b',
    'todo: fix src/d',
  ]);
  expect(['a', 'b', 'c'].map((name) => project.outcomes(`src/${name}`))).toEqual([
    ['resolved'],
    ['progressed', 'escalated', 'resolved'],
    ['escalated', 'resolved'],
  ]);
  expect(JSON.parse(project.notes('batch-1'))[2]).toMatchObject({ id: 'src/c', record: { findings: [{ rule: 'y' }] } });

  const page = JSON.parse((await project.cli(['report', '--json'])).stdout);
  expect(page.targets.find(({ id }) => id === 'src/d').attempts.map(({ outcome }) => outcome)).toEqual([
    'progressed',
    'escalated',
    'resolved',
  ]);
  expect((await project.cli(['logs', 'todo', 'src/d'])).stdout).toContain('[landing] Landed as');
});

test('a fixer is not run again on a file that it has just left as it is', async () => {
  const workers = [{ worker: `${NOTE_BATCH}; ${forEachFile(drop('x', '"$file"'))}`, batch: 'all' }];
  const files = { a: 'bad:x', b: 'bad:x bad:y', c: 'bad:y' };
  const project = await findingsLoop(files, { workers }, { fail_condition_rule: { threshold: 3 } });
  const { targets } = await project.run();
  expect(Object.values(targets).map(({ status }) => status)).toEqual(['resolved', 'stuck', 'stuck']);
  expect(batches(project)).toEqual(['a b c', 'b']);
});

test('the one bad file of a batch is dropped, in a few runs of the tests', async () => {
  const files = Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`f${n + 10}`, 'bad:x']));
  const project = await findingsLoop(files, {
    workers: [{ worker: `${drop('x', 'src/*')}; echo crash >>src/f13`, batch: 'all' }],
  });
  const { report: run, targets } = await project.run();
  expect([run.attempts, run.finding_count, await project.subjects()]).toEqual([
    1,
    1,
    ['todo: fix 15 findings in 15 targets'],
  ]);
  expect(targets['src/f13']).toMatchObject({
    status: 'stuck',
    symptom: 'the tests failed',
    patch: expect.any(String),
  });
  expect(project.notes('tests').length).toBeLessThanOrEqual(3 * Math.log2(16) + 4);
});

test.each([
  [
    'its change cannot be taken apart',
    'worktree',
    forEachFile(`${drop('x', '"$file"')}; touch "$(basename $file).note"; [ $file != src/c ] || echo crash >>$file`),
    'stuck',
  ],
  [
    'its worker gives up',
    'worktree',
    `! grep -qz src/c "$LOOP_BATCH_IDS" && ${forEachFile(drop('x', '"$file"'))}`,
    'stuck',
  ],
  [
    'its worker asks for a person',
    'none',
    `if grep -qz src/c "$LOOP_BATCH_IDS"; then ${report({ outcome: 'blocked' })}; else ${forEachFile(drop('x', '"$file"'))}; fi`,
    'blocked',
  ],
])(
  'a batch is worked on again in halves when %s, and only the target that fails alone is charged',
  async (_, isolation, worker, status) => {
    const workers = [{ worker: `${NOTE_BATCH}; ${worker}`, batch: 4 }];
    const project = await findingsLoop({ a: 'bad:x', b: 'bad:x', c: 'bad:x', d: 'bad:x' }, { workers, isolation });
    const { report: run } = await project.run();
    expect(batches(project)).toEqual(['a b c d', 'a b', 'c d', 'c', 'd']);
    expect([run.rounds, ...run.targets.map((target) => target.status)]).toEqual([
      1,
      'resolved',
      'resolved',
      status,
      'resolved',
    ]);
    expect(project.ledger().filter(({ outcome }) => outcome !== 'interrupted')).toHaveLength(4);
  },
);

test('only the last rung is charged, the rung outlives the run, and a flag replaces the list', async () => {
  const workers = [{ worker: 'echo cheap >>attempts', tries: 2 }, { steps: [{ run: 'echo dear >>attempts' }] }];
  const project = todoLoop(['a'], { workers }, { fail_condition_rule: { threshold: 2 } });
  await project.run(['--max-rounds', '2']);
  await project.run(['--max-rounds', '1']);
  expect((await project.run(['--worker', 'echo flag >>attempts'])).exitCode).toBe(3);
  expect([project.lines('attempts'), project.outcomes('a')]).toEqual([
    ['cheap', 'cheap', 'dear', 'flag'],
    ['tried', 'escalated', 'failed', 'failed'],
  ]);
});

test.each([
  [{ workers: [{ batch: 2 }] }, 'needs exactly one of worker, agent and steps'],
  [{ workers: [{ worker: 'x' }], worker: 'y' }, 'cannot stand beside runtime.worker'],
  [{ workers: [{ agent: 'clade' }] }, 'runtime.workers[0].agent: there is no agent "clade"'],
  [{ workers: [{ worker: 'x' }, { steps: [{ rn: 'x' }] }] }, 'runtime.workers[1].steps[0]'],
])('%j is refused', async (runtime, message) => {
  expect(await todoLoop(['a'], runtime).run()).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});
