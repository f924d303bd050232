import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { ANSWERS } from '../test/support/project.js';
import { installSdk, startTemporal } from '../test/support/temporal.js';
import { eventTimes, forgetRuns, RUN, writeOneRoundLoop } from './attempts.js';
import { CLI, ENV, inScratch, printRatio, time } from './measure.js';
import { commitAll, sh, write } from './repository.js';

const SLOTS = 5;
// Attempts for each slot. The first are slowed by cold code, and near the end some slots have nothing left to take.
const [WARM_UP, TIMED, WIND_DOWN] = [3, 15, 2];

/** The milliseconds of one run, with a worker in each of `folders` that is up before it starts. */
async function timeRun(cwd, flags, folders, slots) {
  const args = [CLI, 'worker', 'todo.loop.yaml', ...flags, '--parallel', String(slots)];
  const fleet = folders.map((folder) =>
    spawn(process.execPath, args, { cwd: folder, env: ENV, stdio: ['ignore', 'pipe', 'inherit'] }),
  );
  try {
    await Promise.all(fleet.map(({ stdout }) => once(stdout, 'data')));
    return time([...RUN, ...flags, '--parallel', String(2 * folders.length * slots)], { cwd });
  } finally {
    await Promise.all(fleet.map((worker) => worker.kill() && once(worker, 'exit')));
  }
}

function timeOnFleet(cwd, address, workers, size, command) {
  forgetRuns(cwd);
  writeOneRoundLoop(cwd, size, { worker: command });
  const flags = ['--temporal', address, '--task-queue', `bench-${workers}-${size}`];
  return timeRun(cwd, flags, Array(workers).fill(cwd), SLOTS);
}

/** The milliseconds for each landed change, with the default gates, and each worker in a clone of its own. */
async function timeLanding(scratch, address, workers) {
  const cwd = join(scratch, `landing-${workers}`);
  const size = 12 * workers;
  const runtime = { isolation: 'worktree', worker: 'sleep 1; echo good >"$LOOP_TARGET_ID"' };
  write(cwd, {
    'todo.loop.yaml': JSON.stringify({ ...ANSWERS, target_discovery_command: 'grep -rl BAD src || true', runtime }),
    ...Object.fromEntries(Array.from({ length: size }, (_, at) => [`src/${at}.txt`, 'BAD\n'])),
  });
  commitAll(cwd);
  const origin = `${cwd}.git`;
  const clones = Array.from({ length: workers }, (_, at) => `${cwd}-${at}`);
  sh(`git clone -q --bare . "${origin}" && git remote add origin "${origin}"`, cwd);
  for (const clone of clones) sh(`git clone -q "${origin}" "${clone}"`, cwd);
  await timeRun(cwd, ['--temporal', address, '--task-queue', `landing-${workers}`], clones, 1);
  const finished = eventTimes(cwd, 'attempt_finished');
  if (finished.length !== size) throw new Error(`${size} changes took ${finished.length} attempts.`);
  // Changes land a stack at a time, so no part of a run is steady.
  return (finished.at(-1) - eventTimes(cwd, 'attempt_started')[0]) / size;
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
      // Three times the changes a second is a third of the time for each.
      printRatio({
        name: 'time a landed change, 4 workers of 1 slot',
        value: await timeLanding(cwd, server.address, 4),
        peer: 'one worker',
        peerValue: await timeLanding(cwd, server.address, 1),
        atMost: 0.333,
      });
    } finally {
      await server.kill();
    }
  });
}
