import { expect, test } from 'vitest';
import { completed } from '../../../src/spec/early-stop.ts';
import { readAnswersFile } from '../../../src/spec/read.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { STORED_PRESETS } from '../../support/stored-presets.js';

test.each(STORED_PRESETS)(
  'the spec that $release made from $name loads, and its discovery is not refused',
  ({ path }) => {
    const { spec, errors, openQuestions } = resolveAnswers(readAnswersFile(path));
    expect([...errors, ...openQuestions]).toEqual([]);
    expect(spec.target_discovery_command.map(completed)).toEqual(spec.target_discovery_command.map(({ run }) => run));
  },
);

const MAY_EDIT = { 'npm-audit': ['package.json', 'package-lock.json'], 'todo-checklist': ['**'] };

test.each(STORED_PRESETS)(
  'the spec that $release made from $name may edit only the settings that its job needs',
  ({ name, path }) => {
    expect(resolveAnswers(readAnswersFile(path)).spec.runtime.may_edit).toEqual(MAY_EDIT[name] ?? []);
  },
);
