import { createProject } from './project.js';

/** A worker that runs one of `edits` in each round. */
export const byRound = (edits) =>
  `case $LOOP_ROUND in\n${edits.map((edit, at) => `${at + 1}) ${edit} ;;`).join('\n')}\nesac`;

/** A committed repository whose loop, `todo`, runs `./measure.sh`. */
export async function numberLoop(files, improve, edits, { runtime, ...fields } = {}) {
  const project = createProject(files);
  project.writeSpec({
    version: 2,
    target_discovery_command: { run: './measure.sh', format: 'metrics' },
    target_identity_key: 'name',
    fail_condition_rule: { threshold: 2 },
    ...fields,
    runtime: { improve, worker: byRound(edits), ...runtime },
  });
  await project.sh('git init -q && git add -A && git commit -qm start');
  project.run = async (...args) => {
    const { stdout, stderr, exitCode } = await project.cli(['run', '--json', ...args]);
    return { exitCode, stderr, ...(stdout && JSON.parse(stdout)) };
  };
  project.subjects = async (ref = 'HEAD') =>
    (await project.sh(`git log --reverse --format=%s ${ref}`)).split('\n').slice(1);
  return project;
}

/** Sets what `NOISY` measures, or one of `EXACT`'s numbers. */
export const set = (value, name = 'size') => `echo 'const ${name} = ${value};' >src/${name}.js`;

export const EXACT = {
  'measure.sh': '#!/bin/sh\nsed "s/const //; s/[=;]//g" src/*.js\n',
  'src/size.js': 'const size = 100;\n',
  'src/time.js': 'const time = 50;\n',
};

/** `size`, plus up to 2, plus what the machine's load adds. */
export const NOISY = {
  'measure.sh': '#!/bin/bash\necho "size $(($(tr -dc 0-9 <src/size.js) + RANDOM % 2 + ${LOAD:-0})).$RANDOM"\n',
  'src/size.js': 'const size = 100;\n',
};
