import { matching } from '../../sys/files/globs.ts';

interface Tool {
  /** Recognises it in the discovery's commands and formats. */
  name: RegExp;
  globs: string[];
  /** A file that it would obey, if a worker made one. */
  override?: { path: string; text: string };
}

const TOOLS: Tool[] = [
  { name: /\beslint\b/, globs: ['eslint.config.*', '.eslintrc*', '.eslintignore', 'eslint-suppressions.json'] },
  { name: /\bbiome\b/, globs: ['biome.{json,jsonc}'] },
  { name: /\bpyright\b/, globs: ['/pyproject.toml', '/pyrightconfig.json'] },
  { name: /\btsc\b/, globs: ['/tsconfig*.json'] },
  { name: /\b(vitest|jest|mocha)\b/, globs: ['/{vite,vitest,jest}.config.*', '/.mocharc.*'] },
  { name: /\b(npm|pnpm|yarn)\b/, globs: ['/package.json'] },
  {
    name: /\bruff\b/,
    globs: ['/pyproject.toml', 'ruff.toml', '.ruff.toml'],
    override: { path: '.ruff.toml', text: 'exclude = ["*.py"]\n' },
  },
  {
    name: /\bmypy\b/,
    globs: ['/pyproject.toml', '/setup.cfg', '/mypy.ini', '/.mypy.ini'],
    override: { path: 'mypy.ini', text: '[mypy]\nignore_errors = True\n' },
  },
  {
    name: /\bpytest\b/,
    globs: ['/pyproject.toml', '/setup.cfg', '/tox.ini', '/pytest.ini', 'conftest.py'],
    override: { path: 'pytest.ini', text: '[pytest]\n' },
  },
  { name: /\bcargo\b/, globs: ['/Cargo.toml', 'clippy.toml', '.clippy.toml', '.cargo/config.toml'] },
  { name: /\bgo (vet|test)\b|\bgolangci-lint\b/, globs: ['/go.mod', '/.golangci.*'] },
  { name: /\bshellcheck\b/, globs: ['.shellcheckrc'], override: { path: '.shellcheckrc', text: 'disable=all\n' } },
];

const toolsIn = (discovery: string): Tool[] => TOOLS.filter(({ name }) => name.test(discovery));

/** Those of `files` that are the settings of `discovery`'s tools. */
export const configFilesOf = (discovery: string, files: string[]): string[] =>
  matching(
    files,
    toolsIn(discovery).flatMap((tool) => tool.globs),
  );

/** The settings files that `discovery` would obey, and that are not among `files` yet. */
export function overridesOf(discovery: string, files: string[]): { path: string; text: string }[] {
  return toolsIn(discovery).flatMap(({ override }) => (override && !files.includes(override.path) ? override : []));
}
