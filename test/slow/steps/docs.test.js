import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { fakeCli, scriptedClaude } from '../../support/fake-agent.js';
import { ANSWERS, createProject, REPOSITORY } from '../../support/project.js';
import { serve } from '../../support/steps.js';

const page = (name) => readFileSync(join(REPOSITORY, 'docs', name), 'utf8');
const blocksIn = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, block]) => block);

const SECTIONS = Object.fromEntries(
  ['steps.md', 'step-kinds.md'].flatMap((name) =>
    page(name)
      .split(/^#+ /m)
      .map((section) => [section.split('\n', 1)[0], section]),
  ),
);

const script = (body) => `#!/usr/bin/env bash\n${body}\n`;

const FILES = {
  'todo/a': '',
  'queue/job1': '',
  'queue/job2': '',
  'accounts.csv': 'id;plan\r\n007;team\r\n008;free\r\n',
  'prompts/plan.md': blocksIn(SECTIONS.agent, 'markdown')[0],
  'failing-tests.sh': script(`echo '["sum.test", "big.slow"]'`),
  'coverage.sh': script(`echo '{"percent": 75, "files": ["src/a.js"]}'`),
  'version.sh': script('echo 1.2.3'),
  'ci-state.sh': script('echo green'),
  'add-tests.sh': script('echo added >>calls'),
  'use.sh': script('echo "$1" >>calls'),
  'build.sh': script('echo "built $1" | tee -a builds'),
  'drain-one.sh': script('job=$(ls queue | head -1); rm "queue/$job"; echo "$job" >>calls'),
  'gate.sh': script(
    'if test -e tried; then echo pass | tee -a calls; else touch tried; echo red | tee -a calls; false; fi',
  ),
};

/** For each example, by its heading: the lines that it leaves in files, and how its attempt ends if not well. */
const RESULTS = {
  'A first example': { calls: ['Fix sum.test. Last time: ', 'red', 'Fix sum.test. Last time: red', 'pass'] },
  'Values and variables': { 'notes.txt': ['a needs 1.2.3'] },
  Conditions: { calls: ['added'] },
  Templates: { calls: ['Fix these tests in a:', '- sum.test', '- big.slow'] },
  Failures: { calls: ['Make the gate pass. ', 'red', 'Make the gate pass. red', 'pass'] },
  run: { 'coverage.json': ['{"percent":75,"files":["src/a.js"]}'] },
  agent: { calls: ['Plan a fix for a. Change nothing yet.', 'Now carry out the plan.'] },
  'A structured reply': { 'notes.txt': ['flaky'] },
  check: { ending: { symptom: 'assertion failed: output.percent >= 80' } },
  blocked: { ending: { outcome: 'blocked', reason: 'The migration for a needs a review.' } },
  for_each: { 'builds.json': ['["built api","built web"]'] },
  repeat: { 'tries.json': ['[null,"pass","pass"]'] },
  while: { calls: ['job1', 'job2'] },
  repeat_until: { calls: ['red', 'pass'] },
  sequence: { builds: ['built api', 'built web'] },
  parallel: { 'notes.txt': ['built api, built web'] },
  tap: { 'notes.txt': ['polled', 'merged'] },
  switch: { 'notes.txt': ['merged'] },
  approve: { ending: { outcome: 'held', reason: 'Drop the old table of a?' } },
  retry: { calls: ['red', 'pass'] },
  try: { 'notes.txt': ['rolled back after red', 'unlocked'] },
  'Lists, ranges and variables': { calls: ['api', 'web', '10', '5', 'big.slow'] },
  Commands: { calls: ['job1', 'job2', '{"number":8}'] },
  Files: { calls: ['{"id":"007","plan":"team"}'] },
  HTTP: { calls: ['POST /search?queue=a {"state":"dead"} Bearer dummy-token'] },
};

/** The section's example goes into a spec as it is written. Nothing in it removes the target. */
function projectFor(heading) {
  const [example] = blocksIn(SECTIONS[heading], 'yaml');
  const spec = `${stringify({ version: 1, root: '..', ...ANSWERS })}runtime:\n${example.replace(/^(?=.)/gm, '  ')}`;
  const project = createProject({ ...FILES, 'loops/todo.loop.yaml': spec });
  scriptedClaude(project, 'echo "$prompt" >>calls', { structured_output: { flaky: true } });
  fakeCli(project, 'npx', 'test "$*" = "vitest run sum.test" && ./gate.sh');
  fakeCli(project, 'gh', `echo '[{"number": 7}, {"number": 8}]'`);
  return project;
}

describe('the examples', () => {
  it('are all run here', () => {
    const headings = Object.entries(SECTIONS).flatMap(([heading, text]) => blocksIn(text, 'yaml').map(() => heading));
    expect(headings.sort()).toEqual([...Object.keys(RESULTS), 'Validation'].sort());
  });

  it.each(Object.entries(RESULTS))('%s', async (heading, { ending = { symptom: 'still present' }, ...files }) => {
    const queue = await serve(({ method, url, body, headers }) => ({
      body: { data: { jobs: [`${method} ${url} ${body} ${headers.authorization}`] } },
    }));
    const project = projectFor(heading);
    const env = { QUEUE_URL: queue.url, QUEUE_TOKEN: 'dummy-token' };
    const { stderr } = await project.cli(['run', '--max-rounds', '1'], { env });
    expect(stderr).not.toContain('warning');
    expect(project.ledger(), stderr).toMatchObject([ending]);
    for (const [name, lines] of Object.entries(files)) expect(project.lines(name)).toEqual(lines);
  });

  it('Validation', async () => {
    const { stderr } = await projectFor('Validation').cli(['validate', 'loops/todo.loop.yaml']);
    expect(`${stderr}\n`).toBe(blocksIn(SECTIONS.Validation, 'text')[0]);
  });
});

describe('the lists of fields', () => {
  const documented = (...headings) =>
    headings.flatMap((heading) =>
      [...SECTIONS[heading].matchAll(/^- (`.*?`): /gm)].flatMap(([, cell]) => cell.match(/\w+/g)),
    );

  /** The keys that a schema takes at any depth, but for those of a source, which has a section of its own. */
  function keysOf({ properties = {}, anyOf = [], items }) {
    const own = Object.entries(properties).flatMap(([key, inner]) => [key, ...(key === 'in' ? [] : keysOf(inner))]);
    return [...own, ...[...anyOf, ...(items ? [items] : [])].flatMap(keysOf)];
  }
  // The published schema, which another test keeps equal to the code, has a form for each kind and one for plugins.
  const schema = JSON.parse(readFileSync(join(REPOSITORY, 'schemas/answers.schema.json'), 'utf8'));
  const forms = schema.definitions.step.anyOf.filter(({ required }) => required);
  const kinds = Object.fromEntries(forms.map((form) => [form.required[0], form]));

  it.each(Object.keys(kinds))('give %s an example and exactly its fields', (name) => {
    expect(RESULTS).toHaveProperty(name);
    const taken = keysOf(kinds[name]);
    const shared = taken.includes('skip_if') ? ['Every step', 'Every loop'] : ['Every step'];
    expect(new Set([name, ...documented(name, ...shared)])).toEqual(new Set(taken));
  });

  it('give exactly the fields of a source', () => {
    const source = kinds.for_each.properties.for_each.properties.in;
    expect(new Set(documented('Sources', 'HTTP'))).toEqual(new Set(keysOf(source)));
  });
});
