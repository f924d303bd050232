import type { Command } from 'commander';

export function addInspectingCommands(_program: Command): void {}
