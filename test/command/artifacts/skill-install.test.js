import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withChecksum } from '../../../src/author/artifacts/checksum.ts';
import { createProject } from '../../support/project.js';

const SKILL = 'skills/create-loop/SKILL.md';
const [SHARED, CLAUDE] = [`.agents/${SKILL}`, `.claude/${SKILL}`];

const install = (project, ...flags) => project.cli(['skill', 'install', ...flags]);

test('both copies are written, and one that was saved with a BOM and CRLF is still the same', async () => {
  const project = createProject();
  expect((await install(project)).stdout).toContain(`Wrote ${SHARED}\nWrote ${CLAUDE}\n`);
  expect(project.read(CLAUDE)).toBe(project.read(SHARED));
  expect(readdirSync(project.home)).toEqual(['.gitconfig']);

  project.write(CLAUDE, `\uFEFF${project.read(CLAUDE).replaceAll('\n', '\r\n')}\r\n`);
  expect((await install(project)).stdout).toContain(`Unchanged ${SHARED}\nUnchanged ${CLAUDE}\n`);
});

test("an earlier version's skill is upgraded", async () => {
  const project = createProject({ [CLAUDE]: withChecksum('Older advice.', 'markdown') });
  expect((await install(project)).stdout).toContain(`Updated ${CLAUDE}`);
  expect(project.read(CLAUDE)).toBe(project.read(SHARED));
});

test.each([
  ['edited', withChecksum('Older advice.', 'markdown').replace('Older', 'My')],
  ['written', 'My own skill.\n'],
])('a skill that was %s by hand stops both copies, until --force', async (_how, mine) => {
  const project = createProject({ [CLAUDE]: mine });
  const { exitCode, stderr } = await install(project);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(new RegExp(`^${CLAUDE} .*by hand.*--force`, 's'));
  expect(project.read(CLAUDE)).toBe(mine);
  expect(project.exists('.agents')).toBe(false);

  expect((await install(project, '--force')).exitCode).toBe(0);
  expect(project.read(CLAUDE)).toBe(project.read(SHARED));
});

test('a file where a folder belongs is named, and nothing is written', async () => {
  const project = createProject({ '.claude': '' });
  const { exitCode, stderr } = await install(project);
  expect([exitCode, readdirSync(project.dir)]).toEqual([2, ['.claude']]);
  expect(stderr).toContain('not a folder');
});

test('folders that are linked to each other get one copy', async () => {
  const project = createProject({ '.agents/skills/.keep': '' });
  mkdirSync(project.path('.claude'));
  symlinkSync('../.agents/skills', project.path('.claude/skills'));
  expect((await install(project)).stdout.match(/^Wrote/gm)).toHaveLength(1);
  expect(project.read(CLAUDE)).toContain('name: create-loop');
});

test('--user writes under HOME, or where CLAUDE_CONFIG_DIR says, and not in the project', async () => {
  const project = createProject();
  await project.cli(['skill', 'install', '--user'], { env: { CLAUDE_CONFIG_DIR: join(project.home, 'work') } });
  const written = [SHARED, CLAUDE, `work/${SKILL}`].map((path) => existsSync(join(project.home, path)));
  expect(written).toEqual([true, false, true]);
  expect(readdirSync(project.dir)).toEqual([]);
});
