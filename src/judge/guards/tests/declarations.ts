import type { Language } from '../file-kinds.ts';
import { bracedBody, functionsOf } from '../source/functions.ts';
import type { Span } from '../source/scan.ts';
import type { Source } from '../source/source.ts';
import { isWithin } from '../source/source.ts';

/** A test in a file. Its span includes its decorators or attributes. */
export interface Declaration extends Span {
  name: string;
  body: Span;
}

const JS_TEST =
  /(?<![\w$.])(?:(?:t|Deno)\.test|[xf]?(?:it|test|specify))(?:\s*\.(?:skip|only|todo|fails|failing|fixme|concurrent|sequential|serial|each|for|skipIf|runIf))*(?=\s*[("])/g;

function javaScriptTests(source: Source): Declaration[] {
  const { code, text } = source;
  return [...code.matchAll(JS_TEST)].flatMap(({ 0: head, index: start }) => {
    // `test.each(cases)(name, body)` is two calls, and the last is the test.
    let open = code.indexOf('(', start + head.length);
    for (;;) {
      const again = source.matchAt(/\)(?:\.\w+)*\(/y, source.closing(open));
      if (!again) break;
      open = source.closing(open) + again.length - 1;
    }
    const [title, ...rest] = source.itemsAt(open);
    if (!title || (rest.length === 0 && !/^\s*"/.test(code.slice(title.start, title.end)))) return [];
    const end = source.closing(open);
    const name = text
      .slice(title.start, title.end)
      .trim()
      .replace(/^["'`]|["'`]$/g, '');
    return { name, start, end, body: { start: title.end, end } };
  });
}

/** For each function, where the decorators or attributes above it start. */
function decoratedFunctions(source: Source, decorator: RegExp, beforeName: RegExp): Declaration[] {
  const starts = new Map<number, number>();
  for (const { 0: head, index } of source.code.matchAll(decorator)) {
    const end = head.endsWith('[') ? source.closing(index + head.length - 1) + 1 : source.next('\n', index);
    const at = index + head.search(/\S/);
    starts.set(end + (source.matchAt(beforeName, end)?.length ?? 0), starts.get(at) ?? at);
  }
  return functionsOf(source).map(({ name, start, body }) => ({
    name,
    start: starts.get(start) ?? start,
    end: body.end,
    body,
  }));
}

function pythonTests(source: Source): Declaration[] {
  // pytest collects from a class only if it is named Test..., or may be a TestCase.
  const uncollected = [...source.code.matchAll(/^class (?!Test)\w+(?:\((?:object)?\))?:/gm)].map(({ index }) =>
    source.indentedBlock(index),
  );
  const functions = decoratedFunctions(source, /^[ \t]*@/gm, /\s*(?:async\s+)?/y);
  let outerEnd = 0;
  return functions.filter(({ name, start, end, body }) => {
    const isNested = start < outerEnd;
    outerEnd = Math.max(outerEnd, end);
    const isFixture = /@(?:\w+\.)?fixture\b/.test(source.code.slice(start, body.start));
    return name.startsWith('test') && !isNested && !isFixture && !uncollected.some((block) => isWithin(start, block));
  });
}

const functionsNamed = (source: Source, pattern: RegExp): Declaration[] =>
  functionsOf(source)
    .filter(({ name }) => pattern.test(name))
    .map((test) => ({ ...test, end: test.body.end }));

const batsTests = (source: Source): Declaration[] =>
  [...source.code.matchAll(/^[ \t]*@test .*?\{/gm)].map(({ 0: head, index: start }) => {
    const body = bracedBody(source, start + head.length - 1);
    const name = source.text.slice(start, body.start).replace(/^\s*@test\s+["']?|["']?\s*\{$/g, '');
    return { name, start, end: body.end, body };
  });

const FINDERS: Record<Language, (source: Source) => Declaration[]> = {
  js: javaScriptTests,
  python: pythonTests,
  rust: (source) =>
    decoratedFunctions(source, /#\[/g, /\s*(?:(?:pub|async|unsafe)\s+)*/y).filter(({ start, body }) =>
      /#\[(?:\w+::)*(?:rs|wasm_bindgen_)?test(?:_case)?\b/.test(source.code.slice(start, body.start)),
    ),
  go: (source) => functionsNamed(source, /^(?:Test|Fuzz|Example)(?![a-z]|Main$)/),
  shell: (source) => [...batsTests(source), ...functionsNamed(source, /^test/)],
};

export const declarationsIn = (source: Source): Declaration[] =>
  source.language ? FINDERS[source.language](source) : [];

const TABLES: Partial<Record<Language, RegExp>> = {
  js: /\.(?:each|for)\(\s*\[/g,
  python: /\bparametrize\(\s*(?:" *"|[([][\s",]*[)\]])\s*,\s*[[(]/g,
  go: /(?:\[\]|map\[string\])struct\s*\{[^{}]*\}\s*\{/g,
};

/** The rows of the tables of cases that are written in a test. Undefined if it has none, or they are computed. */
export function casesOf(source: Source, { start, end }: Span): string[] | undefined {
  const pattern = source.language && TABLES[source.language];
  const tables = pattern ? [...source.code.slice(start, end).matchAll(pattern)] : [];
  const rows = tables.flatMap(({ 0: head, index }, table) =>
    source
      .itemsAt(start + index + head.length - 1)
      .map((row) => `${table} ${source.uncommented.slice(row.start, row.end).replace(/^\s+|\s+$|\n\s*|(?<=,) /g, '')}`),
  );
  const isComputed = rows.some((row) => /^\d+ (?:\.\.\.|\*)|\sfor\s.*\sin\s/.test(row));
  return tables.length === 0 || isComputed ? undefined : rows;
}
