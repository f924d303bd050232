import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ANSWERS } from '../test/support/project.js';
import { CLI, inScratch, medians, printRatio } from './measure.js';

const SIZE = 100_000;
const FAILING_TARGETS = 40_000;

/** Pull requests, a tenth of them listed twice, and a ledger of as many failures. */
function writeInput(folder) {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
  const records = Array.from({ length: SIZE }, (_, n) => ({
    number: n % (SIZE * 0.9),
    title: `Fix the thing that broke in module ${n}`,
    headRefName: `fix/module-${n}`,
    author: { login: `user${random(50)}` },
  }));
  const rows = Array.from({ length: SIZE }, (_, n) => ({
    ts: '2026-01-02T03:04:05Z',
    target: String(n < FAILING_TARGETS ? n : random(FAILING_TARGETS)),
    outcome: 'failed',
    symptom: `check ${random(3)} is red`,
  }));
  writeFileSync(join(folder, 'records.json'), JSON.stringify(records));
  writeFileSync(join(folder, 'ledger.jsonl'), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const answers = { ...ANSWERS, target_discovery_command: 'cat records.json', target_identity_key: 'number' };
  writeFileSync(join(folder, 'answers.json'), JSON.stringify(answers));
}

export default async function benchmarkCheck() {
  await inScratch((cwd) => {
    writeInput(cwd);
    const node = process.execPath;
    const start = medians(
      { bare: [node, '-e', '0'], generate: [node, CLI, '--answers', 'answers.json', '--force'] },
      { cwd, runs: 15 },
    );
    printRatio({ name: 'generate', value: start.generate, peer: 'node -e 0', peerValue: start.bare, atMost: 5 });

    const flags = ['--state-file', 'ledger.jsonl', '--json'];
    const { jq, check, driver } = medians(
      {
        jq: ['jq', '-c', '.', 'records.json', 'ledger.jsonl'],
        check: [node, CLI, 'check', ...flags],
        driver: ['bash', 'loops/todo-driver.sh', ...flags],
      },
      { cwd, runs: 3 },
    );
    const peer = { peer: 'jq -c .', peerValue: jq };
    printRatio({ name: 'check, 100,000 records and ledger rows', value: check, ...peer, atMost: 1.5 });
    printRatio({ name: 'driver, 100,000 records and ledger rows', value: driver, ...peer, atMost: 8 });
  });
}
