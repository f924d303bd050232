import { join } from 'node:path';
import { eventTimes, forgetRuns, gnuParallel, printAgainstParallel, RUN, writeOneRoundLoop } from './attempts.js';
import { inScratch, medians, printRatio, time } from './measure.js';
import { bytesUnder } from './scale.js';

const WINDOW = 500;

const writeLoop = (cwd, count, parallel) =>
  writeOneRoundLoop(cwd, 1, { steps: [{ repeat: { count, parallel, do: [{ run: ':' }] } }] });

export default async function benchmarkSteps() {
  await inScratch((cwd) => {
    for (const slots of [1, 100]) {
      writeLoop(cwd, 1000, slots);
      const times = medians({ parallel: gnuParallel(1000, slots), run: RUN }, { cwd, before: () => forgetRuns(cwd) });
      printAgainstParallel(`1,000 empty iterations, ${slots} at once`, times, slots);
    }

    forgetRuns(cwd);
    writeLoop(cwd, 10_000, 1);
    time(RUN, { cwd });
    // The journal's clock has milliseconds, and an iteration takes only a few, so a window of them is timed.
    const at = eventTimes(cwd, 'step');
    const [early, late] = [at[9 + WINDOW] - at[9], at.at(-1) - at.at(-1 - WINDOW)];
    printRatio({
      name: '500 checkpoints up to the 10,000th',
      value: late,
      peer: 'from the 10th',
      peerValue: early,
      atMost: 1.2,
    });
    const value = bytesUnder(join(cwd, '.loop')) / at.length;
    printRatio({ name: 'state an iteration', value, peer: '1 KB', peerValue: 1000, atMost: 1, unit: 'bytes' });
  });
}
