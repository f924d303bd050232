import { join } from 'node:path';
import { ANSWERS } from '../test/support/project.js';
import { CLI, inScratch, printRatio, time } from './measure.js';
import { commitAll, sh, write } from './repository.js';

const SPEC = {
  ...ANSWERS,
  version: 2,
  target_discovery_command: { run: "grep -l '^var ' *.js", ok_exit_codes: [0, 1] },
  runtime: {
    repositories: 'ls -d r*/',
    land: { to: 'branch' },
    worker: `perl -pi -e 's/^var /const /' "$LOOP_TARGET_ID"`,
    parallel: 2,
  },
};

/** The time of a run that lands one change in each of `amount` repositories, with the report that ends it. */
function migrate(folder, amount) {
  const cwd = join(folder, String(amount));
  write(cwd, { 'todo.loop.yaml': JSON.stringify(SPEC), 'r1/index.js': 'var answer = 42;\n' });
  commitAll(join(cwd, 'r1'));
  sh(`for n in $(seq 2 ${amount}); do cp -R r1 r$n; done`, cwd);
  const ms = time([process.execPath, CLI, 'run', 'todo.loop.yaml'], { cwd });
  sh('set -e; for r in r*/; do git -C $r grep -q ^const loop/todo; done', cwd);
  return ms;
}

export default async function benchmarkRepositories(few = 10) {
  await inScratch((folder) => {
    const [peerValue, value] = [few, 10 * few].map((amount) => migrate(folder, amount));
    printRatio({
      name: `${10 * few} repositories, one change in each`,
      value,
      peer: `${few} of them`,
      peerValue,
      atMost: 12,
    });
  });
}
