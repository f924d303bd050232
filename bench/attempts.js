import { rmSync, writeFileSync } from 'node:fs';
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

export const xargs = (size, slots) => ['bash', '-c', `seq ${size} | xargs -n 1 -P ${slots} bash -c :`];

export function forgetRuns(folder) {
  for (const name of ['.loop', '.audit']) rmSync(join(folder, name), { recursive: true, force: true });
}

export default async function benchmarkAttempts() {
  await inScratch((cwd) => {
    writeOneRoundLoop(cwd, ATTEMPTS, { worker: ':' });
    for (const slots of [1, 100]) {
      const times = medians(
        {
          xargs: xargs(ATTEMPTS, slots),
          run: [...RUN, '--parallel', String(slots)],
          parallel: ['bash', '-c', `seq ${ATTEMPTS} | parallel -j ${slots} --joblog jobs.log :`],
        },
        { cwd, runs: 3, before: () => forgetRuns(cwd) },
      );
      const peer = { peer: 'xargs bash -c', peerValue: times.xargs };
      printRatio({ name: `2,000 empty attempts, ${slots} at once`, value: times.run, ...peer, atMost: 1.5 });
      printRatio({ name: '  GNU parallel --joblog, for comparison', value: times.parallel, ...peer });
    }
  });
}
