import { expect, test } from 'vitest';
import { auditPreset, commitAll, discover, generatePreset, runPreset } from '../../support/node-project.js';
import { createProject } from '../../support/project.js';

const GREET = '#!/bin/sh\necho Hello $1\n';

test('scripts are found by name or by first line, a fix lands, and no shortcut does', async () => {
  const project = createProject({
    Makefile: 'test:\n\tsh tests/test_greet.sh\n',
    'bin/greet': GREET,
    'bin/other': '#!/usr/bin/env python3\nprint($1)\n',
    '-a b.sh': GREET,
    'tests/test_greet.sh':
      '#!/bin/sh\nset -e\ntest "$(bin/greet you)" = "Hello you"\ntest "$("./-a b.sh" me)" = "Hello me"\n',
  });
  await commitAll(project);
  await generatePreset(project, 'shellcheck', {
    worker: `printf %s '${GREET.replace('$1', '"$1"')}' >"$LOOP_TARGET_ID"`,
  });

  expect(await auditPreset(project)).toEqual({ lands: [], notApplicable: [] });
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, landed: ['-a b.sh', 'bin/greet'] });
});

test('with no script to check, the discovery fails', async () => {
  const project = createProject({ 'README.md': '' });
  await commitAll(project);
  await generatePreset(project, 'shellcheck');
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('No files specified') });
});
