import type { LedgerRow } from '../../state/ledger/rows.ts';
import { describeShift, trySchema } from '../../state/numbers.ts';
import { indent, oneLine, printable, someOf } from '../../sys/text/phrases.ts';

const MAX_LINES = 8;

/** The section of evidence that keeps a worker from trying the same again. `patchOf` gives a refused try's patch, if it is still kept. */
export function triesSection(rows: LedgerRow[], patchOf: (row: LedgerRow) => string): string[] {
  const items = rows.flatMap((row, index) => {
    // Anyone may write a row.
    const { data } = trySchema.safeParse(row.tried);
    if (!data) return [];
    const { files, shifts } = data;
    const fate = row.symptom ? `Dropped (${row.symptom})` : row.outcome === 'held' ? 'Held for approval' : 'Kept';
    const measured = shifts.map(describeShift).join('; ') || 'not measured';
    const edits = printable(patchOf(row)).match(/^[-+](?!-- |\+\+ ).{0,160}/gm) ?? [];
    const head = oneLine(`${index + 1}. ${fate}: ${measured}. It changed ${files.join(', ')}.`);
    return [head, ...someOf(edits, MAX_LINES).map((line) => indent(line, '       '))].join('\n');
  });
  return items.length > 0 ? [`## What has been tried\n\n${items.join('\n')}\n`] : [];
}
