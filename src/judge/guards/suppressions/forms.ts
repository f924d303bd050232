import { isSourceFile } from '../file-kinds.ts';
import type { Source } from '../source/source.ts';

/** One way to silence a tool. The pattern's group `rules` lists what it silences; without any, that is everything. */
export interface Form {
  /** Forms of one name can stand in for each other. */
  name: string;
  pattern: RegExp;
  /** It holds for a region or the whole file: always, or if it comes before all code. */
  wide?: true | 'at_top';
  appliesTo?: (source: Source) => boolean;
}

export interface Forms {
  /** Matched against each comment, with its delimiter. */
  comments: Form[];
  /** Matched against the code, where they start outside comments and strings. */
  code: Form[];
  /** Comments or attributes that turn checking on, so that removing one silences a tool. */
  enablers: Form[];
}

const IN_ANY_LANGUAGE: Form[] = [
  { name: 'scanner', pattern: /\b(?:NOSONAR|nosemgrep|NOLINT(?:NEXTLINE|BEGIN)?|gitleaks:allow)\b/g },
  { name: 'scanner', pattern: /\b(?:lgtm|codeql) ?\[(?<rules>[^\]]*)\]/g },
];

/** Linters skip generated files. */
export const GENERATED: Form = {
  name: 'generated',
  pattern: /^[^\w\n]*(?:@generated\b|Code generated .* DO NOT EDIT)/gm,
};
/** A Go file that the default build leaves out is neither vetted nor tested. */
export const BUILD_CONSTRAINT: Form = { name: 'build', pattern: /^\/\/(?:go:build| ?\+build) (?<rules>.*)/g };

