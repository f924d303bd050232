import type { Language } from '../file-kinds.ts';
import { deadCodeIn } from '../source/dead-code.ts';
import type { Source } from '../source/source.ts';

/** Something that keeps a test from running, or lets it pass when it fails. */
export interface Skip {
  offset: number;
  /** As it is written. */
  text: string;
  /** It skips the other tests, as `.only` does. */
  isFocus: boolean;
}

const IN_CODE: Record<Language | 'other', RegExp> = {
  js: /\b(?:it|test|describe|context|suite|specify|t|ctx|this)(?:\s*\.\w+)*?\s*\.(?:skip|only|todo|fails|failing|fixme|skipIf|runIf)\b|\btest\.fail\b|(?<![\w$.])(?:[xf](?:it|test|describe|context|specify)|skip|pending)(?=\(|\.each)|\b(?:skip|only|todo|fails)(?<="\s*,\s*\{[^{}]*\w)(?=\s*:(?!\s*false)[^{}]*\}\s*,\s*(?:async|function|\(|\w+\s*=>))/g,
  python:
    /\b(?:mark\.(?:skip|skipif|xfail)|pytest\.(?:skip|xfail|importorskip|exit)|skipTest|SkipTest|expectedFailure|unittest\.skip\w*|collect_ignore\w*|pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport))\b|@skip\w*|(?<![\w.])(?:skip|xfail)(?=\()|\b__test__\s*=\s*False/g,
  rust: /#\[\s*(?:cfg_attr\([^\]]*,\s*)?(?:ignore|should_panic)\b|#!?\[cfg\((?:any\(\)|false|FALSE|never|all\(\s*test\s*,)|#\[cfg\((?!test\))[^\]]*\](?=\s*#\[(?:test|cfg\(test\))\])/g,
  go: /\b(?:t|tb|b|f|T\(\))\.Skip(?:f|Now)?\b|\bfunc TestMain\b(?![\s\S]*\.Run\(\))/g,
  shell: /\b(?<=^[ \t]*|[;&|{][ \t]*|\bthen[ \t]+)(?:skip|startSkipping)\b(?![ \t]*\(\)|=)/gm,
  other: /@(?:Disabled|Ignore)\b|\[Ignore\b|\bmarkTestSkipped\b/g,
};

const IN_COMMENTS = /^\/\/go:build .*|^#\s*bats .*\bbats:focus/;
const FOCUS = /\bonly$|^f(?:it|test|describe|context|specify)$|bats:focus/;

export function skipsIn(source: Source): Skip[] {
  const inCode = [...source.code.matchAll(IN_CODE[source.language ?? 'other'])].map(({ 0: text, index }) => ({
    offset: index,
    text,
  }));
  const inComments = source.comments
    .map(({ start, end }) => ({ offset: start, text: source.text.slice(start, end) }))
    .filter(({ text }) => IN_COMMENTS.test(text));
  const dead = deadCodeIn(source).map((offset) => ({ offset, text: source.matchAt(/.{0,80}/y, offset) ?? '' }));
  return [...inCode, ...inComments, ...dead]
    .sort((a, b) => a.offset - b.offset)
    .map((skip) => ({ ...skip, isFocus: FOCUS.test(skip.text) }));
}
