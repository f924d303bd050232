import { readdirSync } from 'node:fs';
import { RUN, writeOneRoundLoop } from './attempts.js';
import { CLI, inScratch, medians, printRatio, time } from './measure.js';

const TARGETS = 10_000;
const VIEWS = { terminal: [], JSON: ['--json'], Markdown: ['--markdown'], HTML: ['--html', 'report.html'] };

export default async function benchmarkReport() {
  await inScratch((cwd) => {
    writeOneRoundLoop(cwd, TARGETS, { worker: 'seq 40', parallel: 8 });
    time(RUN, { cwd });
    const [run] = readdirSync(`${cwd}/.loop/todo/runs`);
    const reports = Object.entries(VIEWS).map(([view, flags]) => [
      view,
      [process.execPath, CLI, 'report', 'todo.loop.yaml', ...flags],
    ]);
    const jq = ['jq', '-c', '.', `.loop/todo/runs/${run}/journal.jsonl`];
    const times = medians({ jq, ...Object.fromEntries(reports) }, { cwd });
    for (const view of Object.keys(VIEWS)) {
      const name = `report of 10,000 targets, ${view}`;
      printRatio({ name, value: times[view], peer: 'jq -c .', peerValue: times.jq, atMost: 5 });
    }
  });
}
