import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { installSdk, startTemporal } from '../test/support/temporal.js';
import { eventTimes, forgetRuns, RUN, writeOneRoundLoop } from './attempts.js';
import { CLI, ENV, inScratch, printRatio, time } from './measure.js';

const SLOTS = 5;
// Attempts for each slot. The first are slowed by cold code, and near the end some slots have nothing left to take.
const [WARM_UP, TIMED, WIND_DOWN] = [3, 15, 2];

/** The milliseconds of one run, on workers that are up before it starts. */
async function timeOnFleet(cwd, address, workers, size, command) {
  forgetRuns(cwd);
  writeOneRoundLoop(cwd, size, { worker: command });
  const flags = ['--temporal', address, '--task-queue', `bench-${workers}-${size}`];
  const args = [CLI, 'worker', 'todo.loop.yaml', ...flags, '--parallel', String(SLOTS)];
  const fleet = Array.from({ length: workers }, () =>
    spawn(process.execPath, args, { cwd, env: ENV, stdio: ['ignore', 'pipe', 'inherit'] }),
  );
  try {
    await Promise.all(fleet.map(({ stdout }) => once(stdout, 'data')));
    return time([...RUN, ...flags, '--parallel', String(2 * workers * SLOTS)], { cwd });
  } finally {
    await Promise.all(fleet.map((worker) => worker.kill() && once(worker, 'exit')));
  }
}

export default async function benchmarkFleet() {
  await inScratch(async (cwd) => {
    installSdk(cwd);
    const server = await startTemporal(cwd);
    try {
      for (const workers of [1, 2, 4]) {
        const slots = workers * SLOTS;
        await timeOnFleet(cwd, server.address, workers, slots * (WARM_UP + TIMED + WIND_DOWN), 'sleep 1');
        const finished = eventTimes(cwd, 'attempt_finished');
        const value = finished[slots * (WARM_UP + TIMED) - 1] - finished[slots * WARM_UP - 1];
        const name = `steady one-second attempts, ${workers} x ${SLOTS} slots`;
        // A quarter more time than linear is 80% of its speed.
        printRatio({ name, value, peer: 'linear', peerValue: TIMED * 1000, atMost: 1.25 });
      }
      const value = await timeOnFleet(cwd, server.address, 4, 1000, ':');
      forgetRuns(cwd);
      const peerValue = time([...RUN, '--parallel', '20'], { cwd });
      printRatio({ name: '1,000 empty attempts, 4 x 5 slots', value, peer: 'a local run', peerValue });
    } finally {
      await server.kill();
    }
  });
}
