import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { ANSWERS } from '../test/support/project.js';
import { CLI, ENV, inScratch, printRatio } from './measure.js';
import { commitAll, sh, write } from './repository.js';

const PACKAGE = 'lodash@4.17.21';
const FILES = 40;

/** The worker and the tests do real work, and are then padded to the time of an agent's turn and of a small suite. */
const scriptsFor = (files, breaks) => ({
  'fix.sh': `sleep 1.5 &
sed -i.old 's/^var /const /' "$1" && rm "$1.old"
case " ${breaks.join(' ')} " in *" $1 "*) sed -i.old 's/^module.exports = /module.export = /' "$1" && rm "$1.old" ;; esac
wait`,
  'test.js': `const assert = require('node:assert');
setTimeout(() => {}, 4000 - performance.now());
process.on('exit', () => { for (const file of ${JSON.stringify(files)}) assert.equal(typeof require('./' + file), 'function', file); });`,
});

function createProject(folder, name, { hasBreaks, runtime }) {
  const cwd = join(folder, name);
  mkdirSync(cwd);
  sh(`tar xzf ../*.tgz --strip-components=1`, cwd);
  const files = globSync('[a-z]*.js', { cwd })
    .filter((file) => /^var .*= require.*^function /ms.test(readFileSync(join(cwd, file), 'utf8')))
    .sort()
    .slice(0, FILES);
  const breaks = hasBreaks ? files.filter((_, index) => index % 10 === 4) : [];
  const list = `grep -l '^var ' ${files.join(' ')}`;
  const spec = {
    ...ANSWERS,
    target_discovery_command: { run: list, ok_exit_codes: [0, 1] },
    local_proxy_command: 'node test.js',
    ...(hasBreaks && { fail_condition_rule: { threshold: 2 } }),
    runtime: { worker: 'bash fix.sh "$LOOP_TARGET_ID"', ...runtime },
  };
  write(cwd, { ...scriptsFor(files, breaks), 'todo.loop.yaml': JSON.stringify(spec) });
  commitAll(cwd);
  return { cwd, list, breaks };
}

/** The milliseconds that a command takes to commit every change that breaks nothing, and no other. */
async function timeToFinish({ cwd, list, breaks }, [file, ...args]) {
  const options = { cwd, env: ENV, reject: false };
  const { durationMs, stderr } = await execa(file, args, options);
  const { stdout } = await execa('bash', ['-c', `git rev-list --count start..; ${list}`], options);
  if (stdout !== [FILES - breaks.length, ...breaks].join('\n')) throw new Error(`It left:\n${stdout}\n${stderr}`);
  return durationMs;
}

function shellLoop(project) {
  const loop = `for f in $(${project.list}); do bash fix.sh "$f"; node test.js && git commit -qam "$f" || git checkout -q .; done`;
  return timeToFinish(project, ['bash', '-c', loop]);
}

const CASES = [
  { name: '40 files, with default settings', atMost: 0.5 },
  { name: 'the same, 4 at once', runtime: { parallel: 4 }, atMost: 0.25 },
  { name: 'the same, 1 at once, 1 change in 10 bad', hasBreaks: true, atMost: 0.8 },
];

export default async function benchmarkShellLoop() {
  await inScratch(async (folder) => {
    sh(`npm pack --silent ${PACKAGE}`, folder);
    const projects = CASES.map((each, index) => createProject(folder, `ours-${index}`, each));
    // The two shell loops mostly sleep, so they run beside the cases.
    const peers = [false, true].map((hasBreaks) => createProject(folder, `peer-${hasBreaks}`, { hasBreaks }));
    const peerTimes = Promise.all(peers.map(shellLoop));
    const times = [];
    for (const project of projects)
      times.push(await timeToFinish(project, [process.execPath, CLI, 'run', 'todo.loop.yaml']));
    for (const [index, { name, hasBreaks = false, atMost }] of CASES.entries())
      printRatio({
        name,
        value: times[index],
        peer: 'the shell loop',
        peerValue: (await peerTimes)[Number(hasBreaks)],
        atMost,
      });
  });
}
