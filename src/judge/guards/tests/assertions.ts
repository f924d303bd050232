import type { Language } from '../file-kinds.ts';
import { bracedBody } from '../source/functions.ts';
import type { Span } from '../source/scan.ts';
import type { Source } from '../source/source.ts';
import { isWithin } from '../source/source.ts';

export interface Assertion {
  offset: number;
  /** What it is about, without spaces. */
  subject: string;
  /** `exact` compares the subject with a value, and `loose` only asks that it be there. */
  strength: 'exact' | 'loose' | 'other';
}

const STARTS: Record<Language | 'other', RegExp> = {
  js: /\b(?:(?:assert|expect)(?:[A-Z]\w*)?(?:\.(?!any|\w+(?:Containing|Matching)|extend)\w+)*|t\.(?:is|not|true|false|truthy|falsy|ok|notOk|\w*(?:[eE]qual|[sS]ame|[mM]atch|[tT]hrow)\w*|rejects|resolves|like|regex|error|has|type|fail|snapshot)|(?<![.\w$])(?:ok|fail|throws|rejects|(?:not|deep|strict|Deep|Strict)*[eE]qual))(?=\s*(?:<.*>)?\()|\.should\b/g,
  python:
    /\bassert\b|\b_?assert\w+(?=\()|\b(?:pytest|self)\.(?:fail\w*|raises|warns|deprecated_call)(?=\()|(?<![.\w])(?:raises|warns)(?=\()|\braise AssertionError\b/g,
  rust: /\b(?:\w*assert\w*|panic|unreachable)!|\bassert\w*(?=\()/g,
  go: /\b(?:(?:t|tb|b|f)\.(?:Error|Fatal|Fail)\w*|(?:assert|require)\w*(?:\.\w+)?|Expect)(?=\()/g,
  shell:
    /(?=\S)(?<=^[ \t]*|[;&|{!][ \t]+|\bif[ \t]+)(?:(?:assert|refute|fail)\w*\b(?![ \t]*\(\)|=)|(?:\[\[?|test|diff|cmp|grep)(?= ))/gm,
  other: /\b(?:[aA]ssert\w*|ASSERT_\w+|EXPECT_\w+|expect)\b/g,
};

const LITERAL = /^[!(]*(?:true|false|null|undefined|nil|none|[\d.]+|(["'`])[^"'`$]*\1)\)*$/i;
const FLAG = /^(?:true|false|null|undefined|nil|none)$/i;
const ALWAYS_TRUE = /(?:\|\||\bor\b)\s*(?:true|1|:)\s*$|^\s*true\s*(?:\|\||or\b)/i;
const EQUALS = /(?<!not\.?)(?:equals?|_eq!|\.is|toBe|same)$/i;
const PRESENT =
  /^(?:assert!?|.*\bok|.*(?:True|[tT]ruthy|IsNotNone|NotNil|toBeDefined|\.exist|not\.toBe(?:Null|Undefined)))$/;

/** What an assertion is made of: the name that decides, as in `assert.equal` or `expect.not.toBe`, and its operands. */
interface Call {
  name: string;
  operands: Span[];
}

/** `expect(subject).matcher(expected)`, from its first bracket. Without a matcher it asserts nothing. */
function expectationAt(source: Source, open: number): Call | undefined {
  const close = source.closing(open) + 1;
  const matcher = source.matchAt(/(?:\s*\.\w+)+/y, close);
  if (!matcher) return undefined;
  const expected = source.code[close + matcher.length] === '(' ? source.itemsAt(close + matcher.length) : [];
  return { name: `expect${matcher.replace(/\s/g, '')}`, operands: [...source.itemsAt(open).slice(0, 1), ...expected] };
}

function callAt(source: Source, name: string, end: number): Call | undefined {
  const { language, code } = source;
  if (language === 'shell')
    return { name, operands: [{ start: end, end: end + (source.matchAt(/.*/y, end)?.length ?? 0) }] };
  if (language === 'python' && name === 'assert')
    return { name, operands: [{ start: end, end: source.next(',;\n', end) }] };
  const open = end + (source.matchAt(/\s*/y, end)?.length ?? 0);
  if (code[open] !== '(') return { name, operands: [] };
  // testify takes `t` first, and the arguments of `t.Errorf` are only its message.
  if (language === 'go' && name.includes('.'))
    return { name, operands: /^(assert|require)/.test(name) ? source.itemsAt(open).slice(1) : [] };
  if (language !== 'js' || name !== 'expect') return { name, operands: source.itemsAt(open) };
  // After a dot, `expect` is a whole assertion, as in Supertest.
  return code[end - name.length - 1] === '.' ? { name, operands: [] } : expectationAt(source, open);
}

/** Undefined for an assertion that cannot fail. */
function classify(source: Source, { name, operands }: Call): Omit<Assertion, 'offset'> | undefined {
  const textOf = ({ start, end }: Span): string => source.uncommented.slice(start, end).replace(/\s+/g, '');
  const [first, second] = operands;
  if (!first) return { subject: '', strength: 'other' };
  const condition = source.code.slice(first.start, first.end);
  if (ALWAYS_TRUE.test(condition)) return undefined;

  let sides = [first];
  const operator = /^([^=]*?)(===?|\sis not None\s*$|!==?\s*(?:None|null|nil|undefined)\s*$)/.exec(condition);
  if (second && EQUALS.test(name)) sides = [first, second];
  else if (operator && PRESENT.test(name)) {
    const left = { start: first.start, end: first.start + (operator[1]?.length ?? 0) };
    sides = operator[2]?.startsWith('=') ? [left, { start: first.start + operator[0].length, end: first.end }] : [left];
  }
  const [subject = '', expected] = sides.map(textOf);
  if (expected === undefined) {
    if (!PRESENT.test(name)) return { subject, strength: 'other' };
    // `assert False` marks a place that must not be reached.
    return LITERAL.test(subject) && !/^\(*(?:false|0)\)*$/i.test(subject) ? undefined : { subject, strength: 'loose' };
  }
  if (subject === expected) return undefined;
  if (FLAG.test(subject) || FLAG.test(expected)) return { subject, strength: 'other' };
  return { subject: LITERAL.test(subject) ? expected : subject, strength: 'exact' };
}

const PASSES_FAILURE_ON = /\b(?:throw|raise|\w*fail\w*|reject|done|assert\w*|expect|t\.\w+)\b/i;

/** The `try` blocks whose handler would catch a failed assertion and do nothing about it. */
function swallowingBlocks(source: Source): Span[] {
  const { code, language } = source;
  const swallows = ({ start, end }: Span): boolean => !PASSES_FAILURE_ON.test(code.slice(start, end));
  if (language === 'js')
    return [...code.matchAll(/\btry\s*\{/g)].flatMap(({ 0: head, index }) => {
      const block = bracedBody(source, index + head.length - 1);
      const handler = source.matchAt(/\}\s*catch[^{]*\{/y, block.end);
      return handler && swallows(bracedBody(source, block.end + handler.length - 1)) ? block : [];
    });
  if (language !== 'python') return [];
  return [
    ...code.matchAll(/\btry(?=:)|\bwith (?:\w+\.)?suppress\(.*\b(?:AssertionError|(?:Base)?Exception)\b/g),
  ].flatMap(({ 0: head, index }) => {
    const block = source.indentedBlock(index);
    if (head !== 'try') return block;
    const handler = source.matchAt(/\s*except(?=:|.*\b(?:AssertionError|(?:Base)?Exception)\b)/y, block.end);
    return handler && swallows(source.indentedBlock(block.end + handler.length - 1)) ? block : [];
  });
}

/** The assertions that can fail. */
export function assertionsIn(source: Source): Assertion[] {
  const swallowed = swallowingBlocks(source);
  return [...source.code.matchAll(STARTS[source.language ?? 'other'])].flatMap(({ 0: name, index: offset }) => {
    const isDefinition = /\b(?:function|def|fn|func) $/.test(source.code.slice(Math.max(0, offset - 10), offset));
    if (isDefinition || swallowed.some((block) => isWithin(offset, block))) return [];
    const call = callAt(source, name, offset + name.length);
    const kind = call && classify(source, call);
    return kind ? { ...kind, offset } : [];
  });
}
