import type { Language } from '../file-kinds.ts';
import { deadCodeIn } from '../source/dead-code.ts';
import { FUNCTIONS } from '../source/definitions.ts';
import { field, itemsOf, type Source, type Span, spanOf } from '../source/source.ts';

/** Something that keeps a test from running, or lets it pass when it fails. */
export interface Skip extends Span {
  /** As it is written. */
  text: string;
  /** It skips the other tests, as `.only` does. */
  isFocus: boolean;
}

const IN_CODE: Record<Language | 'other', RegExp> = {
  js: /\b(?:it|test|describe|context|suite|specify|t|ctx|this)(?:\s*\.\w+)*?\s*\.(?:skip|only|todo|fails|failing|fixme|skipIf|runIf)\b|\btest\.fail\b|(?<![\w$.])(?:[xf](?:it|test|describe|context|specify)|skip|pending)(?=\(|\.each)/g,
  python:
    /\b(?:mark\.(?:skip|skipif|xfail)|pytest\.(?:skip|xfail|importorskip|exit)|skipTest|SkipTest|expectedFailure|unittest\.skip\w*|collect_ignore\w*|pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport))\b|@skip\w*|(?<![\w.])(?:skip|xfail)(?=\()|\b__test__\s*=\s*False/g,
  rust: /#\[\s*(?:cfg_attr\([^\]]*,\s*)?(?:ignore|should_panic)\b|#!?\[cfg\((?:any\(\)|false|FALSE|never|all\(\s*test\s*,)|#\[cfg\((?!test\))[^\]]*\](?=\s*#\[(?:test|cfg\(test\))\])/g,
  go: /\b(?:t|tb|b|f|T\(\))\.Skip(?:f|Now)?\b|\bfunc TestMain\b(?![\s\S]*\.Run\(\))/g,
  java: /@(?:[\w.]+\.)?(?:Disabled|Enabled|Ignore)\w*|\bassume[A-Z]\w*(?=\()|\benabled\s*=\s*false|(?<=@Test\s*\()expected/g,
  shell: /\b(?<=^[ \t]*|[;&|{][ \t]*|\bthen[ \t]+)(?:skip|startSkipping)\b(?![ \t]*\(\)|=)/gm,
  other: /@(?:Disabled|Ignore)\b|\[Ignore\b|\bmarkTestSkipped\b/g,
};

const IN_COMMENTS = /^\/\/go:build .*|^#\s*bats .*\bbats:focus/;
const FOCUS = /\bonly$|^f(?:it|test|describe|context|specify)$|bats:focus/;

/** As in `test(name, { skip: true }, body)`. */
const skipOptionsIn = (source: Source): Span[] =>
  source.all(['pair']).flatMap((pair) => {
    if (!/^(?:skip|only|todo|fails)\s*:(?!\s*false)/.test(source.textOf(pair))) return [];
    const [, options, body] = itemsOf(pair.parent?.parent);
    return (options?.id === pair.parent?.id && FUNCTIONS.includes(body?.type ?? '') && field(pair, 'key')) || [];
  });

export function skipsIn(source: Source): Skip[] {
  return [
    ...[...source.code.matchAll(IN_CODE[source.language ?? 'other'])].map(spanOf),
    ...source.comments.filter((comment) => IN_COMMENTS.test(source.textOf(comment, source.text))),
    ...skipOptionsIn(source),
    ...deadCodeIn(source),
  ]
    .sort((a, b) => a.startIndex - b.startIndex)
    .map(({ startIndex, endIndex }) => {
      const [text = ''] = source.text.slice(startIndex, endIndex).split('\n');
      return { startIndex, endIndex, text, isFocus: FOCUS.test(text) };
    });
}
