import type { PullText } from '../forges/forge.ts';
import { digestOf, digestsIn, formatRecord, type PullRecord, parseRecord, withoutRecord } from './record.ts';

/** GitHub refuses a longer one. */
const MAX_BODY = 65_536;
const CUT = 'The rest is cut, for want of room.';

const digestOfLine = (line: string): string => digestOf(line.trim());

/** What people have added above the loop's text, and anywhere else. With no `wrote`, all of it may be theirs. */
function additionsTo(body: string, wrote: PullRecord['wrote']): [above: string, below: string] {
  const own = digestsIn(wrote?.lines);
  const runs: string[][] = [[]];
  for (const line of withoutRecord(body).split(/\r?\n/))
    if (line.trim() && own.has(digestOfLine(line))) runs.push([]);
    else runs.at(-1)?.push(line);
  const [above = '', ...below] = runs.map((run) =>
    run
      .join('\n')
      .replace(/^\s*\n/, '')
      .trimEnd(),
  );
  return [above, below.filter(Boolean).join('\n\n')];
}

/** The title and body to send: the loop's new text and its record, with whatever people have made of the `present` ones. */
export function textToSend(fresh: PullText, record: PullRecord, present?: PullText): PullText {
  const earlier = present && parseRecord(present.body)?.wrote;
  const title = present && digestOf(present.title) !== earlier?.title ? present.title : fresh.title;
  const [above, below] = present ? additionsTo(present.body, earlier) : [];
  const lines = present && !earlier ? [] : fresh.body.split('\n');
  for (let kept = lines.length; ; kept--) {
    const own = kept < lines.length ? [...lines.slice(0, kept), '', CUT] : lines;
    const wrote = { title: digestOf(fresh.title), lines: own.filter(Boolean).map(digestOfLine).join('') };
    const stored = formatRecord(own.length > 0 ? { ...record, wrote } : record);
    const body = [above, own.join('\n'), below, stored].filter(Boolean).join('\n\n');
    if (body.length <= MAX_BODY || kept === 0) return { title, body };
  }
}
