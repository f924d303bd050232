import { expect, test } from 'vitest';
import { faultOf } from '../../../../src/judge/gates/settings.ts';
import { kindByName } from '../../../../src/judge/settings/names.ts';
import { scriptsRunBy } from '../../../../src/judge/settings/scripts.ts';
import { DISCOVERY_SCRIPT, settingsIn } from '../../../../src/judge/settings/settings.ts';

const words = (text) => text.split(/\s+/).filter(Boolean);
const treeOf = (files) => ({
  paths: new Set(Object.keys(files)),
  links: Object.keys(files).filter((path) => path === '.lintrc'),
  read: async (path) => files[path] ?? '',
  search: async (word) => Object.keys(files).filter((path) => files[path].includes(word)),
});
const manifest = (scripts) => JSON.stringify({ scripts });

test.each(
  words(`biome.json src/BIOME.JSONC .golangci.yml a/ruff.toml setup.cfg tox.ini pom.xml .gitignore src/.eslintrc .cargo/config
  .github/workflows/ci.yml package-lock.json yarn.lock go.mod go.sum requirements-dev.txt requirements/test.txt Makefile
  Dockerfile build.gradle.kts CMakeLists.txt setup.py eslint.config.mjs web/vite.config.ts webpack.config.prod.js karma.conf.js
  jest.setup.ts src/setupTests.tsx test/setup.js tests/unit/conftest.py sitecustomize.py build.rs a.pth shellcheckrc`),
)('%s is a setting, new or old', (path) => {
  expect([kindByName(path, true), kindByName(path, false)]).toEqual([expect.any(String), expect.any(String)]);
});

test.each(
  words(`src/config.js src/setup.js app/settings.py src/json.py README.md TODO.md docs/index.rst test/a.test.js src/lock.rs
  makefile/parser.go src/build.js config.json/read.js src/requirements.py src/user.data.ts src/account-setup.ts
  tests/README.md test/helpers/db.rb`),
)('%s is not', (path) => {
  expect(kindByName(path, false)).toBeUndefined();
});

test.each(
  words(
    'test/fixtures/a.js __snapshots__/a.test.js.snap pkg/testdata/out.txt a.golden src/__mocks__/fs.js tests/data/out.txt test/cases.csv tests/files/a.sql',
  ),
)('%s may be added, and not changed', (path) => {
  expect([kindByName(path, true), kindByName(path, false)]).toEqual([undefined, 'a fixture or a snapshot']);
});

const MAKEFILE = `PY := python3\n.PHONY: all\nall: lint\nlint: prepare ; ./inline.sh\n\t@$(PY) tools/lint.py \\\n\t  src/a.py\n\nprepare:\n\t-$(MAKE) -C sub gen\nother:\n\t./other.sh\n`;

test.each([
  ['./size.sh src/a.js | sort', {}, 'size.sh'],
  ['FOO=1 timeout 30s env -u X bash -eo pipefail "ci/run.sh" <TODO.md', {}, 'ci/run.sh'],
  ['out=$(node --require ./hook.js count.js src/a.js); echo "$out"', {}, 'hook.js count.js'],
  ['if true; then for a in 1; do uv run --with x python -W error check.py; done; fi', {}, 'check.py'],
  ["sh -c 'cd web && ../lint'", {}, 'lint ../lint'],
  ['awk -f count.awk src/a.js; jq -rf pick.jq data', {}, 'count.awk pick.jq'],
  [
    'npx eslint -c lint/rules.js --ignore-path=skip.txt src; git grep -nf words; wc -c src/a.js',
    {},
    'lint/rules.js skip.txt words',
  ],
  ['find src -name "*.js" -exec ./check {} +', {}, 'check'],
  ['python -m mypy src/a.py', {}, 'mypy.py mypy/__main__.py'],
  ['go run ./cmd/lint ./...', { 'cmd/lint/main.go': '' }, 'cmd/lint/main.go'],
  ['git ls-files | xargs -n 1 "$PWD/lint.sh"', {}, 'lint.sh'],
  ['cat TODO.md; grep -n TODO src/a.sh; shellcheck bin/a.sh; hyperfine "node src/main.js" ./slow.sh', {}, ''],
  ['node --check src/a.js; bash -n a.sh; node --test test/a.test.js; node -e "1" src/a.js; python -c "1" a.py', {}, ''],
  [
    'npm test',
    {
      'package.json': manifest({
        pretest: 'npm run lint',
        lint: 'node lint.js',
        test: 'npm test; ./t.sh',
        b: './b.sh',
      }),
    },
    'lint.js t.sh',
  ],
  ['npx run-s "lint:*"', { 'package.json': manifest({ 'lint:a': './a.sh', b: './b.sh' }) }, 'a.sh'],
  ['pnpm -r run types', { 'packages/api/package.json': manifest({ types: 'tsx types.ts' }) }, 'packages/api/types.ts'],
  ['npm --prefix web run lint', { 'web/package.json': manifest({ lint: './lint.sh' }) }, 'web/lint.sh'],
  ['npm test', { 'package.json': '{' }, ''],
  [
    'make -j 4 -f lint.mk',
    { 'lint.mk': MAKEFILE, 'sub/Makefile': 'gen:\r\n\tsh gen.sh\r\n' },
    'lint.mk inline.sh tools/lint.py sub/GNUmakefile sub/makefile sub/Makefile sub/gen.sh',
  ],
  [
    'ci/bench.sh',
    { 'ci/bench.sh': '. "$(dirname "$0")/../lib.sh"\nnode scripts/time.js\nnode src/main.js', 'lib.sh': '' },
    'ci/bench.sh lib.sh scripts/time.js',
  ],
  ['bash test/run.sh', { 'test/run.sh': '. lib/tool.sh\n. test/assert.sh\nbin/tool' }, 'test/run.sh test/assert.sh'],
])('%s executes what it should', async (command, files, expected) => {
  expect([...(await scriptsRunBy([command], '.', treeOf(files)))].sort()).toEqual(words(expected).sort());
});

