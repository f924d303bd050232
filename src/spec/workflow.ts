import * as z from 'zod';
import { choice, field, oneOrMany, strictObject, text } from './primitives.ts';

const cron = text.regex(/^[\w*,/-]+( +[\w*,/-]+){4}$/, 'must be five cron fields: minute, hour, day, month, weekday.');

const secretName = text.regex(/^(?!GITHUB_)[a-z_]\w*$/i, 'must be letters, digits and _, and not start with GITHUB_.');

/** The settings for `create-loop workflow`. The schema is built on demand, since most commands do not need it. */
export const workflowSchema = () =>
  strictObject({
    // Not on the hour, which is when GitHub delays scheduled runs most.
    schedule: field(cron.default('17 3 * * *'), 'When it runs, as cron in UTC.', '17 */6 * * 1-5'),
    runs_on: field(text.default('ubuntu-latest'), "The runner's label.", 'self-hosted'),
    install: field(text.optional(), 'A command that puts create-loop on PATH.', 'npm install -g ./create-loop.tgz'),
    setup: field(
      text.optional(),
      'A command that prepares the checkout. The default is npm ci, given a lock file.',
      'make deps',
    ),
    secrets: field(oneOrMany(secretName).default([]), 'Repository secrets that the run gets as variables.', [
      'API_TOKEN',
    ]),
    permissions: field(
      z.record(z.string().regex(/^[a-z-]+$/), choice(['read', 'write', 'none'])).default({}),
      "Changes to the token's permissions. A job that only looks gets read in place of write.",
      { packages: 'read' },
    ),
  });
