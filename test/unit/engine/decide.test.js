import { expect, test } from 'vitest';
import { decide } from '../../../src/engine/verdicts/decide.ts';
import { fieldHashes } from '../../../src/engine/verdicts/rows.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { Standings } from '../../../src/state/ledger/standings.ts';
import { ANSWERS } from '../../support/project.js';

const NOW = Date.parse('2026-01-10T00:00:00Z');
const FAILED = { outcome: 'failed', symptom: 'red' };
const STUCK = [FAILED, FAILED, FAILED];
const BLOCKER = { reason: 'It needs a key.', when: 'needs-key' };
const CANNOT_TELL = { pending: 'unknown', unanswered: 'It could not tell.' };
const unanswered = (times) => Array(times).fill({ outcome: 'unanswered' });
const ended = (outcome, more) => ({ key: 'run/1', result: { outcome, ...more }, isParked: false });

/** A question, or the decision in short: its rows' outcomes, its status, and whether it is ready. */
function next({ ledger = [], runtime = {}, blockers = [], ...observed }) {
  const { spec } = resolveAnswers({ ...ANSWERS, human_only_blockers: blockers, runtime });
  const standings = new Standings();
  for (const row of ledger) standings.add({ target: 'a', ...row });
  const before = structuredClone(standings.of('a'));
  const observation = {
    target: { id: 'a', record: { sha: 'new' } },
    isListed: true,
    run: 'run',
    now: NOW,
    rungs: [{}],
    ...observed,
  };
  const decision = decide(standings.of('a'), observation, spec);
  expect(standings.of('a')).toEqual(before);
  if (typeof decision === 'string') return `ask ${decision}`;
  const credit = decision.why.by_loop ? ' by the loop' : '';
  return `[${decision.rows.map(({ outcome }) => outcome)}] ${decision.status}${credit}${decision.isReady ? ', ready' : ''}`;
}

test.each([
  ['a new target', {}, '[] open, ready'],
  ['a fix', { attempt: ended('finished'), isListed: false }, '[resolved] resolved by the loop'],
  ['a fix by a worker that exited 1', { attempt: ended('failed'), isListed: false }, '[resolved] resolved by the loop'],
  ['a claim of success', { attempt: ended('finished') }, '[failed] open, ready'],
  ['the third like failure', { ledger: [FAILED, FAILED], attempt: ended('failed', FAILED) }, '[failed] stuck'],
  ['a third, unlike failure', { ledger: [FAILED, FAILED], attempt: ended('finished') }, '[failed] open, ready'],
  ['an outage', { ledger: [FAILED, FAILED], attempt: ended('infra') }, '[infra] open, ready'],
  ['an interruption', { ledger: [FAILED, FAILED], attempt: ended('interrupted') }, '[interrupted] open, ready'],
  ['a worker that asks for a person', { attempt: ended('blocked') }, '[blocked] blocked'],
  ['a worker that says to wait', { attempt: ended('waiting') }, '[waiting] waiting, ready'],
  ['a stuck target', { ledger: STUCK }, '[] stuck'],
  ['a stuck target that went away', { ledger: STUCK, isListed: false }, '[resolved] resolved'],
  [
    'a fix that only the ledger saw',
    { ledger: [{ outcome: 'resolved', attempt: 'run/1' }], isListed: false },
    '[] resolved by the loop',
  ],
  ['a quick return', { ledger: [{ outcome: 'resolved', ts: '2026-01-09T00:00:00Z' }] }, '[relapsed] open, ready'],
  ['a late return', { ledger: [{ outcome: 'resolved', ts: '2026-01-01T00:00:00Z' }] }, '[reset] open, ready'],
])('%s', (_, situation, expected) => {
  expect(next(situation)).toBe(expected);
});

test.each([
  [{}, 'ask pending'],
  [{ pending: 'passed' }, '[] waiting'],
  [CANNOT_TELL, '[unanswered] waiting'],
  [{ pending: 'failed' }, '[] open, ready'],
  [{ ...CANNOT_TELL, ledger: unanswered(8) }, '[unanswered] waiting'],
  [{ ...CANNOT_TELL, ledger: unanswered(9) }, '[unanswered] blocked'],
  [{ ...CANNOT_TELL, ledger: unanswered(10) }, '[] blocked'],
  [{ ...CANNOT_TELL, ledger: [...unanswered(9), { outcome: 'answered' }] }, '[unanswered] waiting'],
  [{ ...CANNOT_TELL, attempt: ended('finished') }, '[waiting,unanswered] waiting'],
  [{ pending: 'passed', ledger: unanswered(10) }, '[answered] waiting'],
  [{ pending: 'failed', ledger: unanswered(10) }, '[answered] open, ready'],
  [{ ledger: STUCK }, '[] stuck'],
  [{ pending: 'passed', attempt: ended('finished'), isListed: false }, '[waiting] waiting'],
  [{ pending: 'passed', attempt: { ...ended('finished'), isParked: true } }, '[] waiting'],
  [{ pending: 'failed', attempt: { ...ended('waiting'), isParked: true } }, '[failed] open, ready'],
])('with pending: %j', (situation, expected) => {
  expect(next({ runtime: { pending: 'running' }, ...situation })).toBe(expected);
});

