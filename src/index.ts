export { EXIT, LoopError, UsageError } from './errors.ts';
export { closeShells } from './shell/command.ts';
export { type Loop, loadLoop } from './spec/loop.ts';
export { type Resolution, resolveAnswers } from './spec/resolve.ts';
export type { Answers, Spec, WriteMode } from './spec/schema.ts';
export { discover, type Listing } from './targets/discover.ts';
