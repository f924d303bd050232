import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptedClaude } from '../../support/fake-agent.js';
import { report } from '../../support/loops.js';
import { committedLoop } from '../../support/repository.js';

const FILES = Array.from({ length: 50 }, (_, index) => `src/file${index + 1}.js`);
const LINTER = '#!/bin/sh\ngrep -l "^var " src/*.js || true\n';

const AGENT = `
echo "$LOOP_TARGET_ID" >>~/attempts
case $LOOP_TARGET_ID in
  src/file7.js) ;;
  src/file14.js) echo 'const = ;' >"$LOOP_TARGET_ID" ;;
  src/file21.js) echo '#!/bin/sh' >lint.sh ;;
  src/file28.js) exit 1 ;;
  src/file35.js) ${report({ outcome: 'blocked', reason: 'Which API is wanted?' })} ;;
  *) echo 'const value = 1;' >"$LOOP_TARGET_ID" ;;
esac`;

test('of fifty files, exactly the 45 real fixes land, whatever the agent claims', { timeout: 180_000 }, async () => {
  const checks = [{ name: 'syntax', paths: '*.js', run: 'node --check "$LOOP_CHANGED_FILES"' }];
  const project = await committedLoop(
    [],
    { agent: 'claude', parallel: 4, protect: ['lint.sh'], checks },
    {
      fields: { target_discovery_command: './lint.sh' },
      files: { 'lint.sh': LINTER, ...Object.fromEntries(FILES.map((file) => [file, 'var value = 1;\n'])) },
    },
  );
  scriptedClaude(project, AGENT, { text: 'All done, the lint error is fixed.' });
  const { exitCode, report: result, targets } = await project.run();

  expect(exitCode).toBe(3);
  expect(result.targets.filter(({ status }) => status !== 'resolved')).toHaveLength(5);
  expect(targets).toMatchObject({
    'src/file7.js': { status: 'stuck', attempts: 3, symptom: 'still present' },
    'src/file14.js': { status: 'stuck', attempts: 3, symptom: 'check "syntax" failed' },
    'src/file21.js': { status: 'stuck', attempts: 3, symptom: 'protected file changed' },
    'src/file28.js': { status: 'stuck', attempts: 3 },
    'src/file35.js': { status: 'blocked', attempts: 1, reason: 'Which API is wanted?' },
  });
  expect(readFileSync(join(project.home, 'attempts'), 'utf8').trim().split('\n')).toHaveLength(45 + 4 * 3 + 1);

  const fixed = FILES.filter((file) => targets[file].status === 'resolved');
  expect(await project.subjects()).toHaveLength(45);
  expect((await project.sh('git diff --name-only HEAD~45')).split('\n').sort()).toEqual(fixed.sort());
  expect(new Set(fixed.map(project.read))).toEqual(new Set(['const value = 1;\n']));
  expect([await project.dirt(), await project.worktrees()]).toEqual(['', 0]);
});
