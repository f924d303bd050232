import { expect, test } from 'vitest';
import { overflowOf, PHONE, useBrowser } from '../../support/browser.js';
import { drop, findingsLoop } from '../../support/findings.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { loopWithTests } from '../../support/named-tests.js';
import { until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';
import { withTeam } from '../../support/team.js';

// What an operator sees on a phone, without scrolling, in each situation that a night can leave.

const open = useBrowser();

async function onPhone(project) {
  const page = await open(project, { viewport: PHONE });
  expect([await overflowOf(page), page.troubles]).toEqual([0, []]);
  const firstScreen = await page.evaluate(() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) {
      const element = walker.currentNode.parentElement;
      if (element.checkVisibility() && element.getBoundingClientRect().bottom <= innerHeight)
        texts.push(walker.currentNode.textContent);
    }
    return texts.join(' ').replace(/\s+/g, ' ');
  });
  return { page, firstScreen };
}

test('a held change, with the command that shows it, and its diff a tap away', async () => {
  const project = await findingsLoop({ a: 'bad:x' }, { worker: drop('x'), approve: true });
  await project.run();
  const { page, firstScreen } = await onPhone(project);
  expect(firstScreen).toMatch(/1 target needs a person.*held src\/a.*create-loop diff todo src\/a/);
  await page.getByText('Details and more commands').click();
  expect(await page.locator('.needs').innerText()).toMatch(/create-loop approve todo src\/a/);
  expect(await page.locator('.needs').innerText()).toContain('-bad:x');
});

test('broken tests, each by its name and message, on a card of its own', async () => {
  const many = Array.from({ length: 60 }, (_, index) => `later${index} true`);
  const project = await loopWithTests(
    { email: 'bad:x false', url: 'bad:x false' },
    { a: ['rejects grep false src/email', 'parses grep false src/url', ...many] },
    { worker: `${drop('x')}; sed -i s/false/true/ "$LOOP_TARGET_ID"` },
  );
  await project.run();
  const { firstScreen } = await onPhone(project);
  expect(firstScreen).toMatch(/src\/email.*rejects \(rejects went wrong\).*src\/url.*parses \(parses went wrong\)/);
});

test('many targets with one problem share a card, whose command is in view', async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `a-long-name-for-the-file-number-${index}.js`);
  const project = todoLoop(ids, { worker: 'true', parallel: 4 }, { fail_condition_rule: { threshold: 1 } });
  await project.run();
  expect((await onPhone(project)).firstScreen).toMatch(/and 29 others.*create-loop logs todo.*Trend and cost/);
});

test('pull requests that wait for review', async () => {
  const land = { to: 'pull_requests', group_by: 'target' };
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x' }, { worker: drop('x'), land });
  const team = await withTeam(project);
  await project.run();
  const { page, firstScreen } = await onPhone(project);
  expect(firstScreen).toContain('2 wait for review, in 2 pull requests');
  expect(firstScreen).not.toMatch(/fixed|shrinking/);
  for (const { html_url } of team.pulls) expect(await page.locator('main').innerText()).toContain(html_url);
});

test('a run that is going, and the same run once it is killed', async () => {
  const project = await committedLoop(['a', 'b'], { worker: `test "$LOOP_TARGET_ID" = a || sleep 600; ${FIX}` });
  const running = project.cli(['run']);
  await until(() => project.sh('grep -h attempt_finished .loop/todo/runs/*/journal.jsonl || true'));
  const live = await onPhone(project).finally(() => running.kill('SIGKILL'));
  expect(live.firstScreen).toMatch(/still going\. 1 fixed\. 1 still to do.*create-loop logs todo --follow.*2 → 1/);
  await running;
  expect((await onPhone(project)).firstScreen).toMatch(
    /cut short\. 1 fixed\. 1 still to do.*create-loop run todo.*shrinking: 2 → 1/,
  );
});

test('a backlog that grows faster than it is worked off', async () => {
  const project = todoLoop([], { worker: FIX });
  for (const night of [1, 2, 3]) {
    for (const name of ['a', 'b', 'c']) project.write(`todo/${name}${night}`, '');
    await project.run(['--limit', '1']);
  }
  const { page, firstScreen } = await onPhone(project);
  expect(firstScreen).toMatch(/1 fixed\. 2 fixed by earlier runs\. 6 still to do.*growing: 3 → 6 targets/);
  expect(await page.locator('.trend svg').isVisible()).toBe(true);
});
