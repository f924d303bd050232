import { isObject, type JsonObject, parseJson } from '../../sys/text/json.ts';
import { type Identity, idOf, idPart } from '../identity.ts';

/** A ledger line, with its target and outcome in one spelling. Any other field is kept as it was written. */
export interface LedgerRow extends JsonObject {
  target: string;
  outcome: string;
}

/** What other scripts write for a failure. */
export const FAILED_SPELLINGS = ['fail', 'failure', 'error'];

/** Undefined for a line that is not a JSON object naming a target. */
export function parseRow(line: string, identity: Identity): LedgerRow | undefined {
  let row: unknown;
  try {
    row = parseJson(line);
  } catch {
    return undefined;
  }
  if (!isObject(row)) return undefined;
  const target = idPart(row.target, identity.root) ?? idOf(row, identity);
  const outcome = row.outcome ?? 'failed';
  if (target === undefined || typeof outcome !== 'string') return undefined;
  row.target = target;
  const word = outcome.trim().toLowerCase();
  row.outcome = FAILED_SPELLINGS.includes(word) ? 'failed' : word;
  return row as LedgerRow;
}

/** Calls `onRow` for each row in `text`, and returns the numbers of the lines that could not be read. */
export function readRows(text: string, identity: Identity, onRow: (row: LedgerRow) => void): number[] {
  const unreadable: number[] = [];
  text.split('\n').forEach((line, index) => {
    // trim() also drops a BOM, which any line may have when files were joined.
    const trimmed = line.trim();
    if (trimmed === '') return;
    const row = parseRow(trimmed, identity);
    if (row) onRow(row);
    else unreadable.push(index + 1);
  });
  return unreadable;
}

export function unreadableWarning(path: string, lines: number[]): string {
  const shown = lines.slice(0, 5).join(', ') + (lines.length > 5 ? ` and ${lines.length - 5} more` : '');
  return `${path}: skipped what cannot be read as a row, on line ${shown}.`;
}
