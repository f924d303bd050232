import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { ANSWERS } from '../test/support/project.js';
import { eventTimes } from './attempts.js';
import { CLI, inScratch, printRatio, time } from './measure.js';
import { commitAll, sh, write } from './repository.js';

const PACKAGE = 'lodash@4.17.21';
const FIX = `perl -pi -e 's/^var /const /'`;

/** `copies` of the package, about 1,050 files each, in the first of which `changes` files are to be fixed. */
function createProject(folder, name, { changes, copies = 1, ledgerRows = 0 }) {
  const cwd = join(folder, name);
  for (let copy = 0; copy < copies; copy++) {
    mkdirSync(join(cwd, String(copy)), { recursive: true });
    sh(`tar xzf ../../*.tgz --strip-components=1`, join(cwd, String(copy)));
  }
  const files = globSync('0/_*.js', { cwd })
    .concat(globSync('0/[a-z]*.js', { cwd }))
    .filter((file) => /^var .*= require.*^function /ms.test(readFileSync(join(cwd, file), 'utf8')))
    .slice(0, changes);
  const spec = {
    ...ANSWERS,
    target_discovery_command: { run: `grep -l '^var ' ${files.join(' ')}`, ok_exit_codes: [0, 1] },
    runtime: { isolation: 'worktree', worker: `${FIX} "$LOOP_TARGET_ID"` },
  };
  write(cwd, { 'todo.loop.yaml': JSON.stringify(spec) });
  commitAll(cwd);
  const row = (_, index) =>
    `${JSON.stringify({ ts: '2026-01-01T00:00:00Z', target: `old/${index}.js`, outcome: 'resolved' })}\n`;
  write(cwd, { '.loop/todo/ledger.jsonl': Array.from({ length: ledgerRows }, row).join('') });
  return { cwd, files };
}

function land({ cwd, files }) {
  const ms = time([process.execPath, CLI, 'run', 'todo.loop.yaml'], { cwd });
  sh(`test "$(git rev-list --count start..)" = ${files.length}`, cwd);
  return ms;
}

/** From when the first change has landed, by which time the checkouts have been made, until the last has. */
function afterSetUp(project) {
  land(project);
  const times = eventTimes(project.cwd, 'landed');
  return times.at(-1) - times[0];
}

export default async function benchmarkLanding() {
  await inScratch((folder) => {
    sh(`npm pack --silent ${PACKAGE}`, folder);
    const [ours, peer] = ['ours', 'peer'].map((name) => createProject(folder, name, { changes: 300 }));
    const peerValue = sh(`for f in ${peer.files.join(' ')}; do ${FIX} "$f"; git commit -qam "$f"; done`, peer.cwd);
    printRatio({ name: '300 changes, with no tests', value: land(ours), peer: 'git commit for each', peerValue });

    const sizes = {
      small: { copies: 2, ledgerRows: 1000 },
      files: { copies: 19, ledgerRows: 1000 },
      rows: { copies: 2, ledgerRows: 100_000 },
    };
    const ms = Object.fromEntries(
      Object.entries(sizes).map(([name, size]) => [
        name,
        afterSetUp(createProject(folder, name, { changes: 11, ...size })),
      ]),
    );
    printRatio({
      name: '10 changes among 20,000 files',
      value: ms.files,
      peer: 'among 2,000',
      peerValue: ms.small,
      atMost: 2,
    });
    printRatio({
      name: '10 changes, 100,000 ledger rows',
      value: ms.rows,
      peer: '1,000 rows',
      peerValue: ms.small,
      atMost: 2,
    });
  });
}
