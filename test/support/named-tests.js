import { findingsLoop } from './findings.js';

/** Each line of a file in tests/ is a test: a name, and the command that must pass. It prints JUnit XML. */
const RUNNER = `#!/bin/bash
echo run >>~/tests
echo '<testsuite>'
for file in tests/*; do
  while read -r name command; do
    echo "<testcase file='$file' name='$name'>"
    (eval "$command") >/dev/null 2>&1 || { echo "<failure message='$name went wrong'/>"; failed=1; }
    echo '</testcase>'
  done <"$file"
done
echo '</testsuite>'
exit \${failed:-0}`;

export const NAMED = { run: './test.sh', format: 'junit' };

/** A test's command that fails on these runs of the tests, counted from 1. */
export const failsOnRuns = (pattern) => `! [[ $(wc -l <~/tests) =~ ^(${pattern})$ ]]`;

/** A `findingsLoop` whose local proxy names its `tests`, which are given by file. */
export async function loopWithTests(files, tests, runtime, fields) {
  const project = await findingsLoop(files, runtime, { local_proxy_command: NAMED, ...fields });
  project.write('test.sh', RUNNER);
  for (const [file, lines] of Object.entries(tests)) project.write(`tests/${file}`, `${lines.join('\n')}\n`);
  await project.sh('git add -A && git commit -q --amend -m start');
  return project;
}
