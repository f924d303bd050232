import { migrate } from '../../spec/migrate.ts';
import type { RuleCount } from '../../sys/text/rule-counts.ts';
import type { Reading, Shift } from '../numbers.ts';
import type {
  CarriedOver,
  Doing,
  Ending,
  JournalEntry,
  PassingEvent,
  RunActivity,
  RunOpening,
  Totals,
} from './events.ts';
import { HistoryPart } from './history-part.ts';
import { newRound } from './round.ts';
import { WorkState } from './work-state.ts';

const withMigratedAnswers = (opening: RunOpening): RunOpening =>
  opening.answers ? { ...opening, answers: migrate(opening.answers) } : opening;

/** The fold of a run's events. A live run and a replayed journal go through the same code. */
export class RunState extends WorkState {
  ending?: Ending & { isFinal: boolean };
  activity: RunActivity = 'running';
  roundsLeft: number | null = null;
  /** Rounds in a row in which everything waited, and in which everything was `infra`. */
  quietRounds = 0;
  outageRounds = 0;
  /** Time spent running, without the gaps between a crash and the next start. */
  elapsedMs = 0;
  /** What the run is busy with. Known only while it runs. */
  doing?: Doing;
  /** Warnings that qualify the run's result. */
  readonly caveats = new Set<string>();
  /** By rule, for a loop with a format: as the run began, and as last seen. */
  findings?: { before: RuleCount[]; now: RuleCount[] };
  /** With `improve`: as last seen, and the run's start against its end. */
  numbers: Reading[] = [];
  overall: Shift[] = [];
  /** As of the last survey. */
  totals?: Totals;
  /** Since its last row in the history, and since it started. */
  part = new HistoryPart();
  readonly whole = new HistoryPart();
  carriedOver: CarriedOver = { attempts: 0, cost_usd: 0, elapsed_ms: 0 };

  get hasRungs(): boolean {
    return (this.opening?.answers?.runtime?.workers?.length ?? 0) > 1;
  }

  override apply(entry: JournalEntry): void {
    const followsGap = entry.type === 'run_started' || entry.type === 'run_resumed' || entry.type === 'replanned';
    if (!followsGap) this.elapsedMs += Math.max(0, entry.at - this.lastAt);
    super.apply(entry);
    this.part.apply(entry);
    this.whole.apply(entry);

    switch (entry.type) {
      case 'run_started':
      case 'run_resumed':
        if (entry.max_rounds !== this.opening?.max_rounds) this.roundsLeft = entry.max_rounds;
        this.opening = withMigratedAnswers(entry);
        this.ending = undefined;
        this.activity = 'running';
        break;
      case 'round_started':
        this.round = newRound(entry.round, entry.targets, 'playing');
        if (this.roundsLeft) this.roundsLeft--;
        break;
      case 'counted':
        this.findings = { before: this.findings?.before ?? entry.by_rule, now: entry.by_rule };
        break;
      case 'measured':
        this.numbers = entry.numbers;
        break;
      case 'compared':
        this.overall = entry.shifts;
        break;
      case 'notice':
        if (entry.isCaveat) this.caveats.add(entry.text);
        break;
      case 'replanned': {
        const { answers, files, fingerprints } = entry;
        this.opening &&= withMigratedAnswers({ ...this.opening, answers, files, fingerprints });
        break;
      }
      case 'totals':
        this.totals = { targets: entry.targets, findings: entry.findings, outside: entry.outside };
        break;
      case 'recorded':
        this.part = new HistoryPart(this.part.part + 1, this.totals);
        break;
      case 'carried_over':
        this.carriedOver = entry;
        break;
      case 'round_played':
        this.#endRound();
        break;
      case 'round_judged':
        this.round.phase = 'judged';
        break;
      case 'control':
        this.activity = entry.activity;
        break;
      case 'budget':
        this.roundsLeft = entry.rounds_left;
        break;
      case 'run_finished':
      case 'run_suspended':
        this.ending = { exit: entry.exit, reason: entry.reason, isFinal: entry.type === 'run_finished' };
        break;
    }
  }

  note(event: PassingEvent): void {
    if (event.type === 'doing') this.doing = { text: event.text, until: event.until };
    const attempt = event.type === 'reached' && this.active.get(event.attempt);
    if (attempt) attempt.step = event.step;
  }

  #endRound(): void {
    const { outcomes, worked, size, heldUntil } = this.round;
    const wasCutShort = heldUntil !== undefined && worked.size < size;
    const infra = outcomes.get('infra') ?? 0;
    const hasOthers = [...outcomes].some(([outcome, times]) => outcome !== 'infra' && times > 0);
    const isOutage = !hasOthers && (infra > 0 || wasCutShort);
    const isQuiet = infra + (outcomes.get('waiting') ?? 0) === worked.size;
    this.round.phase = 'played';
    this.quietRounds = isQuiet ? this.quietRounds + 1 : 0;
    this.outageRounds = isOutage ? this.outageRounds + 1 : 0;
    if ((isOutage || wasCutShort) && this.roundsLeft !== null) this.roundsLeft++;
  }
}
