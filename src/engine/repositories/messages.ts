import type { Claim, Grant } from '../../deliver/room.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Ending } from '../../state/journal/events.ts';
import type { Allowance } from '../../work/agents/budget.ts';
import type { CheckReport } from '../check/report.ts';
import type { PilotFlags, PilotReport } from '../pilot/pilot.ts';
import type { RunReport } from '../run-report.ts';
import type { RunFlags } from '../settings.ts';

// What passes between the coordinator and the process that it starts for a repository.

/** The hidden command of such a process. */
export const REPOSITORY_COMMAND = '__repository';

export type Task =
  | { kind: 'run'; flags: RunFlags }
  | { kind: 'pilot'; flags: PilotFlags }
  | { kind: 'check'; flags: { skipLocalCheck?: boolean; targets?: string[] } };

export interface Reports {
  run: RunReport;
  pilot: PilotReport;
  check: CheckReport;
}

/** A task has no report if it could not start, or its process died. */
export type Outcome<Report> = { report: Report } | { report?: undefined; failure: Ending };

/** A part of a shared limit. It is held from when it is granted until it is released, or its process ends. */
export type Lease =
  | { kind: 'slot'; isStart: boolean }
  | { kind: 'admission' | 'allowance'; wantedUsd?: number }
  | { kind: 'room'; claim: Claim };

export interface Granted {
  slot: undefined;
  admission: { isSpent: boolean };
  allowance: Allowance | undefined;
  room: Grant;
}

export type Steering = 'pause' | 'resume' | 'stop' | 'stop_now';

export type ToRepository =
  | { type: 'start'; loop: Loop; task: Task }
  | { type: 'granted'; id: number; value: unknown }
  | { type: 'steer'; action: Steering }
  | { type: 'suspend' };

export type FromRepository =
  | { type: 'ask'; id: number; lease: Lease }
  | { type: 'release'; id: number; spentUsd: number }
  | { type: 'line' | 'warning'; text: string }
  /** It has begun to wait, as for an outage to end. */
  | { type: 'idle' }
  | { type: 'ended'; outcome: Outcome<unknown> };
