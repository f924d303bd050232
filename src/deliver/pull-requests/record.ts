import { createHash } from 'node:crypto';
import * as z from 'zod';

const RECORD = /<!-- create-loop (\{.*\}) -->/g;
/** With `MAX_DIGESTS`, this leaves room for the text in the 65,536 characters that GitHub takes for a body. */
const MAX_ID_CHARACTERS = 12_000;
const MAX_DIGESTS = 4000;
const DIGEST = /.{8}/g;

const recordSchema = z.object({
  loop: z.string(),
  group: z.string(),
  targets: z.array(z.string()),
  /** The digests of the targets for whose ids there is no room. */
  more: z.string().optional(),
  repairs: z.array(z.string()),
  /** By name: the digests of the targets that a person fixed, with `takeover`. */
  people: z.record(z.string(), z.string()).optional(),
  /** The digests of the title, and of each line of the body, that the loop wrote. All else is a person's. */
  wrote: z.object({ title: z.string(), lines: z.string() }).optional(),
  /** The loop closed it, as nothing was left of it. That is not a person's no. */
  withdrawn: z.boolean().optional(),
  /** `undo` opened it, to take back the changes to its targets. */
  reverts: z.boolean().optional(),
});

/** What a pull request's body says to the next run, which may have no ledger. */
export type PullRecord = z.output<typeof recordSchema>;

/** Eight characters that stand for a text. Several are stored end to end. */
export const digestOf = (text: string): string => createHash('sha256').update(text).digest('base64').slice(0, 8);

export const digestsIn = (joined = ''): Set<string> => new Set(joined.match(DIGEST));

/** JSON that no id can end, and in which a forge finds no mention or reference. */
const inertJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[<>@#\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export function formatRecord(record: PullRecord): string {
  let room = MAX_ID_CHARACTERS;
  const targets = record.targets.filter((id) => {
    room -= inertJson(id).length + 1;
    return room >= 0;
  });
  const digests = new Set([...record.targets.slice(targets.length).map(digestOf), ...digestsIn(record.more)]);
  const more = [...digests].slice(0, MAX_DIGESTS).join('') || undefined;
  return `<!-- create-loop ${inertJson({ ...record, targets, more })} -->`;
}

/** The last one, since an id further up may look like one. Undefined if a person has removed or damaged it. */
export function parseRecord(body: string): PullRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse([...body.matchAll(RECORD)].at(-1)?.[1] ?? ''));
  } catch {
    return undefined;
  }
}

/** The same record with each of `known` that it has only a digest of among its targets. */
export function spelledOut(record: PullRecord, known: Iterable<string>): PullRecord {
  if (!record.more) return record;
  const digests = digestsIn(record.more);
  const targets = new Set([...record.targets, ...[...known].filter((id) => digests.has(digestOf(id)))]);
  return { ...record, targets: [...targets] };
}

export function withoutRecord(body: string): string {
  const old = [...body.matchAll(RECORD)].at(-1);
  return (old ? body.slice(0, old.index) + body.slice(old.index + old[0].length) : body).trimEnd();
}

/** `body` with another record, and all else as a person may have edited it. */
export const withRecord = (body: string, record: PullRecord): string =>
  `${withoutRecord(body)}\n\n${formatRecord(record)}`;
