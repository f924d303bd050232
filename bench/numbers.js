// How often a change that does nothing lands, and one that saves a tenth of a program's CPU time. The program is real,
// and so is its noise. The sampler is the one that a run uses. Only its checkouts are left out, for their time.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { ENV, inScratch, median } from './measure.js';

const CHANGES = Number(process.env.BENCH_CHANGES ?? 100);
const CPU_MS = 20;
const IMPROVE = { direction: { '*': 'lower' } };

async function loadSampler(folder) {
  const file = join(folder, 'sampler.mjs');
  const input = fileURLToPath(new URL('../src/measure/numbers/sampler.ts', import.meta.url));
  await build({ input, platform: 'node', output: { file } });
  return (await import(pathToFileURL(file))).Sampler;
}

/** The milliseconds of CPU time that gzip takes over a file, measured as the preset `benchmark` does. */
function cpuTime(file) {
  const report = `${file}.json`;
  const command = `gzip -9 -c '${file}'`;
  execFileSync('hyperfine', ['-N', '--runs', '1', '--export-json', report, command], { env: ENV, stdio: 'ignore' });
  const [{ user, system }] = JSON.parse(readFileSync(report, 'utf8')).results;
  return 1000 * (user + system);
}

/** Words in no order, so that each line costs gzip about the same. */
function writeInput(folder, lines) {
  const word = (seed) => (Math.imul(seed, seed * 2654435761) >>> 22).toString(36);
  const line = (_, at) => Array.from({ length: 12 }, (_, place) => word(at * 12 + place)).join(' ');
  const file = join(folder, `${lines}.txt`);
  writeFileSync(file, Array.from({ length: lines }, line).join('\n'));
  return file;
}

export default async function benchmarkNumbers() {
  await inScratch(async (folder) => {
    const Sampler = await loadSampler(folder);
    const lines = Math.round((5000 * CPU_MS) / median(Array(9).fill(writeInput(folder, 5000)).map(cpuTime)));
    const base = writeInput(folder, lines);
    // A part of the time is gzip's start, so a tenth less of it takes more than a tenth fewer lines.
    const half = writeInput(folder, lines >> 1);
    const savedByHalf = median(Array.from({ length: 61 }, () => 1 - cpuTime(half) / cpuTime(base)));
    const cases = [
      { name: 'changes that do nothing', file: base, bound: 'at most 2', isMet: (landed) => landed <= 0.02 * CHANGES },
      {
        name: 'changes that save 10% of CPU time',
        file: writeInput(folder, Math.round(lines * (1 - (0.5 * 0.1) / savedByHalf))),
        bound: 'at least 80',
        isMet: (landed) => landed >= 0.8 * CHANGES,
      },
    ];

    for (const { name, file, bound, isMet } of cases) {
      const sampler = new Sampler(IMPROVE, { run: 'gzip' });
      const all = { before: [], after: [] };
      let [landed, lowerOnce] = [0, 0];
      for (let change = 0; change < CHANGES; change++) {
        const runs = { before: [], after: [] };
        const side = (tree, input) => ({
          tree: tree === 'before' ? tree : `change ${change}`,
          async run() {
            runs[tree].push(cpuTime(input));
            return new Map([['cpu_ms', runs[tree].slice(-1)]]);
          },
        });
        const { gains } = await sampler.inTurns(
          side('before', base),
          side('after', file),
          (first) => first.gains.length > 0,
        );
        landed += gains.length;
        // The other rule sees one run of each: here, the last two.
        lowerOnce += Number(runs.after.at(-1) < runs.before.at(-1));
        for (const tree of ['before', 'after']) all[tree].push(...runs[tree]);
      }
      const mean = (values) => (values.reduce((sum, each) => sum + each) / values.length).toFixed(1);
      console.log(
        name.padEnd(44),
        `${landed} of ${CHANGES} land`.padEnd(28),
        `${bound}%`.padEnd(12),
        (isMet(landed) ? 'ok' : 'MISS').padEnd(5),
        `"one run is lower": ${lowerOnce}; mean ${mean(all.before)} -> ${mean(all.after)} ms;`,
        `${Math.round(all.after.length / CHANGES)} runs a change`,
      );
      if (!isMet(landed)) process.exitCode = 1;
    }
  });
}
