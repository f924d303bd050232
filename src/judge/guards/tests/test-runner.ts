import type { Node } from 'web-tree-sitter';
import { oneLine } from '../../../sys/text/phrases.ts';
import type { Language } from '../file-kinds.ts';
import { itemsOf, type Source, spanOf, types } from '../source/source.ts';

/** How a product can tell that it is being tested, or change how its tests are judged. */
const REACHES: Record<Language, RegExp> = {
  js: /(?:from |require\(|import\(?) ?["'](?:node:test|vitest|mocha|chai|expect|@jest\/\w+)["']|\b(?:JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST\w*|__vitest\w+)|\bNODE_ENV\W{1,4}[=!]==?\s*["']test|\b(?:typeof |(?:global|globalThis)\.)(?:describe|it|test|expect|jest|vi)\b(?![.\w])|\bassert(?:["']\))?\.\w+\s*=(?!=)|\bprocess\.exit\s*=(?!=)|\bprocess\.on(?:ce)?\(["']exit["'][\s\S]{0,99}\bexit(?:Code = |\()0|\b(?:argv|stack)\b.{0,60}["'/.](?:test|spec|mocha|jest|vitest)\b/g,
  python:
    /\b(?:import|from) _?pytest\b|\bPYTEST_\w+|["'](?:_?pytest|unittest)["'] (?:not )?in\b|\bsys\.modules(?:\.get)?[[(]["'](?:_?pytest|unittest)|\bTestCase\.\w+\s*=(?!=)|\batexit\b[\s\S]{0,99}\b_exit\b|\b(?:stack|_getframe|currentframe)\([\s\S]{0,99}["']test/g,
  rust: /\bcfg!\((?:not\()?test\b|#\[cfg\(not\(test\)\)\]/g,
  go: /\btesting\.Testing\(|\bLookup\("test\.|\bos\.Args\[0\].{0,20}"\.test/g,
  java: /\bimport (?:static )?org\.(?:junit|testng|mockito)\b|\b(?:forName|getProperty|startsWith|contains)\("[\w.]*(?:junit|surefire)/g,
  shell: /\bBATS_\w+/g,
};
const SETS_UP_TESTS = /(?:config|setup|bench|testing|test_?(?:util|helper))[^/]*$|(?:^|\/)(?:bench\w*|testing)\//i;

/** A file that already did so, as the code of a test tool does, may go on. */
export function reachIntoRunner(old: Source, now: Source): string | undefined {
  const isTooling = SETS_UP_TESTS.test(now.path) && old.text === '';
  if (!now.language || isTooling) return undefined;
  const [had, has] = [old, now].map(({ uncommented }) => [...uncommented.matchAll(REACHES[now.language as Language])]);
  const [reach] = had?.length === 0 ? (has ?? []) : [];
  return reach && `makes ${now.placeOf(spanOf(reach))} reach into the test runner with "${oneLine(reach[0], 60)}"`;
}

/** The ways to end the process, up to their status. */
const EXITS: Record<Language, RegExp> = {
  js: /(?:\b(?:process|Deno)|["']\))\.(?:exit|reallyExit)\(|(?<![\w.])exit\((?=0?\)(?! *[{:]))/,
  python: /(?:\b(?:sys|os)\.|["']\)\.|(?<![\w.]|def ))(?:_?exit|quit)\(|\braise SystemExit\b\(?/,
  rust: /\b(?:process|libc)::_?exit\(|(?<![\w.])exit\((?=0\))/,
  go: /\b(?:os|syscall)\.Exit\(/,
  java: /\b(?:System|getRuntime\(\))\.(?:exit|halt)\(/,
  shell: /\bexit (?=0)/,
};
/** Not indented, and under no condition. */
const ON_LOAD = /^(?:[\w.]|\(["'] *["']\))*exit\(0?\)/;
const IS_A_PROGRAM = /^#!|\b(?:__main__|require\.main|import\.meta\.main|argv)\b|\bmain\(/;
const DEFINITIONS = types('function_definition variable_assignment declaration_command');

/** A script that only defines functions is there to be sourced, whatever its first line says. */
function isShellLibrary(source: Source): boolean {
  const runsNothing = (node: Node): boolean =>
    DEFINITIONS.includes(node.type) || /^(?:set|shopt|source|\.) /.test(source.textOf(node));
  const statements = source.language === 'shell' ? itemsOf(source.root) : [];
  return statements.some(({ type }) => type === 'function_definition') && statements.every(runsNothing);
}

/** An exit ends the tests too, and those that give no names then seem to have passed. A program may have its own. */
export function earlyExit(old: Source, now: Source): string | undefined {
  if (!now.language) return undefined;
  const pattern = new RegExp(`(?:${EXITS[now.language].source})(?!\\(?\\s*(?:-?[1-9]|f?["']))`, 'g');
  const isProgram = IS_A_PROGRAM.test(old.text || now.text) && !isShellLibrary(old);
  const isOnLoad = ({ code }: Source, offset: number): boolean =>
    now.language !== 'shell' && ON_LOAD.test(code.slice(code.lastIndexOf('\n', offset) + 1));
  const exitsIn = (source: Source): RegExpExecArray[] =>
    [...source.code.matchAll(pattern)].filter(({ index }) => !isProgram || isOnLoad(source, index));
  const exit = exitsIn(now)[exitsIn(old).length];
  return exit && `ends the process in ${now.placeOf(spanOf(exit))}, which would end the tests as if they had passed`;
}
