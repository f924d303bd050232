import { expect, test } from 'vitest';
import { matching } from '../../../src/sys/files/globs.ts';

test.each([
  [['app/(auth)/'], ['app/(auth)/page.tsx'], ['app/auth/page.tsx']],
  [['app/\\(auth\\)/**'], ['app/(auth)/page.tsx'], ['app/auth/page.tsx']],
  [['(a|b)'], ['x/(a|b)'], ['a', 'b', '(a', 'b)']],
  [['app/[id]/'], ['app/[id]/page.tsx'], ['app/id/page.tsx']],
  [['app/[[...slug]]/'], ['app/[[...slug]]/page.tsx'], ['app/slug/page.tsx']],
  [['app/@modal/(.)view'], ['app/@modal/(.)view/page.tsx'], ['app/@modal/xview/page.tsx']],
  [['routes/$id/+page.ts', 'c++/'], ['routes/$id/+page.ts', 'c++/a'], ['cc/a']],
  [['*.cfg'], ['a.cfg', 'deep/.b.cfg', '../../up.cfg', '../other/c.cfg', 'two\nlines.cfg'], ['a.cfgx']],
  [['test'], ['test', 'a/test/b', '../test/c', 'test/two\nlines'], ['tests/a']],
  [
    ['/a', './b', 'c/d'],
    ['a', 'b/x', 'c/d'],
    ['x/a', '../a', 'x/b', 'x/c/d'],
  ],
  [['../shared/'], ['../shared/a'], ['other/a']],
  [
    ['*.{js,ts}', '!vendor'],
    ['a.js', 'b/c.ts'],
    ['vendor/a.js', 'x/vendor/a.js', 'a.py'],
  ],
  [['v[0-9].txt'], ['v1.txt'], ['vx.txt']],
  [[], [], ['a']],
])('%j', (globs, matched, others) => {
  expect(matching([...matched, ...others], globs)).toEqual(matched);
});
