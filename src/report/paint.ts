import type { TargetStatus } from '../state/journal/events.ts';

export type Colour = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan' | 'magenta';

/** Colours text, or leaves it alone where colour is not wanted. */
export type Paint = (colour: Colour, text: string) => string;

export const STATUS_COLOURS: Record<TargetStatus, Colour> = {
  resolved: 'green',
  open: 'cyan',
  waiting: 'yellow',
  stuck: 'red',
  blocked: 'magenta',
};
