import { select } from '@inquirer/prompts';
import { readOnlyWarning } from '../../author/interview/warnings.ts';
import { typedTests } from '../../author/project/suites.ts';
import { slugFrom } from '../../spec/defaults.ts';
import { exampleOf } from '../../spec/primitives.ts';
import { QUESTIONS } from '../../spec/resolve.ts';
import { FIELDS, type FieldName, type WriteMode } from '../../spec/schema.ts';
import { count } from '../../sys/text/phrases.ts';
import { askDiscovery } from './discovery.ts';
import { askField } from './field-prompt.ts';
import { askIdentity, recheckIdentity } from './identity.ts';
import { askBlockers, askCriteria, askEvidence } from './lists.ts';
import type { Session } from './session.ts';

type Ask = (session: Session) => Promise<void>;

const USUAL_RULE = '3 failures on the same (target, symptom) pair';

const WRITE_MODE_CHOICES: { value: WriteMode; name: string }[] = [
  { value: 'diagnostic_only', name: 'Only look: report, and start no worker (diagnostic_only)' },
  { value: 'worker_owned_writes', name: 'Fix things: a worker makes the changes (worker_owned_writes)' },
  { value: 'choose_each_run', name: 'Ask me at the start of each run (choose_each_run)' },
];

/** A field's question, with the example that its schema gives. */
function questionFor(field: FieldName): { message: string; example: string } {
  return { message: QUESTIONS[field], example: String(exampleOf(FIELDS[field])) };
}

const askPlainText =
  (field: FieldName): Ask =>
  (session) =>
    askField(session, field, questionFor(field));

/** Reads a typed fail rule: a sentence, or the object form that the error for an unclear sentence suggests. */
function readRule(answer: string): unknown {
  try {
    return answer.startsWith('{') ? JSON.parse(answer) : answer;
  } catch {
    return answer;
  }
}

export const ASK: Record<FieldName, Ask> = {
  loop_name: askPlainText('loop_name'),
  loop_slug(session) {
    const slug = slugFrom(session.resolve().valid.loop_name ?? '');
    return askField(session, 'loop_slug', {
      ...questionFor('loop_slug'),
      ifSkipped: slug && `for ${slug}`,
      emptyMeans: slug,
    });
  },
  goal: askPlainText('goal'),
  motivation: askPlainText('motivation'),
  target_scope: askPlainText('target_scope'),
  async target_discovery_command(session) {
    await askDiscovery(session);
    await recheckIdentity(session);
  },
  target_identity_key: askIdentity,
  success_criteria: askCriteria,
  human_only_blockers: askBlockers,
  evidence_sources: askEvidence,
  fail_condition_rule(session) {
    const rule = session.resolve().valid.fail_condition_rule;
    return askField(session, 'fail_condition_rule', {
      message: QUESTIONS.fail_condition_rule,
      example: '2 failures on the same target',
      fallback: USUAL_RULE,
      initial: rule && `${count(rule.threshold, 'failure')} on the same (${rule.group_by.join(', ')})`,
      read: readRule,
    });
  },
  local_proxy_command(session) {
    const initial = session.resolve().valid.local_proxy_command;
    const present = session.get('local_proxy_command');
    return askField(session, 'local_proxy_command', {
      ...questionFor('local_proxy_command'),
      initial,
      ifSkipped: 'for none',
      emptyMeans: 'none',
      warning: readOnlyWarning,
      read: (answer) => (answer === initial ? present : typedTests(session.root, answer)),
    });
  },
  async write_mode(session) {
    const present = session.resolve().valid.write_mode;
    session.set(
      'write_mode',
      await select({ message: QUESTIONS.write_mode, choices: WRITE_MODE_CHOICES, default: present }),
    );
  },
};
