import { labelOf } from '../../author/interview/plain-words.ts';
import { type Proposal, proposeFields } from '../../author/interview/proposal.ts';
import { describeCounts } from '../../author/interview/sample.ts';
import { fieldTable } from '../../author/interview/summary.ts';
import { sampleOfTrial, sharedIdWarning } from '../../author/interview/trial.ts';
import { defaultsFor } from '../../spec/defaults.ts';
import { resolveAnswers } from '../../spec/resolve.ts';
import type { FieldName } from '../../spec/schema.ts';
import { fitToTerminal } from '../wrapping.ts';
import { commandsOf, editCommands, offerTrial } from './discovery.ts';
import { saveSample } from './identity.ts';
import { askCriteriaAtOnce } from './lists.ts';
import { ASK } from './questions.ts';
import type { Session } from './session.ts';

const PROPOSED: (keyof Proposal)[] = ['target_identity_key', 'loop_name', 'goal', 'target_scope', 'motivation'];
const DEFAULTED: FieldName[] = ['human_only_blockers', 'evidence_sources', 'fail_condition_rule'];

/** What the trial suggests. An answer that a resumed draft has is kept. */
function proposalOf(session: Session): Record<string, unknown> | undefined {
  const proposal = session.trial && proposeFields(commandsOf(session), session.trial);
  if (!proposal) return undefined;
  return Object.fromEntries(PROPOSED.map((field) => [field, session.get(field) ?? proposal[field]]));
}

function showProposal(session: Session): boolean {
  const proposal = proposalOf(session);
  if (!proposal || !session.trial) return false;
  const resolution = resolveAnswers(proposal);
  const sample = sampleOfTrial(session.trial, resolution.valid.target_identity_key ?? []);
  const table = fieldTable(PROPOSED, resolution, { label: labelOf, fit: fitToTerminal });
  session.say(`\nA loop for ${sample ? describeCounts(sample) : 'these targets'}:\n${table.join('\n')}\n`);
  const warning = sharedIdWarning(session.trial, resolution.valid.target_identity_key ?? []);
  if (warning) session.say(warning, 'yellow');
  return true;
}

/** Asks for the command, and has what its trial suggests confirmed in one answer. */
async function askTargets(session: Session): Promise<void> {
  if (commandsOf(session).length === 0) await editCommands(session);
  const choice = await offerTrial(session, () => showProposal(session));
  for (const [field, value] of Object.entries(proposalOf(session) ?? {})) session.set(field, value);
  for (const field of PROPOSED) {
    if (choice === 'reword' || session.get(field) === undefined) await ASK[field](session);
  }
  saveSample(session);
}

/** These are recorded as assumptions, so that the summary and the doc show that nobody chose them. */
function takeDefaults(session: Session): void {
  const defaults = defaultsFor({ write_mode: 'diagnostic_only' });
  for (const field of DEFAULTED) {
    const fallback = defaults[field];
    if (!fallback || session.get(field) !== undefined) continue;
    session.set(field, fallback.value);
    session.set('assumptions', [[session.get('assumptions') ?? []], `${field}: ${fallback.note}`].flat(2));
  }
}

/** Fills in every field but the write mode and the local proxy, which depend on who does the work. */
export async function startFromCommand(session: Session): Promise<void> {
  if (PROPOSED.some((field) => session.get(field) === undefined) || commandsOf(session).length === 0)
    await askTargets(session);
  if (session.get('success_criteria') === undefined) await askCriteriaAtOnce(session);
  takeDefaults(session);
}
