export interface RoundState {
  number: number;
  /** playing: attempts may start. played: they await their verdicts. judged: it is over. */
  phase: 'playing' | 'played' | 'judged';
  size: number;
  /** Targets whose attempt in this round ran to its end. */
  worked: Set<string>;
  /** What those attempts took, added up. */
  workedMs: number;
  outcomes: Map<string, number>;
  verdicts: Map<string, number>;
  /** Set by an outage that every target would meet, which ends the round. */
  heldUntil?: number;
}

export const newRound = (number: number, size: number, phase: RoundState['phase']): RoundState => ({
  number,
  size,
  phase,
  worked: new Set(),
  workedMs: 0,
  outcomes: new Map(),
  verdicts: new Map(),
});

export const tally = (counts: Map<string, number>, key: string): void =>
  void counts.set(key, (counts.get(key) ?? 0) + 1);
