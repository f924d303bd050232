import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { prepareFile, writeFiles } from '../../../../src/author/artifacts/files.ts';
import { createProject } from '../../../support/project.js';

test('a failure at the last file puts the earlier ones back', () => {
  const project = createProject({ old: 'before', last: 'before' });
  const files = ['old', 'folder/new', 'last'].map((name) =>
    prepareFile({ path: project.path(name), content: 'after' }),
  );
  rmSync(project.path('last'));
  expect(() => writeFiles(files)).toThrow('Nothing was written');
  expect(readdirSync(project.dir)).toEqual(['old']);
  expect(project.read('old')).toBe('before');
});
