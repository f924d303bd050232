import * as z from 'zod';

const RECORD = /<!-- create-loop (\{.*\}) -->/g;

const recordSchema = z.object({
  loop: z.string(),
  group: z.string(),
  targets: z.array(z.string()),
  repairs: z.array(z.string()),
  /** The loop closed it, as nothing was left of it. That is not a person's no. */
  withdrawn: z.boolean().optional(),
});

/** What a pull request's body says to the next run, which may have no ledger. */
export type PullRecord = z.output<typeof recordSchema>;

/** A comment that no id can end, and in which GitHub finds no mention or reference. */
export function formatRecord(record: PullRecord): string {
  const json = JSON.stringify(record).replace(
    /[<>@#\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return `<!-- create-loop ${json} -->`;
}

/** The last one, since an id further up may look like one. Undefined if a person has removed or damaged it. */
export function parseRecord(body: string): PullRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse([...body.matchAll(RECORD)].at(-1)?.[1] ?? ''));
  } catch {
    return undefined;
  }
}

/** `body` with another record, and all else as a person may have edited it. */
export function withRecord(body: string, record: PullRecord): string {
  const old = [...body.matchAll(RECORD)].at(-1);
  if (!old) return `${body}\n\n${formatRecord(record)}`;
  return body.slice(0, old.index) + formatRecord(record) + body.slice(old.index + old[0].length);
}
