import { tmpdir } from 'node:os';
import { answerOf } from '../spec/commands/roles.ts';
import { FAILED_LINE } from '../spec/commands/script.ts';
import type { AttemptResult } from '../state/attempt-result.ts';
import { TIMED_OUT } from '../state/attempt-result.ts';
import type { Exit } from '../sys/processes/shell.ts';
import { lastLines, oneLine } from '../sys/text/phrases.ts';

const MAX_SYMPTOM_LENGTH = 200;

const MASKS: [RegExp, string][] = [
  [/(?<![\w.])(?:\/private)?\/(?:tmp|var\/tmp|var\/folders)\/[^\s'":,)]+/g, '<tmp>'],
  [/\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\w{3} +\d+|\d+ \w{3})\b/g, '<date>'],
  [/\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?/g, '<time>'],
  [/(?<![\w:])\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: [AP]M)?/g, '<time>'],
  [/\b(?:\d+(?:\.\d+)? ?(?:[nµum]?s|m|h|min|sec|(?:millisecond|second|minute)s?))+\b/g, '<duration>'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '<id>'],
  [/(?<![a-z\d])(?:0x[\da-f]+|(?=[a-f]*\d)[\da-f]{7,}|(?=[a-z]*\d[a-z]*\d)[a-z\d]{16,})(?![a-z\d])/gi, '<id>'],
  [/(?<=\b(?:p?id|port|job|run|req|request|attempt|round|try|build)[ =:#_-]{1,2})\d+\b|\b\d{4,}\b/gi, '<n>'],
];

const STATUS = '(?:429|50[234])';
const OUTAGE_SIGNS = new RegExp(
  [
    // A bare number may be a line number or an id, so a status needs a word before it, or a line of its own.
    String.raw`\b(?:HTTP(?:/[\d.]+)?|status|status_?code|code|error|returned|responded(?: with)?)[ :="']{1,4}${STATUS}\b(?![:.]\d)`,
    `^${STATUS}$`,
    'too many requests|bad gateway|service (?:temporarily )?unavailable|gateway time-?out',
    String.raw`\bE(?:CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)\b`,
    "connection (?:refused|reset|timed out)|(?:failed to|unable to|could ?n[o']t|can ?n?[o']t) (?:connect|resolve host)",
    'no route to host|network is unreachable|failure in name resolution|no such host',
  ].join('|'),
  'im',
);

/** Whether a command's last words tell of a failure to connect, or of a 429, 502, 503 or 504. */
export const showsOutage = (lastWords: string): boolean => OUTAGE_SIGNS.test(lastWords);

/** The last line of `output` with what varies masked, so that the same failure is counted as the same. */
export function symptomOf(output: string): string {
  const tail = output.slice(-8192);
  // A script's own last words tell its failures apart better than the line at which it stopped.
  const line = oneLine(lastLines(tail.replace(FAILED_LINE, ''), 1) || lastLines(tail, 1), 1000).replaceAll(
    `${tmpdir()}/`,
    '/tmp/',
  );
  return oneLine(
    MASKS.reduce((masked, [pattern, mask]) => masked.replace(pattern, mask), line),
    MAX_SYMPTOM_LENGTH,
  );
}

/** What a command's exit code and last words say, when it has said nothing more deliberate. */
export function resultFromExit(exit: Exit, output: string): AttemptResult {
  if (exit.timedOut) return TIMED_OUT;
  const answer = answerOf('worker', exit);
  if (answer === 'passed') return { outcome: 'finished' };
  const symptom = symptomOf(output) || `exit ${exit.exitCode}`;
  // A command may free the space again as it fails.
  if (exit.isOutOfSpace || /No space left on device|Disk quota exceeded/i.test(symptom))
    return { outcome: 'infra', symptom: 'the disk is full', reason: `${symptom}. Free some space, as in ${tmpdir()}.` };
  return { outcome: answer === 'unknown' ? 'infra' : 'failed', symptom };
}
