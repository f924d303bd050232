import { expect, test } from 'vitest';
import { Store } from '../../../src/state/store.ts';
import { createProject } from '../../support/project.js';

test.each([
  ['that a full disk left empty is written again', '', '*\n'],
  ['that a person has edited is kept', 'runs\n', 'runs\n'],
])("the state's ignore file %s", (_, before, after) => {
  const project = createProject({ '.loop/.gitignore': before });
  new Store(project.dir, 'todo').prepare();
  expect(project.read('.loop/.gitignore')).toBe(after);
});
