import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { committedLoop } from './repository.js';

/** Each line of a file in src/ that starts with `bad:` is a finding of the rule that follows, and `broken` is a fatal one that hides the rest. */
const LINT = `#!/bin/bash
echo run >>~/lints
for file in src/*; do grep -Hn '^broken' "$file" || grep -Hn '^bad:' "$file"; done |
  jq -cRn '[inputs | split(":") | {file: .[0], line: (.[1] | tonumber), rule: (.[3] // "syntax"), message: "no", fatal: (.[2] == "broken")}]'`;

/** A worker's words for each of its batch's files, as `$file`. */
export const forEachFile = (command) => `while IFS= read -rd '' file; do ${command}; done <"$LOOP_BATCH_IDS"`;
export const drop = (rule, file = '"$LOOP_TARGET_ID"') => `sed -i '/^bad:${rule}/d' ${file}`;

/** A committed loop over `files`, which are given as their lines with spaces between. Its tests fail while a file holds `crash`. */
export async function findingsLoop(files, runtime, fields) {
  const sources = Object.entries(files).map(([name, lines]) => [
    `src/${name}`,
    `// ${name}\n${lines.replaceAll(' ', '\n')}\n`,
  ]);
  const project = await committedLoop(
    [],
    { ...(runtime?.sandbox && { writable: ['~/lints', '~/tests'] }), ...runtime },
    {
      files: { 'lint.sh': LINT, ...Object.fromEntries(sources) },
      fields: {
        target_discovery_command: { run: './lint.sh', format: 'findings' },
        target_identity_key: 'file',
        local_proxy_command: 'echo run >>~/tests; ! grep -r crash src',
        fail_condition_rule: { threshold: 1 },
        ...fields,
      },
    },
  );
  await project.sh('touch ~/lints ~/tests');
  /** The lines of a file in HOME, where commands in checkouts keep their notes. */
  project.notes = (name) => readFileSync(join(project.home, name), 'utf8').trimEnd().split('\n');
  return project;
}
