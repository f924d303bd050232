import { normalize } from 'node:path/posix';
import type { FileVersion, Guard } from './guard.ts';

const TICKED = /^[\s>]*(?:[-*+]|\d+[.)])\s+\[x\]/i;

/** The lines that say something, less what an editor may change unasked. */
function linesOf(version: FileVersion | undefined): string[] {
  const text = (version?.text ?? '').replace(/^\uFEFF/, '').replaceAll('\u00A0', ' ');
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter((line) => /[^\s>]/.test(line));
}

const depthOf = (line: string): number => line.search(/[^\s>]/);

const isTickOf = (old: string, now: string): boolean => TICKED.test(now) && now.replace(/\[x\]/i, '[ ]') === old;

function hasTickedSubItem([item = '', ...rest]: string[]): boolean {
  const end = rest.findIndex((line) => depthOf(line) <= depthOf(item));
  return rest.slice(0, end < 0 ? undefined : end).some((line) => TICKED.test(line));
}

/** Lets a change tick one box in a Markdown task list, if it also changes some other file. */
export function oneTick(list: string): Guard {
  return (files) => {
    const changed = files.find(({ path }) => path === normalize(list));
    if (!changed) return [];
    const { path: file } = changed;
    const [before, after] = [linesOf(changed.before), linesOf(changed.after)];
    const edits = after.flatMap((now, index) =>
      now === before[index] ? [] : { index, now, old: before[index] ?? '' },
    );
    if (after.length !== before.length || edits.length > 1 || edits.some(({ old, now }) => !isTickOf(old, now)))
      return [{ file, text: `does more to ${file} than tick one item` }];
    // An item whose sub-items are ticked may have no work of its own.
    const hasWork = files.length > 1 || edits.some(({ index }) => hasTickedSubItem(after.slice(index)));
    return hasWork ? [] : [{ file, text: `changes only ${file}, and does not do what the item asks` }];
  };
}
