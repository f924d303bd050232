import type { Node } from 'web-tree-sitter';
import { field, itemsOf, type Source, types } from './source.ts';

const BLOCKS = types('program module statement_block block statement_list compound_statement do_group');
const STATEMENTS = types('return_statement throw_statement raise_statement expression_statement command');
const EXIT = /^(?:(?:return|throw|raise|exit)\b(?![\w.-]|\s*=)|(?:process\.exit|sys\.exit|os\.Exit|System\.exit)\()/;
/** What an exit does not cut off: a declaration that is hoisted, a label, or the `yield` that makes a generator. */
const REACHABLE = /^(?:(?:async )?function|type|interface|yield)\b|^var [^=]*$|^\w+:\s|^;/;

const BRANCHES = types('if_statement if_expression elif_clause while_statement while_expression');
const NEVER = /^[(\s]*(?:false|0|!\s*true)[)\s]*(?:$|&&|and\b)|(?:&&|\band)\s*false[)\s]*$/i;
const ALWAYS = /^[(\s]*true[)\s]*(?:$|\|\||or\b)/i;

/** Where code is switched off: by an exit with more code after it, or by a condition that is a constant. */
export function deadCodeIn(source: Source): Node[] {
  const exits = source.all(STATEMENTS).filter((statement) => {
    if (!EXIT.test(source.textOf(statement)) || !BLOCKS.includes(statement.parent?.type ?? '')) return false;
    const next = itemsOf(statement.parent).find(({ startIndex }) => startIndex >= statement.endIndex);
    return next && !REACHABLE.test(source.textOf(next));
  });
  const conditions = source.all(BRANCHES).filter((branch) => {
    const condition = source.textOf(field(branch, 'condition'), source.code);
    return NEVER.test(condition) || (ALWAYS.test(condition) && !branch.type.startsWith('while'));
  });
  return [...exits, ...conditions];
}
