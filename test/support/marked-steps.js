import { expect } from 'vitest';
import { stringify } from 'yaml';
import { ANSWERS } from './project.js';

/** A spec in YAML, up to its first step. */
export const HEAD = `${stringify({ version: 1, root: '..', ...ANSWERS })}runtime:\n  steps:\n`;

/** What must be reported for `text`, as `[line, message]`: the `#!` comment of each line that has one. */
export const marked = (text) =>
  text.split('\n').flatMap((line, index) => {
    const [, message] = line.split('#! ');
    return message ? [[index + 1, expect.stringContaining(message)]] : [];
  });
