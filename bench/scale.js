import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../test/support/project.js';
import { forgetRuns, RUN, writeOneRoundLoop } from './attempts.js';
import { CLI, ENV, inScratch, medians, printRatio, time } from './measure.js';

const PRINT_PEAK = `data:text/javascript,import fs from 'node:fs';
  process.on('exit', () => fs.writeFileSync('peak', String(process.resourceUsage().maxRSS / 1024)))`;

export function bytesUnder(folder) {
  const files = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}

function measureRun(cwd, size) {
  forgetRuns(cwd);
  writeOneRoundLoop(cwd, size, { worker: ':', parallel: 4 });
  const ms = time([RUN[0], '--import', PRINT_PEAK, ...RUN.slice(1)], { cwd });
  return { ms, peakMiB: Number(readFileSync(join(cwd, 'peak'), 'utf8')), bytes: bytesUnder(join(cwd, '.loop')) };
}

/** Times `status` while a run of `size` targets is held at its last attempt, with its journal at full length. */
async function measureStatus(cwd, size) {
  forgetRuns(cwd);
  writeOneRoundLoop(cwd, size, {
    worker: `[ "$LOOP_TARGET_ID" != ${size} ] || { touch held; sleep 600; }`,
    parallel: 4,
  });
  const run = spawn(RUN[0], RUN.slice(1), { cwd, env: ENV, stdio: 'ignore' });
  const status = [process.execPath, CLI, 'status', 'todo.loop.yaml', '--json'];
  try {
    await until(() => existsSync(join(cwd, 'held')), 600_000);
    return medians({ bare: [process.execPath, '-e', '0'], status }, { cwd, runs: 15 });
  } finally {
    run.kill();
    await once(run, 'exit');
  }
}

export default async function benchmarkScale() {
  await inScratch(async (cwd) => {
    const small = measureRun(cwd, 10_000);
    const large = measureRun(cwd, 100_000);
    printRatio({ name: '100,000 targets: time', value: large.ms, peer: '10,000', peerValue: small.ms, atMost: 12 });
    printRatio({
      name: '100,000 targets: peak memory',
      value: large.peakMiB,
      peer: '300 MiB',
      peerValue: 300,
      atMost: 1,
      unit: 'MiB',
    });
    printRatio({
      name: '100,000 targets: state an attempt',
      value: large.bytes / 100_000,
      peer: '1 KB',
      peerValue: 1000,
      atMost: 1,
      unit: 'bytes',
    });
    const { bare, status } = await measureStatus(cwd, 100_000);
    printRatio({ name: '100,000 targets: status', value: status, peer: 'node -e 0', peerValue: bare, atMost: 3 });
  });
}
