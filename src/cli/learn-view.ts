import type { ProposedCheck } from '../author/learn/proposals.ts';
import type { TrialResult } from '../author/learn/trial.ts';
import type { Paint } from '../report/paint.ts';
import { count, indent, oneLine, someOf } from '../sys/text/phrases.ts';

const MAX_LISTED = 8;

/** The command comes last, so that it is on the screen when the person is asked about it. */
export function proposalLines({ check: { name, say, run, paths }, attempts }: ProposedCheck, paint: Paint): string[] {
  const cited = attempts.map(({ number, targets, outcome, symptom, reason }) => {
    const why = outcome === 'rejected' ? `rejected: ${reason ?? ''}` : (reason ?? symptom ?? outcome);
    return oneLine(`attempt ${number}, ${targets[0]}: ${why}`, 160);
  });
  return [
    `${paint('bold', oneLine(name))}: ${oneLine(say)}`,
    '  Prompted by',
    ...someOf(cited, MAX_LISTED).map((line) => `    ${line}`),
    ...(paths ? [`  For ${oneLine(paths.join(', '))}`] : []),
    ...(run ? ['  Its command, which an agent wrote', indent(paint('cyan', run), '    ')] : ['  It has no command.']),
  ];
}

export function trialLines(results: TrialResult[], paint: Paint): string[] {
  const among = (kind: TrialResult['kind'], result?: TrialResult['result']): TrialResult[] =>
    results.filter((each) => each.kind === kind && (!result || each.result === result));
  const section = (title: string, listed: TrialResult[]): string[] => [
    `  ${title}`,
    ...someOf(listed, MAX_LISTED, ({ label, detail }) => oneLine(detail ? `${label}: ${detail}` : label, 160)).map(
      (line) => `    ${line}`,
    ),
  ];
  const [caught, passed, harmed] = [among('kept', 'refused'), among('landed', 'passed'), among('landed', 'refused')];
  const unknown = results.filter(({ result }) => result === 'unknown');
  const uncovered = results.filter(({ result }) => result === 'not_applicable');
  return [
    ...section(`Refuses ${caught.length} of ${count(among('kept').length, 'kept patch', 'kept patches')}`, caught),
    ...section(`Passes ${passed.length} of ${count(among('landed').length, 'landed change')}`, passed),
    ...(harmed.length > 0
      ? section(paint('red', `Would have refused ${count(harmed.length, 'landed change')}`), harmed)
      : []),
    ...(unknown.length > 0 ? section(paint('yellow', `Could not tell for ${unknown.length}`), unknown) : []),
    ...(uncovered.length > 0 ? [`  Its paths do not cover ${uncovered.length} of these`] : []),
  ];
}
