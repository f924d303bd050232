import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ANSWERS } from '../test/support/project.js';
import { CLI, inScratch, medians, printRatio } from './measure.js';

const ATTEMPTS = 2000;

/** A loop that lists `size` targets once and then nothing, so that each gets one attempt and one verdict. */
export function writeOneRoundLoop(folder, size, runtime) {
  const target_discovery_command = `[ "$LOOP_ROUND" -gt 1 ] || seq ${size}`;
  writeFileSync(join(folder, 'todo.loop.yaml'), JSON.stringify({ ...ANSWERS, target_discovery_command, runtime }));
}

export const RUN = [process.execPath, CLI, 'run', 'todo.loop.yaml'];

export const gnuParallel = (size, slots) => ['bash', '-c', `seq ${size} | parallel -j ${slots} --joblog jobs.log :`];

export function printAgainstParallel(name, { run, parallel }, slots) {
  printRatio({ name, value: run, peer: 'parallel --joblog', peerValue: parallel, atMost: slots === 1 ? 1 : 1.25 });
}

/** When each event of this type was journalled, in the only run that the folder has. */
export function eventTimes(folder, type) {
  const runs = join(folder, '.loop/todo/runs');
  const journal = readFileSync(join(runs, readdirSync(runs)[0], 'journal.jsonl'), 'utf8');
  const events = journal.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  return events.filter((event) => event.type === type).map(({ at }) => at);
}

export function forgetRuns(folder) {
  for (const name of ['.loop', '.audit']) rmSync(join(folder, name), { recursive: true, force: true });
}

export default async function benchmarkAttempts() {
  await inScratch((cwd) => {
    writeOneRoundLoop(cwd, ATTEMPTS, { worker: ':' });
    for (const slots of [1, 100]) {
      const times = medians(
        { parallel: gnuParallel(ATTEMPTS, slots), run: [...RUN, '--parallel', String(slots)] },
        { cwd, runs: 3, before: () => forgetRuns(cwd) },
      );
      printAgainstParallel(`2,000 empty attempts, ${slots} at once`, times, slots);
    }
  });
}
