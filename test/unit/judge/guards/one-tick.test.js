import { expect, test } from 'vitest';
import { oneTick } from '../../../../src/judge/guards/one-tick.ts';
import { edited, faults } from '../../../support/guards.js';

const LIST = `- [ ] Parent

  1. [X] Child
> * [ ] Quoted
- [ ] Noted
  - See [x] and [ ] in the table
- [ ] Last
- Not a sub-item of the last
  - [x] Done
`;
const WORK = { 'done.txt': [null, 'Done'] };
const ticking = (item) => edited(LIST, `[ ] ${item}`, `[x] ${item}`);
const against = (sides, others = WORK) => faults(oneTick('./TODO.md'), { 'TODO.md': sides, ...others });

test.each([
  ['a tick with work', ticking('Quoted')],
  [
    'a tick, saved with other white space',
    [LIST, ticking('Last')[1].replaceAll('\n', ' \n\n').replaceAll(' ', '\u00A0')],
  ],
  ['a tick alone, of an item whose sub-items are done', ticking('Parent'), {}],
])('lets through %s', (_, sides, others) => expect(against(sides, others)).toEqual([]));

test.each([
  ['an item deleted', edited(LIST, '- [ ] Last\n', '')],
  ['an item reworded', edited(LIST, '[ ] Last', '[x] Least')],
  ['an item indented', edited(LIST, '- [ ] Last', '  - [x] Last')],
  ['an item added', [LIST, `${LIST}- [x] More\n`]],
  ['a tick taken away', edited(LIST, '[x] Done', '[ ] Done')],
  ['two ticks', [LIST, ticking('Last')[1].replace('[ ]', '[x]')]],
  ['the file emptied', [LIST, '']],
  ['the file deleted', [LIST, null]],
])('refuses %s', (_, sides) => expect(against(sides)).toEqual(['does more to TODO.md than tick one item']));

test.each(['Quoted', 'Noted', 'Last'])('refuses the tick of "%s" with no work', (item) => {
  expect(against(ticking(item), {})).toEqual(['changes only TODO.md, and does not do what the item asks']);
});
