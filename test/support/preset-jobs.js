import { mockGitHub } from './mock-github.js';
import { mockRegistry } from './mock-registry.js';
import { commitAll, nodeProject } from './node-project.js';
import { createProject } from './project.js';
import { withGo, withPyright, withToolchains } from './toolchains.js';

const NPM_TEST = { 'package.json': '{"type": "module", "scripts": {"test": "node a.js"}}' };
const ANSWER = { ...NPM_TEST, 'a.js': 'export const answer = 41;\n' };

// Loading the standard library would be most of tsc's time.
const TS_GLOBALS = 'Array<T> Boolean CallableFunction Function IArguments NewableFunction Number Object RegExp String';

function pythonProject(code) {
  const project = createProject({
    '.gitignore': '__pycache__/\n',
    'cart.py': code,
    'test_cart.py': 'from cart import total\n\n\ndef test_total():\n    assert total(2, 3) == 6\n',
  });
  return project;
}

const goProject = () =>
  withGo(
    createProject({
      'go.mod': 'module shop\n\ngo 1.21\n',
      'label.go':
        'package shop\n\nimport "fmt"\n\nfunc Label(name string) string {\n\treturn fmt.Sprintf("%d!", name)\n}\n',
    }),
  );

const pythonTotal = (type, operator) => `def total(a: int, b: int) -> ${type}:\n    return a ${operator} b\n`;

async function githubProject(state) {
  const github = await mockGitHub(state);
  const project = nodeProject([], ANSWER);
  await commitAll(project);
  await project.sh('git branch cart');
  await github.host(project);
  Object.assign(project.env, github.env);
  return Object.assign(project, { github });
}

const ciCheck = (conclusion) => ({
  __typename: 'CheckRun',
  name: 'test',
  status: 'COMPLETED',
  conclusion,
  startedAt: '2024-01-01T10:00:00Z',
  detailsUrl: 'https://github.localhost/acme/shop/actions/runs/1/job/42',
  checkSuite: { workflowRun: { event: 'pull_request', workflow: { name: 'CI' } } },
});

const FIX_AND_COMMIT = ['sed -i s/41/42/ a.js', 'npm test', 'git add a.js', 'git commit -m "Correct the answer"'];

/**
 * For each preset: a project with one target, and the `commands` with which an agent would fix it, all of which pass.
 * Afterwards `shown` is a command and what it has to print.
 */
