import type { Language } from '../file-kinds.ts';
import type { Span } from './scan.ts';
import type { Source } from './source.ts';

export interface FunctionSpan {
  /** Empty for one that has none. */
  name: string;
  start: number;
  body: Span;
}

const NOT_A_NAME = /^(if|for|while|switch|catch|with|await|return)$/;
const JS_HEAD = /(?<![\w$])(?:([\w$]+)\s*[=:]\s*(?:async\s*)?(?:function\s*)?|([\w$]+)\s*(?:<[^()\n]*>)?)\(|=>\s*\{/g;
const JS_BEFORE_BODY = /\s*(?::\s*[^\s;{}=][^;{}=\n]*)?(?:=>\s*)?\{/y;

const HEADS: Record<Exclude<Language, 'js'>, RegExp> = {
  python: /\bdef[ \t]+(\w+)/g,
  rust: /\bfn\s+(\w+)/g,
  go: /\bfunc\b(?:[ \t]*\([^()]*\)(?=[ \t]*\w+[([]))?[ \t]*(\w*)/g,
  shell: /^[ \t]*(?:function[ \t]+([\w:-]+)(?:[ \t]*\(\))?|([\w:-]+)[ \t]*\(\))\s*(?=\{)/gm,
};

export const bracedBody = (source: Source, brace: number): Span => ({ start: brace + 1, end: source.closing(brace) });

function javaScriptFunctions(source: Source): FunctionSpan[] {
  const byBrace = new Map<number, FunctionSpan>();
  for (const { 0: head, 1: assigned, 2: declared, index: start } of source.code.matchAll(JS_HEAD)) {
    const name = assigned ?? declared ?? '';
    let brace = start + head.length - 1;
    if (head.endsWith('(')) {
      const parametersEnd = source.closing(brace);
      const rest = source.matchAt(JS_BEFORE_BODY, parametersEnd + 1);
      if (!rest || NOT_A_NAME.test(name)) continue;
      brace = parametersEnd + rest.length;
    }
    if (byBrace.has(brace)) continue;
    byBrace.set(brace, { name: /^(function|async)$/.test(name) ? '' : name, start, body: bracedBody(source, brace) });
  }
  return [...byBrace.values()];
}

function findFunctions(source: Source): FunctionSpan[] {
  const { language, code } = source;
  if (!language) return [];
  if (language === 'js') return javaScriptFunctions(source);
  return [...code.matchAll(HEADS[language])].flatMap(({ 0: head, 1: first, 2: second, index: start }) => {
    const name = first ?? second ?? '';
    if (language === 'python') return { name, start, body: source.indentedBlock(start) };
    const brace = source.next(language === 'go' ? '{\n' : '{;', start + head.length);
    return code[brace] === '{' ? { name, start, body: bracedBody(source, brace) } : [];
  });
}

const found = new WeakMap<Source, FunctionSpan[]>();

/** The functions and methods that have a body, an outer one before those inside it. */
export function functionsOf(source: Source): FunctionSpan[] {
  const functions = found.get(source) ?? findFunctions(source);
  found.set(source, functions);
  return functions;
}
