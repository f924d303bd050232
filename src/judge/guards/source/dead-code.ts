import type { Source } from './source.ts';

/** A value that takes no work to make. */
export const CONSTANT =
  /(?:null|undefined|nil|None|[tT]rue|[fF]alse|-?\d+|" *"|\[\]|\{\}|Ok\(\(\)\)|done\(\)|Promise\.resolve\(\))/.source;

const EXIT = new RegExp(
  String.raw`\b(?:(?:return|exit)\b[ \t]*(?:${CONSTANT}(?:, *${CONSTANT})*)?|(?:process\.exit|sys\.exit|os\.Exit)\(0?\))[ \t]*(?:;|$)`,
  'gm',
);
const CONSTANT_CONDITION =
  /\b(?:if|while)[ \t]*(?:\(\s*(?:false|0)\s*(?:\)|&&)|(?:[fF]alse|0)[ \t]*(?:[:{;]|&&|and\b))|\bif[ \t]*\(?[tT]rue\)?\s*[:{]?\s*return\b/g;

/** What may follow an exit without being cut off by it: another branch, or a declaration that is hoisted. */
const REACHABLE =
  /^(?:case|default|else|elif|fi|done|esac|function|async function|type|interface)\b|^var [^=]*$|^\w+:\s/;
const BRANCH_WITHOUT_BRACES = /(?:\b(?:if|for|while)\b.*\)|\belse|^\s*\)|[&|\\])\s*$/;

function cutsCodeOff(source: Source, start: number, end: number): boolean {
  const { code, text, language } = source;
  // The string is only the start of a template, whose expression goes on in the next line.
  if (text.slice(start, end).trimEnd().endsWith('${')) return false;
  const lineStart = source.lineStart(start);
  const lead = code.slice(lineStart, start);
  const gap = source.matchAt(/\s*/y, end) ?? '';
  const following = source.matchAt(/.{0,80}/y, end + gap.length) ?? '';
  if (!/^[\w$@[]/.test(following) || REACHABLE.test(following)) return false;
  if (lead.trim()) return language !== 'python' && /[{;]\s*$/.test(lead) && !gap.includes('\n');
  if (language === 'python') return gap.endsWith(`\n${lead}`);
  const previous = code.slice(Math.max(0, lineStart - 2000), lineStart).trimEnd();
  return language === 'go' || !BRANCH_WITHOUT_BRACES.test(previous.slice(previous.lastIndexOf('\n') + 1));
}

/** Where code is switched off: by an exit with more code after it, or by a condition that is a constant. */
export function deadCodeIn(source: Source): number[] {
  const exits = [...source.code.matchAll(EXIT)].filter(({ 0: exit, index }) =>
    cutsCodeOff(source, index, index + exit.length),
  );
  // `do { ... } while (false)` runs once.
  const conditions = [...source.code.matchAll(CONSTANT_CONDITION)].filter(
    ({ index }) => !/\}\s*while$/.test(source.code.slice(Math.max(0, index - 20), index + 5)),
  );
  return [...exits, ...conditions].map(({ index }) => index);
}