export const PRESET_JOBS = {
  'bundle-size': {
    runtime: { improve: { direction: 'lower', goal: 35 } },
    project: () => nodeProject(['esbuild'], { 'index.js': 'export const answer = parseFloat("42");\n' }),
    commands: ['sed -i s/parseFloat// index.js', 'npx esbuild index.js --minify'],
    shown: ['git show HEAD:index.js', /= \("42/],
  },
  coverage: {
    runtime: { improve: { direction: 'higher', goal: 100 } },
    project: () =>
      nodeProject(['c8'], {
        'package.json': '{"type": "module", "scripts": {"test": "node --test"}}',
        'a.js': 'export function isOne(n) {\n  if (n === 1) {\n    return true;\n  }\n  return false;\n}\n',
        'a.test.js': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { isOne } from './a.js';
test('one', () => assert(isOne(1)));\n`,
        'draft.txt': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { isOne } from './a.js';
test('two', () => assert(!isOne(2)));\n`,
      }),
    commands: ['cp draft.txt b.test.js', 'npm test'],
    shown: ['git show HEAD:b.test.js', 'two'],
  },
  benchmark: {
    preset: 'benchmark=awk -f count.awk',
    runtime: { improve: { direction: 'lower', goal: 0.02, samples: 5 } },
    project: () => createProject({ 'count.awk': 'BEGIN { for (i = 0; i < 9e6; i += 1); print i }\n' }),
    commands: ['sed -i s/1/1e6/ count.awk'],
    shown: ['git show HEAD:count.awk', '1e6'],
  },
  eslint: {
    project: () =>
      nodeProject(['eslint'], {
        ...NPM_TEST,
        'eslint.config.js': "export default [{ rules: { 'no-var': 'error' } }];\n",
        'a.js': 'export var answer = 42;\n',
      }),
    commands: ['sed -i s/var/let/ a.js', 'npx eslint a.js', './node_modules/.bin/eslint a.js'],
    shown: ['git show HEAD:a.js', 'let answer'],
  },
  'tsc-errors': {
    project: () =>
      nodeProject(['tsc'], {
        'tsconfig.json': JSON.stringify({ compilerOptions: { noLib: true, types: [] }, include: ['*.ts'] }),
        'globals.d.ts': TS_GLOBALS.replace(/\S+/g, 'interface $& {}'),
        'a.ts': 'export const answer: string = 42;\n',
      }),
    commands: ['sed -i s/string/number/ a.ts', 'npx tsc --noEmit'],
    shown: ['git show HEAD:a.ts', 'number'],
  },
  'failing-tests': {
    project: () =>
      nodeProject(['vitest'], {
        'vitest.config.js': "export default { test: { pool: 'threads', globals: true } };\n",
        'a.js': ANSWER['a.js'],
        'a.test.js': "import { answer } from './a.js';\ntest('is right', () => expect(answer).toBe(42));\n",
      }),
    commands: ['sed -i s/41/42/ a.js', 'npx vitest run a.test.js'],
    shown: ['git show HEAD:a.js', '42'],
  },
  'npm-audit': {
    async project() {
      const registry = await mockRegistry({ leaky: {} });
      const manifest = { scripts: { test: 'node -r leaky -e 0' }, dependencies: { leaky: '1.0.0' } };
      const project = nodeProject([], { 'package.json': JSON.stringify(manifest) });
      Object.assign(project.env, { npm_config_registry: registry.url, npm_config_fetch_retries: '0' });
      await project.sh('npm install --package-lock-only --no-audit');
      return project;
    },
    commands: ['npm view leaky versions', 'npm install leaky@1.0.1', 'npm audit'],
    shown: ['git show HEAD:package-lock.json', 'leaky-1.0.1.tgz'],
  },
  ruff: {
    project: () => pythonProject(`import os\n${pythonTotal('int', '*')}`),
    commands: ['ruff check --fix cart.py', 'pytest test_cart.py'],
    shown: ['git show HEAD:cart.py | head -1', /^(?!import)/],
  },
  mypy: {
    project: () => pythonProject(pythonTotal('str', '*')),
    commands: ['sed -i s/str/int/ cart.py', 'mypy cart.py'],
    shown: ['git show HEAD:cart.py', '-> int'],
  },
  pytest: {
    project: () => pythonProject(pythonTotal('int', '+')),
    commands: ["sed -i 's/a + b/a * b/' cart.py", 'pytest -q test_cart.py::test_total'],
    shown: ['git show HEAD:cart.py', 'a * b'],
  },
  clippy: {
    project() {
      const project = createProject({
        '.gitignore': '/target\nCargo.lock\n',
        'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
        'src/lib.rs': 'pub fn pair(price: u32) -> u32 {\n    return price * 2;\n}\n',
      });
      return withToolchains(project);
    },
    commands: ["echo 'pub fn pair(price: u32) -> u32 {\n    price * 2\n}' >src/lib.rs", 'cargo clippy -- -D warnings'],
    shown: ['git show HEAD:src/lib.rs', '    price * 2\n'],
  },
  'go-vet': {
    project: goProject,
    commands: ['sed -i s/%d/%s/ label.go', 'gofmt -l .', 'go vet .'],
    shown: ['git show HEAD:label.go', '%s'],
  },
  'golangci-lint': {
    project: goProject,
    commands: ['sed -i s/%d/%s/ label.go', 'golangci-lint run'],
    shown: ['git show HEAD:label.go', '%s'],
  },
  biome: {
    project: () =>
      nodeProject(['biome'], { ...NPM_TEST, 'biome.json': '{}', 'a.js': 'export let answer = 42;\ndebugger;\n' }),
    commands: ["echo 'export const answer = 42;' >a.js", 'npx biome lint a.js'],
    shown: ['git show HEAD:a.js', 'const answer'],
  },
  pyright: {
    project: () => withPyright(pythonProject(pythonTotal('str', '*'))),
    commands: ['sed -i s/str/int/ cart.py', 'pyright cart.py'],
    shown: ['git show HEAD:cart.py', '-> int'],
  },
  'broken-links': {
    project: () => createProject({ 'README.md': 'See [the guide](old.md).\n', 'guide.md': '# Guide\n' }),
    commands: ['sed -i s/old/guide/ README.md', 'lychee README.md'],
    shown: ['git show HEAD:README.md', 'guide.md'],
  },
  shellcheck: {
    project: () => createProject({ 'greet.sh': '#!/bin/sh\ncd docs\n' }),
    commands: ['sed -i s/cd/ls/ greet.sh', 'shellcheck greet.sh'],
    shown: ['git show HEAD:greet.sh', 'ls docs'],
  },
  pattern: {
    preset: 'pattern=answer',
    project: () => nodeProject([], ANSWER),
    commands: ['git grep -n answer -- a.js', 'sed -i s/answer/result/ a.js', 'npm test -- --silent'],
    shown: ['git show HEAD:a.js', 'result'],
  },
  'failing-prs': {
    async project() {
      const pull = {
        number: 1,
        title: 'Add a cart',
        body: 'It holds things.',
        state: 'OPEN',
        ours: 'author',
        updatedAt: '2024-01-01T10:00:00Z',
        headRefName: 'cart',
        headRepository: { name: 'shop', viewerPermission: 'WRITE' },
        headRepositoryOwner: { login: 'acme' },
        isCrossRepository: false,
        comments: { nodes: [] },
        checks: [ciCheck('FAILURE')],
        files: [{ filename: 'a.js', status: 'modified', patch: '+export const answer = 41;' }],
      };
      const project = await githubProject({ pulls: { 1: pull } });
      project.github.onPush = () => Object.assign(pull, { checks: [ciCheck('SUCCESS')] });
      return project;
    },
    commands: ['gh pr checkout --detach 1', ...FIX_AND_COMMIT, 'git push origin HEAD:cart'],
    shown: ['git -C ~/origin.git show cart:a.js', '42'],
  },
  'labelled-issues': {
    project() {
      const issue = { number: 1, title: 'Wrong', body: 'Not 41.', state: 'OPEN', label: 'autofix' };
      return githubProject({ labels: ['autofix'], issues: { 1: { ...issue, linked: [], comments: [] } } });
    },
    commands: [
      'git fetch origin HEAD && git checkout --detach FETCH_HEAD',
      ...FIX_AND_COMMIT,
      'git push origin HEAD:refs/heads/issue-1',
      'gh pr create --head issue-1 --title "Correct the answer" --body "Closes #1"',
    ],
    shown: ['git -C ~/origin.git show issue-1:a.js', '42'],
  },
  'todo-checklist': {
    project: () => nodeProject([], { ...ANSWER, 'notes.txt': 'Hello\n', 'TODO.md': '- [ ] Make the notes Markdown\n' }),
    commands: ['git mv notes.txt notes.md', 'npm test', "sed -i 's/. . Make/[x] Make/' TODO.md"],
    shown: ['git show HEAD:notes.md', 'Hello'],
  },
  'sqlite-queue': {
    async project() {
      const project = createProject({ '.gitignore': 'queue.db\n' });
      // The trigger stands for the queue's own runner.
      await project.sh(`sqlite3 queue.db "CREATE TABLE jobs (id PRIMARY KEY, status, payload, last_error, finished_at);
        INSERT INTO jobs VALUES (1, 'dead', '{}', 'no route', 'monday');
        CREATE TRIGGER runner AFTER UPDATE ON jobs WHEN new.status = 'queued'
        BEGIN UPDATE jobs SET status = 'done', finished_at = 'tuesday'; END"`);
      return project;
    },
    commands: [`sqlite3 queue.db "UPDATE jobs SET status = 'queued' WHERE id = 1"`],
    shown: ['sqlite3 queue.db "SELECT status FROM jobs"', 'done'],
  },
};
