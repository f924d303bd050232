import type { GuardSetting, PlainGuardName } from '../spec/guards.ts';
import { code } from '../sys/text/markdown.ts';
import { count } from '../sys/text/phrases.ts';

const PLAIN: Record<PlainGuardName, string> = {
  keep_code: 'keeps every source file, under its name and with most of its code',
  no_suppressions: 'adds no comment, attribute or cast that silences a tool',
  keep_tests: 'keeps every test and its assertions, and skips none',
  no_junk: 'adds no secret, cache, build output or file over 1 MiB, and leaves CI configuration alone',
};

/** What a guard asks of a change, as it would follow "it". */
export function describeGuard(guard: GuardSetting): string {
  switch (guard.name) {
    case 'only':
      return `changes only ${guard.only === 'targets' ? "its targets' own files" : guard.only.map(code).join(', ')}`;
    case 'max_lines':
      return `adds and removes at most ${count(guard.max_lines, 'line')} in all`;
    case 'only_versions':
      return 'changes nothing in a `package.json` but versions, of dependencies or in `overrides`';
    case 'one_tick':
      return `ticks one item in ${code(guard.one_tick)}, leaves the rest of that file alone, and does the item's work in other files`;
    case 'review':
      return `draws no objection from ${code(guard.review.name)}, which reads the diff and the success criteria`;
    default:
      return PLAIN[guard.name];
  }
}
