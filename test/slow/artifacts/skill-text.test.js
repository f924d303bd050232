import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { FORMAT_NAMES } from '../../../src/spec/formats.ts';
import { guardsSchema, PLAIN_GUARDS } from '../../../src/spec/guards.ts';
import { WRITE_MODES } from '../../../src/spec/schema.ts';
import { createProject } from '../../support/project.js';

const SOURCE = "exports.greet = (name) => ['Hello', name].join(', ');\n";

let skill;
let example;

beforeAll(async () => {
  const project = createProject();
  await project.cli(['skill', 'install']);
  skill = project.read('.agents/skills/create-loop/SKILL.md');
  [, example] = /```yaml\n(.*?)```/s.exec(skill);
});

test('every command in the skill runs, in order, on its example, and only the draft writes', async () => {
  const project = createProject({
    'src/a.js': `// TODO: greet\n${SOURCE}`,
    'test/a.test.js':
      "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst { greet } = require('../src/a.js');\ntest('greets', () => {\n  assert.equal(greet('you'), 'Hello, you');\n});\n",
    'package.json': '{"name":"a","scripts":{"test":"node --test"}}',
    '.gitignore': 'node_modules\n',
    'node_modules/dependency.js': '',
    'fix.sh': '#!/bin/sh\nsed -i /TODO/d "$LOOP_TARGET_ID"\n',
  });
  Object.assign(project.env, { npm_config_offline: 'true', npm_config_update_notifier: 'false' });
  await project.sh('git init -q && git add -A && git commit -qm start');
  const words = { ANSWERS: join(project.tmp, 'answers.yaml'), SLUG: 'clear-todos' };
  writeFileSync(words.ANSWERS, example);

  const commands = skill.match(/(?<=^|`)create-loop [^`\n]+/gm);
  expect(commands).toHaveLength(10);
  let isDrafted = false;
  for (const command of commands) {
    const [, ...args] = command.replace(/ANSWERS|SLUG/g, (word) => words[word]).split(' ');
    // The skill only names this one, which leaves no target for the audit that follows.
    if (args[0] === 'run') continue;
    const { exitCode, all } = await project.cli(args);
    expect(exitCode, `${command}\n${all}`).toBe(0);
    expect(all).not.toContain('warning:');
    isDrafted ||= args.includes('--sample');
    expect(project.exists('loops'), command).toBe(isDrafted);
  }
  expect((await project.cli(['run', '--worker', './fix.sh'])).exitCode).toBe(0);
  expect(project.read('src/a.js')).toBe(SOURCE);
});

test('what the skill must not decide comes back as an open question, in the keys that it names', async () => {
  const { success_criteria, write_mode, ...found } = parse(example);
  const input = JSON.stringify(found);
  const { exitCode, stdout } = await createProject().cli(['--answers', '-', '--dry-run', '--json'], { input });
  const report = JSON.parse(stdout);
  expect(exitCode).toBe(2);
  expect(report.open_questions.map(({ field }) => field)).toEqual(['success_criteria', 'write_mode']);
  for (const key of ['ok', 'errors', 'open_questions', 'summary', 'warnings', 'files']) {
    expect(skill).toContain(`\`${key}\``);
    expect(report).toHaveProperty(key);
  }
});

test('it names every format, and only guards that a spec takes', () => {
  for (const name of [...FORMAT_NAMES, ...PLAIN_GUARDS]) expect(skill).toContain(`| \`${name}\` |`);
  const withValues = skill.match(/(?<=`)\{\w+: [^`]+/g).map((guard) => parse(guard));
  expect(guardsSchema.parse(withValues).map(({ name }) => name)).toEqual(['only', 'only', 'max_lines', 'review']);
});

test('the write modes and runtime keys that it names are the real ones', async () => {
  const { properties } = JSON.parse((await createProject().cli(['schema'])).stdout);
  for (const mode of WRITE_MODES) expect(skill).toContain(`\`${mode}\``);
  for (const key of skill.match(/(?<=`runtime\.)\w+/g)) expect(properties.runtime.properties).toHaveProperty(key);
});

test('it asks what a loop on live data must know, and offers more for work that recurs', async () => {
  for (const words of ['with `when`', 'with `command`', 'runtime.safe_to_repeat', 'runtime.health', 'runtime.notify'])
    expect(skill).toContain(words);
  const offers = skill.match(/(?<=`)(?:run|workflow|check|pilot) SLUG[^`]*/g).map((offer) => offer.split(' '));
  expect(offers.map(([command]) => command)).toEqual(['run', 'workflow', 'check', 'pilot']);
  for (const [command, , flag = 'Usage'] of offers)
    expect((await createProject().cli([command, '--help'])).stdout).toContain(flag);
});
