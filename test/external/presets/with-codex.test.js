import { test } from 'vitest';
import { CATALOGUE } from '../../../src/author/presets/catalogue.ts';
import { expectJobDone } from '../../support/preset-matrix.js';

test.each(Object.keys(CATALOGUE))('codex may do all that %s takes', (name) => expectJobDone(name, 'codex'), 240_000);