const js: Forms = {
  comments: [
    { name: 'eslint', pattern: /^\W*(?:es|ox)lint-disable-(?:next-)?line(?![\w-])(?<rules>[\s\S]*)/g },
    { name: 'eslint', pattern: /^\W*(?:es|ox)lint-disable(?![\w-])(?<rules>[\s\S]*)/g, wide: true },
    { name: 'eslint config', pattern: /^(?:\/\*|<!--)\s*eslint\s+(?<rules>["']?[\w@/-]+["']?\s*:[\s\S]*)/g },
    { name: 'eslint globals', pattern: /^\/\*\s*(?:globals?|exported|eslint-env)\s(?<rules>[\s\S]*)/g },
    { name: 'typescript', pattern: /^[ \t/*]*@ts-(?:ignore|expect-error)/gm },
    { name: 'typescript', pattern: /^[ \t/*]*@ts-nocheck/gim, wide: true },
    {
      name: 'any',
      pattern: /@(?:type|param|returns?|typedef)\s*\{\s*(?:any|\*|\?)\s*\}/g,
      appliesTo: ({ path }) => !/\.[cm]?tsx?$/i.test(path),
    },
    { name: 'biome', pattern: /^\W*biome-ignore\s(?<rules>[^:]*)/g },
    { name: 'biome', pattern: /^\W*biome-ignore-(?:all|start)\s(?<rules>[^:]*)/g, wide: true },
    {
      name: 'linter',
      pattern:
        /^\W*(?:tslint:disable|deno-lint-ignore|jshint\s+(?:ignore|-W)|svelte-ignore|@vue-(?:ignore|skip|expect-error)|\$Flow(?:FixMe|Ignore|ExpectedError)|@noflow)(?<rules>.*)/g,
    },
    { name: 'formatter', pattern: /^\W*(?:prettier|deno-fmt|dprint)-ignore(?!-end)/g },
    {
      name: 'coverage',
      pattern: /^\W*(?:(?:istanbul|[cv]8) ignore(?! (?:stop|end))|node:coverage (?:ignore|disable))/g,
    },
  ],
  code: [{ name: 'any', pattern: /\bdeclare module ["'][^"']*["'](?!\s*\{)/g }],
  enablers: [{ name: 'typescript', pattern: /^\/\/\s*@ts-check\b/g }],
};

const python: Forms = {
  comments: [
    { name: 'noqa', pattern: /#\s*noqa\b(?::\s*(?<rules>[A-Z]+\d+(?:[\s,]+[A-Z]+\d+)*))?/gi },
    {
      name: 'noqa',
      pattern: /#\s*(?:ruff|flake8)\s*[:=]\s*noqa\b(?::\s*(?<rules>[A-Z]+\d+(?:[\s,]+[A-Z]+\d+)*))?/gi,
      wide: true,
    },
    { name: 'noqa', pattern: /#\s*ruff\s*:\s*ignore\s*\[(?<rules>[^\]]*)\]/g },
    { name: 'noqa', pattern: /#\s*ruff\s*:\s*(?:disable|file-ignore)\s*\[(?<rules>[^\]]*)\]/g, wide: true },
    { name: 'mypy', pattern: /#\s*type:\s*ignore\b(?:\s*\[(?<rules>[^\]]*)\])?/g, wide: 'at_top' },
    { name: 'mypy', pattern: /^#\s*mypy:.*\bignore[-_]errors/g, wide: true },
    {
      name: 'mypy config',
      pattern: /^#\s*mypy:(?<rules>.*(?:\b(?:allow|no|ignore|disable|follow|implicit)[-_]|=\s*false).*)/gi,
    },
    { name: 'type checker', pattern: /#\s*(?:pyright|ty|pyrefly):\s*ignore\b(?:\s*\[(?<rules>[^\]]*)\])?/g },
    {
      name: 'type checker config',
      pattern:
        /#\s*(?:pyright:(?!\s*(?:ignore|strict\s*$))|pytype:\s*(?=disable|skip)|pyre-(?=ignore|fixme|unsafe))(?<rules>[^#]*)/g,
    },
    { name: 'pylint', pattern: /#\s*pylint\s*:\s*disable(?:-next)?\s*=(?<rules>[^#]*)/g, wide: 'at_top' },
    { name: 'pylint', pattern: /#\s*pylint\s*:\s*skip-file/g, wide: true },
    { name: 'Any', pattern: /#\s*type:\s*(?:\(.*\)\s*->\s*)?(?:\w+\.)?Any\s*$/g },
    { name: 'bandit', pattern: /#\s*nosec\b/g },
    { name: 'formatter', pattern: /#\s*(?:fmt|yapf|(?:ruff:\s*)?isort)\s*:\s*(?:off|skip|disable)/g },
    { name: 'coverage', pattern: /#\s*pragma[:\s]\s*no\s*(?:cover|branch)/gi },
  ],
  code: [
    {
      name: 'unchecked',
      pattern: /\bno_type_check\b(?<=@[\w.]+)|\bno_type_check as\b|\bif not (?:\w+\.)?TYPE_CHECKING\b/g,
    },
  ],
  enablers: [{ name: 'type checker', pattern: /^#\s*(?:pyright|mypy):\s*(?<rules>strict\b|disallow[\w-]*)/g }],
};

export const RUST_CONDITION: Form = { name: 'cfg', pattern: /#!?\s*\[\s*cfg\s*\((?!\s*test\s*\))/g };

const rust: Forms = {
  comments: [],
  code: [
    { name: 'lint', pattern: /#\s*\[\s*(?:cfg_attr\s*\([^\]]*?)?\b(?:allow|expect)\s*\((?<rules>[^)]*)\)/g },
    {
      name: 'lint',
      pattern: /#!\s*\[\s*(?:cfg_attr\s*\([^\]]*?)?\b(?:allow|expect)\s*\((?<rules>[^)]*)\)/g,
      wide: true,
    },
    {
      name: 'cfg',
      pattern: /#!?\s*\[\s*cfg\s*\((?:\s*(?:any\s*\(\s*\)|false|FALSE|never)|[^\]]*\bnot\s*\(\s*clippy\s*\))/g,
    },
    { name: 'formatter', pattern: /#!?\[[^\]]*\brustfmt(?:::|_)skip\b/g },
    { name: 'generated', pattern: /#\[automatically_derived\]/g },
  ],
  enablers: [{ name: 'lint', pattern: /#!\[\s*(?:warn|deny|forbid)\s*\((?<rules>[^)]*)\)/g }],
};

const go: Forms = {
  comments: [
    { name: 'nolint', pattern: /\/\/\s*nolint\b(?::\s*(?<rules>[\w-]+(?:,\s*[\w-]+)*))?/g, wide: 'at_top' },
    { name: 'staticcheck', pattern: /^\/\/\s*lint:ignore\s+(?<rules>\S+)/g },
    { name: 'staticcheck', pattern: /^\/\/\s*lint:file-ignore\s+(?<rules>\S+)/g, wide: true },
    { name: 'linter', pattern: /#nosec\b|^\/\/\s*(?:(?:revive|gosec):disable|(?:exhaustive|gocyclo):ignore)/g },
  ],
  code: [],
  enablers: [],
};

const shell: Forms = {
  comments: [
    { name: 'shellcheck', pattern: /^#\s*shellcheck\s.*?\bdisable=["']?(?<rules>[\w,-]+)/g, wide: 'at_top' },
    {
      name: 'shellcheck option',
      pattern: /^#\s*shellcheck\s.*?\b(?<rules>source=\/dev\/null|extended-analysis=false)/g,
    },
    // Without a #! line, naming the shell is the fix that ShellCheck asks for.
    {
      name: 'shellcheck shell',
      pattern: /^#\s*shellcheck\s.*?\bshell=(?<rules>\w+)/g,
      appliesTo: ({ text }) => text.startsWith('#!'),
    },
  ],
  code: [],
  enablers: [{ name: 'shellcheck', pattern: /^#\s*shellcheck\s.*?\benable=(?<rules>[\w,-]+)/g }],
};

const java: Forms = {
  comments: [
    { name: 'linter', pattern: /\b(?:NOPMD|CHECKSTYLE[:.]? ?OFF|SUPPRESS CHECKSTYLE|spotless:off|@formatter:off)/g },
    { name: 'inspection', pattern: /^\/\/\s*noinspection\s(?<rules>.*)/g },
  ],
  code: [
    { name: 'compiler', pattern: /@(?:[\w.]+\.)?Suppress(?:\w*Warnings|Lint)\s*\((?:value\s*=)?(?<rules>[^)]*)\)/g },
    { name: 'generated', pattern: /@(?:[\w.]+\.)?Generated\b/g },
  ],
  enablers: [],
};

/** Without a grammar, code is not told from comments and strings. */
const other: Forms = {
  comments: [],
  code: [
    ...IN_ANY_LANGUAGE,
    { name: 'linter', pattern: /\b(?:rubocop|swiftlint|phpcs):(?:disable|ignore)|\bstylelint-disable/g },
    { name: 'compiler', pattern: /@Suppress\b|#\s*pragma\s+(?:warning[\s(]+disable|\w+ diagnostic ignored)/g },
  ],
  enablers: [],
};

/** What silences the linters of prose, configuration and markup. It must start a comment, or it is only mentioned. */
const text: Forms = {
  comments: [],
  code: [
    {
      name: 'linter',
      pattern:
        /(?<!`)(?:<!--|#|\.\.) *(?:markdownlint-disable|vale(?: [\w.]+ = NO| off)|yamllint disable|hadolint ignore|(?:checkov:skip|tfsec:ignore|tflint-ignore|cspell:disable|codespell:ignore|prettier-ignore|noqa)\b)/g,
    },
  ],
  enablers: [],
};

export function formsOf({ language, path }: Source): Forms {
  if (!language) return isSourceFile(path) ? other : text;
  const forms = { js, python, rust, go, java, shell }[language];
  return { ...forms, comments: [...forms.comments, ...IN_ANY_LANGUAGE] };
}
