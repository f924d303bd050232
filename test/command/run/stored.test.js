import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, REPOSITORY } from '../../support/project.js';

// Each numbered folder is what one format version wrote, and is never edited: a finished run that left `stuck` and `blocked`,
// then a run that was killed in the second of three iterations on `halfway`.
const STORED = join(REPOSITORY, 'test/fixtures/stored');

test.each(readdirSync(STORED).filter((name) => /^v\d/.test(name)))(
  'the spec, ledger and journals of %s open, and the killed run carries on',
  async (version) => {
    const project = createProject({
      'todo/blocked': '',
      'todo/halfway': '',
      'todo/stuck': '',
      'work.sh': '#!/bin/sh\necho "$LOOP_TARGET_ID $LOOP_VAR_ITEM, $LOOP_VAR_CONTENT" >>ran\n',
    });
    cpSync(join(STORED, version), project.dir, { recursive: true });
    const [firstRun] = readdirSync(project.path('.loop/todo/runs')).sort();
    const ledger = project.read('.loop/todo/ledger.jsonl');

    const { stdout: report } = await project.cli(['report', '--run', firstRun], { reject: true });
    expect(report).toMatch(/It needs a signature.*It failed 2 times: no such table.*Fixed by the loop.*fixed/s);

    const { exitCode, stdout } = await project.cli(['run', '--json']);
    const statuses = Object.fromEntries(JSON.parse(stdout).targets.map(({ id, status }) => [id, status]));
    expect([exitCode, statuses]).toEqual([3, { blocked: 'blocked', halfway: 'resolved', stuck: 'stuck' }]);
    expect(project.lines('ran')).toEqual(['halfway 2, seen before the crash', 'halfway 3, seen before the crash']);
    expect(project.read('.loop/todo/ledger.jsonl').slice(0, ledger.length)).toBe(ledger);
  },
);
