import { expect, test } from 'vitest';
import { withoutAuthority } from '../../../src/state/ledger/copy.ts';

test.each(['reset', 'resolved', 'progressed', 'escalated', 'waived', 'notified', 'seen'])(
  "a worker's %s row is dropped",
  (outcome) => expect(withoutAuthority({ target: 'a', outcome })).toBeUndefined(),
);

test.each(['failed', 'blocked', 'note'])("a worker's %s row keeps all but what the runtime acts on", (outcome) => {
  const row = { target: 'a', outcome, symptom: 'x', own: 1 };
  expect(withoutAuthority({ ...row, when: 'false', seen: {}, unjudged: {}, attempt: 'r:1' })).toEqual(row);
});
