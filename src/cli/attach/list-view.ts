import truncate from 'cli-truncate';
import stringWidth from 'string-width';
import type { Paint } from '../../report/paint.ts';
import { placeOf, seconds } from '../../report/panel.ts';
import type { RunState } from '../../state/journal/state.ts';
import { count, lastLines, oneLine } from '../../sys/text/phrases.ts';
import { LABEL_COLOURS, type Row } from './rows.ts';

export interface ListView {
  state: RunState;
  /** Only those on the screen. */
  rows: Row[];
  selected?: Row;
  /** The end of a target's log. */
  outputOf(id: string): string;
  now: number;
  columns: number;
}

function detailOf({ label, target, attempt }: Row, { state, outputOf, now }: ListView, paint: Paint): string[] {
  const { id, commit, reason, symptom, finding_count, by_loop, by_person } = target;
  if (attempt) {
    const place = placeOf(state, attempt);
    const output = oneLine(lastLines(outputOf(id), 1));
    return [seconds(now - attempt.startedAt), place && paint('cyan', place), output && paint('dim', output)];
  }
  if (label === 'landed' || label === 'resolved')
    return [
      commit?.slice(0, 7) ?? '',
      by_person ? `by ${oneLine(by_person)}` : by_loop === false ? 'not by the loop' : '',
    ];
  if (label === 'approved' || label === 'rejected' || label === 'reset') return ['waits for its turn'];
  const result = state.unjudged.get(id)?.result;
  const why = result
    ? (result.symptom ?? (result.outcome === 'interrupted' ? result.outcome : 'its verdict comes after the round'))
    : (reason ?? symptom ?? '');
  return [finding_count ? count(finding_count, 'finding') : '', commit?.slice(0, 7) ?? '', oneLine(why, 300)];
}

export function listLines(view: ListView, paint: Paint): string[] {
  const room = Math.max(8, Math.floor(view.columns * 0.45));
  const names = view.rows.map(({ target }) => truncate(oneLine(target.id, 500), room, { position: 'start' }));
  const width = Math.max(...names.map((name) => stringWidth(name)));
  return view.rows.map((row, at) => {
    const name = names[at] ?? '';
    const isSelected = row === view.selected;
    return [
      `${isSelected ? '>' : ' '} ${paint(LABEL_COLOURS[row.label], row.label.padEnd(8))}`,
      (isSelected ? paint('bold', name) : name) + ' '.repeat(width - stringWidth(name)),
      ...detailOf(row, view, paint).filter(Boolean),
    ].join('  ');
  });
}
