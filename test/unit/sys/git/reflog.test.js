import { expect, test } from 'vitest';
import { parseReflog, startingPoints } from '../../../../src/sys/git/reflog.ts';

/** Each move is `before after message`. */
const reflogOf = (moves) =>
  parseReflog(moves.map((move) => move.replace(/^(\w+ \w+) /, '$1 A B <a@b> 1 +0000\t')).join('\n'));

test.each([
  ['no move', [], ['tip'], ['tip']],
  ['commits', ['tip a commit: x', 'a b commit (amend): x'], ['b'], ['tip']],
  ['a reset, then a commit', ['tip old reset: moving to HEAD~', 'old a commit: x'], ['a'], ['old']],
  ['a fast-forward', ['tip new pull: Fast-forward'], ['new'], ['new']],
  ['a merge', ['tip a commit: x', "a m merge side: Merge made by the 'ort' strategy."], ['m'], ['tip', 'side']],
  ['a commit that speaks of a merge', ['tip a commit: Merge made by hand'], ['a'], ['tip']],
  ['an unfinished merge', ['tip a commit: x'], ['a', 'side'], ['tip', 'side']],
  ['a rebase', ['tip new pull -r a:b (start): checkout new', 'new a pull -r a:b (pick): x'], ['a'], ['new']],
  ['a branch with no history', ['tip old checkout: moving', '0000 a commit (initial): x'], ['a'], ['old']],
  ['a first commit', ['0000 a commit (initial): x'], ['a'], []],
])('the starting points after %s', async (_, moves, heads, expected) => {
  expect(await startingPoints(heads, reflogOf(moves), async () => ['side'])).toEqual(expected);
});