test.each([
  ['gone', {}, '[] open, ready'],
  ['gone', { attempt: ended('finished'), isListed: false }, 'ask verify'],
  ['gone', { attempt: ended('failed', FAILED) }, '[failed] open, ready'],
  ['gone', { attempt: ended('finished'), isListed: false, verify: FAILED }, '[blocked] blocked'],
  ['gone', { attempt: ended('finished'), isListed: false, verify: { outcome: 'infra' } }, '[waiting] waiting'],
  ['verified', {}, 'ask verify'],
  ['verified', { verify: { outcome: 'finished' } }, '[] resolved'],
  ['verified', { attempt: ended('finished'), verify: { outcome: 'finished' } }, '[resolved] resolved by the loop'],
  ['verified', { attempt: ended('finished'), verify: FAILED }, '[failed] open, ready'],
])('with verify, done when %s: %j', (done_when, situation, expected) => {
  expect(next({ runtime: { verify: 'works', done_when }, ...situation })).toBe(expected);
});

test.each([
  [{}, 'ask blocker'],
  [{ blocker: 'none' }, '[] open, ready'],
  [{ blocker: 'unknown' }, '[] waiting'],
  [{ blocker: BLOCKER }, '[blocked] blocked'],
  [{ ledger: [{ outcome: 'blocked' }] }, '[] blocked'],
  [{ ledger: [{ outcome: 'blocked', when: 'needs-key' }], blocker: 'unknown' }, '[] blocked'],
  [{ ledger: [{ outcome: 'blocked', when: 'needs-key' }], blocker: 'none' }, '[reset] open, ready'],
])('with a blocker: %j', (situation, expected) => {
  expect(next({ blockers: [BLOCKER], ...situation })).toBe(expected);
});

test.each([
  ['changed', fieldHashes({ sha: 'old' }, ['sha']), '[reset] open, ready'],
  ['the same', fieldHashes({ sha: 'new' }, ['sha']), '[] blocked'],
  ['not known', undefined, '[seen] blocked'],
])('a reopen_on field that is %s', (_, seen, expected) => {
  expect(next({ runtime: { reopen_on: 'sha' }, ledger: [{ outcome: 'blocked', seen }] })).toBe(expected);
});

const LEFT = { id: 'a', record: {}, findings: [{ rule: 'x', fatal: false }] };
const RUNGS = [{ tries: 2 }, {}];

test.each([
  [{ attempt: ended('finished'), isListed: false }, '[resolved] resolved'],
  [{ attempt: ended('interrupted', { commit: 'c' }), isListed: false }, '[resolved] resolved by the loop'],
  [{ attempt: ended('finished', { commit: 'c', progressed: true }), isListed: false }, '[resolved] resolved'],
  [{ landed: 'removed', isListed: false }, '[resolved] resolved by the loop'],
  [{ target: { ...LEFT, obstacle: 'Commit it.' } }, '[] blocked'],
  [
    { target: LEFT, ledger: [FAILED, FAILED], attempt: ended('finished', { progressed: true }) },
    '[progressed] open, ready',
  ],
  [{ target: LEFT, attempt: { ...ended('failed'), findingCount: 5 } }, '[failed] open, ready'],
  [{ rungs: RUNGS, attempt: ended('failed') }, '[tried] open, ready'],
  [{ rungs: RUNGS, ledger: [{ outcome: 'tried' }], attempt: ended('failed') }, '[escalated] open, ready'],
  [
    { rungs: RUNGS, ledger: [{ outcome: 'tried' }, { outcome: 'progressed' }], attempt: ended('failed') },
    '[tried] open, ready',
  ],
  [
    { rungs: RUNGS, ledger: [{ outcome: 'escalated' }, { outcome: 'progressed' }], attempt: ended('failed') },
    '[failed] open, ready',
  ],
  [
    { rungs: RUNGS, ledger: [{ outcome: 'escalated' }, { outcome: 'reset' }], attempt: ended('failed') },
    '[tried] open, ready',
  ],
  [{ rungs: RUNGS, attempt: ended('infra') }, '[infra] open, ready'],
])('with landing and rungs: %j', (situation, expected) => {
  expect(next({ runtime: { isolation: 'worktree' }, ...situation })).toBe(expected);
});
