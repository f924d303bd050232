// What the property tests of landing and of working in place share.
import { join } from 'node:path';
import fc from 'fast-check';
import { withoutBubblewrap } from './bubblewrap.js';
import { ABSOLUTE_ACTIONS, ACTIONS, SHAPES, UNCOMMITTED } from './landing-menus.js';
import { ANSWERS, createProject } from './project.js';

export const CASES = Number(process.env.LANDING_CASES ?? 13);
export const SEED = Number(process.env.LANDING_SEED ?? 1);
/** Several cases run at once, and each may start the command seven times. */
export const PATIENCE = { timeout: 300_000 };
export const STACK_TRACE = /^\s+at .*:\d+/m;

const SCRIPTS = { ...ACTIONS, ...ABSOLUTE_ACTIONS };
const gate = (prefix) => `for file in ${prefix}-*; do [ ! -e "$file" ] || . "./$file"; done\n`;

/** Each worker's fix comes before its action with the number `fixAt`, or after them all. */
export function workersOf(actions) {
  const worker = fc.record({
    actions: fc.array(fc.constantFrom(...actions), { minLength: 1, maxLength: 4 }),
    fixAt: fc.option(fc.nat(4), { freq: 6 }),
  });
  return fc.record({ a: worker, b: worker });
}

export const someUncommitted = fc.subarray(Object.keys(UNCOMMITTED), { minLength: 1 });

/** A disk that fills within a command's first `steps`. With some room, short files can still be written. */
export const fillingDisk = (steps) =>
  fc.record({ step: fc.integer({ min: 1, max: steps }), room: fc.oneof(fc.constant(0), fc.nat(4096)) });

/** Every shape comes up in turn, so that even a short run has them all. */
export function sampleCases(scenario, count) {
  const shapes = Object.keys(SHAPES);
  return fc
    .sample(fc.noBias(scenario), { seed: SEED, numRuns: count })
    .map((each, index) => ({ index, shape: shapes[index % shapes.length], ...each }));
}

function scriptOf({ actions, fixAt }) {
  const lines = actions.map((name) => `(${SCRIPTS[name]})`);
  return (fixAt === null ? lines : lines.toSpliced(fixAt, 0, 'rm "todo/$ID"')).join('\n');
}

/** A repository with a person's things in it, and a loop whose targets are the files `todo/a` and `todo/b`. */
export async function createCase({ shape, workers, parallel, uncommitted, hasBubblewrap }, fields) {
  const { root = '.', init = '', script = '' } = SHAPES[shape];
  const worker = 'export ID=$(basename "$LOOP_TARGET_ID"); bash ~/"$ID"';
  const specWith = (more) => {
    const runtime = { worker, max_rounds: 1, parallel, ...fields.runtime, ...more };
    return JSON.stringify({ version: 2, root: '..', ...ANSWERS, ...fields, runtime });
  };
  const files = {
    'loops/todo.loop.yaml': specWith(),
    'todo/.keep': '',
    'todo/a': 'a',
    'todo/b': 'b',
    'docs/far': '',
    'check.sh': gate('checked'),
    'test.sh': gate('tested'),
    '.gitignore': '*.log\nnode_modules\n',
    notes: '',
    plan: '',
    old: 'old\n',
    unwanted: '',
  };
  const project = createProject();
  for (const [name, content] of Object.entries(files)) project.write(join(root, name), content);
  for (const [id, each] of Object.entries(workers)) project.write(`../home/${id}`, scriptOf(each));
  Object.assign(project.env, { PROJECT: project.dir, ROOT: project.path(root) });
  if (!hasBubblewrap) withoutBubblewrap(project);
  await project.sh(`
    git init -q ${init}; git add -A; git commit -qm first; git tag first
    git checkout -qb side; touch side; git add side; git commit -qm side; git checkout -q main
    for name in second third; do echo $name >$name; git add $name; git commit -qm $name; done
    ${script}
    cd "$ROOT"; echo stashed >>notes; git stash -q
    mkdir node_modules; echo user | tee node_modules/dependency secret.log >untracked
    ${uncommitted.map((name) => UNCOMMITTED[name].script).join('\n')}`);
  return Object.assign(project, {
    root,
    inRoot: { cwd: project.path(root) },
    addToRuntime: (more) => project.write(join(root, 'loops/todo.loop.yaml'), specWith(more)),
  });
}
