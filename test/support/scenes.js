import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect } from 'vitest';
import { FIX, report, todoLoop } from './loops.js';
import { CLI, createProject, REPOSITORY } from './project.js';

const schema = JSON.parse(readFileSync(join(REPOSITORY, 'schemas/report.schema.json'), 'utf8'));
const validate = new Ajv().compile(schema);

/** `report --json`, checked against the published schema. */
export async function reportOf(project, ...args) {
  const { stdout } = await project.cli(['report', '--json', ...args], { reject: true });
  const parsed = JSON.parse(stdout);
  expect(validate(parsed), JSON.stringify(validate.errors)).toBe(true);
  return parsed;
}

/** Gives a command to bash, as a person who pasted it would. */
export function paste(project, command) {
  const script = `create-loop() { "$NODE" "$CLI" "$@"; }\n${command}`;
  return project.exec('bash', ['--norc', '-c', script], { env: { NODE: process.execPath, CLI } });
}

export const runsOf = (project, slug = 'todo') => readdirSync(project.path(`.loop/${slug}/runs`)).sort();

/** One run: `easy` is fixed at once and `slow` in round 2, when `fluke` goes away; `hard` is stuck, `legal` blocked. */
export async function mixedNight() {
  const worker = `case $LOOP_TARGET_ID in
    easy) ${FIX} ;;
    slow) [ "$LOOP_ROUND" = 2 ] && rm todo/fluke && ${FIX} || { echo 'tests fail'; exit 1; } ;;
    hard) echo "try $LOOP_ATTEMPT"; echo 'tests fail'; exit 1 ;;
    *) ${report({ outcome: 'blocked', reason: 'It needs a signature.' })} ;;
  esac`;
  const project = todoLoop(['easy', 'fluke', 'hard', 'legal', 'slow'], { worker });
  await project.run();
  return project;
}

export const HOSTILE = [
  '</template></pre></script><script>window.pwned=1</script>',
  '"><img src=x onerror="window.pwned=1">',
  '![x](x.png) [y](y.html) ``` `a` | **b** </details> <!--',
  "-it's $(touch pwned) `touch pwned` !! \\",
  '\u001b]0;title\u0007\u001b[2Jbell\u0007\r\n# line\u202e',
  '--help',
  `wide${'界w'.repeat(200)}`,
];

/** Each of `HOSTILE` is a stuck target's id, symptom, reason and log. The loop's name and goal hold them too. */
export async function hostileNight() {
  const worker = `printf '%s\\n' "$LOOP_TARGET_ID"
    jq '{outcome: "failed", symptom: .id, reason: .id}' "$LOOP_TARGET_FILE" >"$LOOP_RESULT_FILE"`;
  const project = createProject({ 'targets.json': JSON.stringify(HOSTILE.map((id) => ({ id }))) });
  project.writeSpec({
    loop_name: `</title>${HOSTILE[1]} *x*`,
    goal: HOSTILE[0],
    target_discovery_command: 'cat targets.json',
    target_identity_key: 'id',
    fail_condition_rule: { threshold: 1, group_by: ['target'] },
    runtime: { worker, parallel: 4 },
  });
  expect((await project.cli(['run'])).exitCode).toBe(3);
  return project;
}

/** A finished run of `size` targets, each stuck after one attempt. It is written out, since running it would be slow. */
export function largeNight(size, { reason = 'It failed.', logs = 600 } = {}) {
  const project = todoLoop([]);
  const run = '20260102T030405000Z';
  const ids = Array.from({ length: size }, (_, index) => `src/file-${index + 1}.js`);
  const events = [
    { type: 'run_started', version: 1, run, loop: 'todo', write_mode: 'worker_owned_writes', max_rounds: 10 },
    { type: 'listed', ids },
    { type: 'round_started', round: 1, targets: size },
    ...ids.flatMap((id, index) => [
      { type: 'attempt_started', attempt: index + 1, id, number: 1 },
      { type: 'attempt_finished', attempt: index + 1, id, outcome: 'failed', logged: true },
      { type: 'verdict', id, attempt_key: `${run}/${index + 1}`, outcome: 'failed', symptom: `error ${index}`, reason },
      { type: 'status', id, status: 'stuck', symptom: `error ${index}`, reason },
    ]),
    { type: 'run_finished', exit: 3, reason: 'Targets need a person.' },
  ];
  const lines = events.map((event, index) => JSON.stringify({ at: 1_767_323_045_000 + index, ...event }));
  project.write(`.loop/todo/runs/${run}/journal.jsonl`, `${lines.join('\n')}\n`);
  for (let serial = 1; serial <= logs; serial++)
    project.write(`.loop/todo/runs/${run}/logs/${serial}.log`, `${'<界> '.repeat(40)}\n`.repeat(30));
  return project;
}