test('what configuration imports is a setting, unless it is the product', async () => {
  const files = {
    'eslint.config.js':
      "import rules from './lint/rules.js';\nimport own from './src/index.js';\n// import './src/old.js'",
    'lint/rules.ts': "export * from './ignored';\nconst { shared } = require('../src/shared');",
    'lint/ignored/index.js': '',
    'src/shared.js': '',
    'src/app.js': "import './shared.js';",
    'src/old.js': '',
    'src/index.js': "import './inner.js';",
    'src/inner.js': '',
    'test/index.test.js': "import '../src';",
    'test.js': "require('./only-tested');",
    'only-tested.js': '',
    'count.js': "require('./limits');",
    'limits.js': '',
    '.lintrc': 'shared/rules',
    'shared/rules': '',
    'tests/conftest.py': 'from .helpers import skip\nfrom shop import (\n  cart as c,\n)\nimport plugin',
    'tests/helpers.py': '',
    'tests/test_a.py': 'from .helpers import skip',
    'plugin.py': '',
    'shop/__init__.py': '',
    'shop/cart.py': '',
  };
  const spec = {
    target_discovery_command: [{ run: 'node count.js' }],
    tests: [{ run: 'node test.js' }],
    runtime: { checks: [] },
  };
  const kindOf = await settingsIn(treeOf(files), spec, '.');
  const kinds = Object.keys(files).map((path) => [path, kindOf(path)]);
  expect(Object.fromEntries(kinds.filter(([, kind]) => kind))).toEqual({
    'eslint.config.js': 'configuration',
    'lint/rules.ts': 'code that eslint.config.js imports',
    'lint/ignored/index.js': 'code that eslint.config.js imports',
    '.lintrc': 'a dotfile',
    'shared/rules': 'the file that .lintrc links to',
    'test.js': 'a file that a gate executes or obeys',
    'count.js': DISCOVERY_SCRIPT,
    'limits.js': 'code that count.js imports',
    'tests/conftest.py': 'configuration',
    'tests/helpers.py': 'code that tests/conftest.py imports',
    'plugin.py': 'code that tests/conftest.py imports',
  });
});

const onLine = (line, more) => ({ id: 'a.json', findings: [{ file: 'a.json', line, ...more }] });

test.each([
  ['on the line of its finding', onLine(2), '1 two 3 4', true],
  ['by losing that line', onLine(2), '1 3 4', true],
  ['by a new line beside it', onLine(2), '1 2 new 3 4', true],
  ['on another line too', onLine(2), '1 two 3 four', false],
  ['by a new line elsewhere', onLine(2), '1 two 3 4 new', false],
  ['by being deleted', onLine(2), undefined, false],
  ['anywhere, if its finding has no line', onLine(undefined), 'all new', true],
  ['if it is only a failing test', onLine(undefined, { test: 'adds' }), '1 two 3 4', false],
  ['if another file has the finding', onLine(2, { file: 'b.json' }), '1 two 3 4', false],
  ['anywhere, in a loop without findings', { id: './a.json' }, 'all new', true],
  ['if another file is the target', { id: 'data.json' }, '1 two 3 4', false],
])("a target's own setting may change %s, or not", (_, target, after, isAllowed) => {
  const version = (text) => text && { text: text.replaceAll(' ', '\n') };
  const file = { path: 'a.json', before: version('1 2 3 4'), after: version(after) };
  expect(faultOf(file, 'structured data', [target]) === undefined).toBe(isAllowed);
});

test('a script that lists itself may not be rewritten', () => {
  expect(faultOf({ path: 'size.sh' }, DISCOVERY_SCRIPT, [{ id: 'size.sh' }])).toContain(DISCOVERY_SCRIPT);
});
