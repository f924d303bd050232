import { basename } from 'node:path/posix';
import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** What one simple command starts. Paths are relative to the folder that it runs in. */
export type Invocation =
  | { kind: 'file'; path: string; isSourced?: boolean }
  /** A file that an option names as a tool's settings. */
  | { kind: 'settings'; path: string }
  | { kind: 'python module'; name: string }
  | { kind: 'shell text'; text: string }
  /** Without a `folder`, it may be that of any package in a workspace. */
  | { kind: 'package script'; name: string; folder?: string }
  | { kind: 'make'; targets: string[]; folder: string; file?: string }
  | { kind: 'cd'; folder: string };

/** Programs whose job is to start the command in their arguments. */
const WRAPPER =
  /^(env|exec|command|nice|nohup|timeout|xargs|xvfb-run|cross-env|dotenv|npx|bunx|nyc|c8|(uv|poetry|pipenv|pdm|hatch) run|(npm|pnpm|yarn|bundle) exec)$/;
const SHELL = /^(ba|da|k|z)?sh$/;
const INTERPRETER = /^(node|tsx|ts-node|zx|python[\d.]*|ruby|perl|php|Rscript|(deno|bun|go|coverage) run)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|turbo|lerna|run-[sp]|npm-run-all)$/;

/** With one of these, an interpreter only reads the files that it is given, or runs them as tests. */
const RUNS_NO_SCRIPT = /^(-[cenp]|--(check|eval|print|test))$/;
const PRELOAD = /^(-r|--(require|import|loader|experimental-loader|test-reporter))$/;
const TAKES_VALUE = /^(-[oIPWXnuLs]|-[a-z]+o|--(with|python|env-file|filter|workspace|prefix|dir|cwd)|-[wCF])$/;

const NAMES_SETTINGS = /^--(config(-file|-path)?|rcfile|(ignore|exclude)-(path|from|file)|baseline|require|setup)$/;
/** Short options for the same, which mean something else to other programs. */
const SHORT_SETTINGS: Record<string, RegExp> = {
  eslint: /^-c$/,
  jest: /^-c$/,
  vitest: /^-c$/,
  pytest: /^-c$/,
  mocha: /^(-r|--file)$/,
  grep: /^-[a-zA-Z]*f$/,
  rg: /^-f$/,
};

/** The simple commands of a script, in order, as words. */
function commandsIn(node: SyntaxNode, found: string[][] = []): string[][] {
  if (node.type === 'Command' && node.name)
    found.push([node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text)));
  forEachChild(node, (child) => commandsIn(child, found));
  return found;
}

const isOperand = (word: string, index: number, words: string[]): boolean =>
  !/^-|^\w+=|^[\d.]+[smh]?$/.test(word) &&
  ![TAKES_VALUE, PRELOAD].some((option) => option.test(words[index - 1] ?? ''));

const valuesOf = (words: string[], option: RegExp): string[] =>
  words.flatMap((word, index) => {
    const [name = '', value = words[index + 1]] = word.split(/=(.*)/s);
    return option.test(name) && value ? value : [];
  });

function ofInterpreter(program: string, words: string[]): Invocation[] {
  const first = words.findIndex(isOperand);
  const options = first < 0 ? words : words.slice(0, first);
  const operand = words[first];
  const preloaded = valuesOf(options, PRELOAD).map((path): Invocation => ({ kind: 'file', path }));
  if (operand === undefined) return preloaded;
  if (SHELL.test(program)) {
    if (options.some((option) => /^-[a-z]*c$/.test(option))) return [{ kind: 'shell text', text: operand }];
    return [{ kind: 'file', path: operand }];
  }
  if (options.some((option) => RUNS_NO_SCRIPT.test(option))) return preloaded;
  return [
    ...preloaded,
    options.includes('-m') ? { kind: 'python module', name: operand } : { kind: 'file', path: operand },
  ];
}

function ofPackageManager(program: string, words: string[]): Invocation[] {
  const own = words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
  const isRecursive =
    /turbo|lerna/.test(program) ||
    own.some((word) => /^(-[rwF]|-ws|--(recursive|filter|workspace)|workspace)/.test(word));
  const folder = isRecursive ? undefined : (valuesOf(own, /^(-C|--(prefix|dir|cwd))$/)[0] ?? '.');
  // Any word may be the script's name, and one that is not matches none.
  const names = own.filter((word) => !word.startsWith('-')).map((word) => (word === 't' ? 'test' : word));
  return names.map((name) => ({ kind: 'package script', name, folder }));
}

function invocationsOf([name = '', ...rest]: string[]): Invocation[] {
  const isTwoWords = [WRAPPER, INTERPRETER].some((pattern) => pattern.test(`${basename(name)} ${rest[0]}`));
  const [program, words] = isTwoWords ? [`${basename(name)} ${rest[0]}`, rest.slice(1)] : [basename(name), rest];
  if (WRAPPER.test(program)) return words.some(isOperand) ? invocationsOf(words.slice(words.findIndex(isOperand))) : [];
  if (program === 'bun run') return [...ofInterpreter(program, words), ...ofPackageManager(program, words)];
  if (SHELL.test(program) && words[0] === '-n') return [];
  if (SHELL.test(program) || INTERPRETER.test(program)) return ofInterpreter(program, words);
  if (PACKAGE_MANAGER.test(program)) return ofPackageManager(program, words);
  if (/^(g?make|\$\{?MAKE\}?)$/.test(program)) {
    const [folder = '.'] = valuesOf(words, /^(-C|--directory)$/);
    const [file] = valuesOf(words, /^(-f|--file)$/);
    const targets = words.filter((word) => !/^-|=|^\d+$/.test(word) && word !== folder && word !== file);
    return [{ kind: 'make', targets, folder, file }];
  }
  if (/^(g?awk|sed|jq)$/.test(program)) return valuesOf(words, /^-[a-zA-Z]*f$/).map((path) => ({ kind: 'file', path }));
  if (program === 'find')
    return invocationsOf(words.slice(words.findIndex((word) => /^-exec(dir)?$/.test(word)) + 1 || words.length));
  const [operand] = words;
  if (name === 'cd' && operand) return [{ kind: 'cd', folder: operand }];
  if ((name === '.' || name === 'source') && operand) return [{ kind: 'file', path: operand, isSourced: true }];
  return name.includes('/') ? [{ kind: 'file', path: name }] : [];
}

function settingsOf(words: string[]): Invocation[] {
  const short = Object.entries(SHORT_SETTINGS).flatMap(([name, option]) =>
    words.some((word) => basename(word) === name) ? option : [],
  );
  return [NAMES_SETTINGS, ...short]
    .flatMap((option) => valuesOf(words, option))
    .map((path) => ({ kind: 'settings', path }));
}

/** What a shell script starts, in order. */
export const invocationsIn = (script: string): Invocation[] =>
  commandsIn(parse(script)).flatMap((words) => [...settingsOf(words), ...invocationsOf(words)]);
