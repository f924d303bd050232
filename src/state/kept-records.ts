import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { CommandRunner } from '../spec/commands/runner.ts';
import { unlessGone } from '../sys/files/deletable.ts';
import { privateFolder } from '../sys/files/private-folder.ts';
import { publish } from '../sys/files/publish.ts';
import { namesIn } from '../sys/files/read.ts';
import { hashOf } from '../sys/text/hash.ts';
import { parseJson, toJson } from '../sys/text/json.ts';
import type { Secrets } from '../sys/text/secrets.ts';
import type { LedgerRow } from './ledger/rows.ts';
import type { Target } from './target.ts';

const nameOf = (text: string): string => hashOf(text, 32);

/**
 * Keeps secrets out of the records that the journal and the ledger hold for `pending` and `verify`. A secret is stored as
 * its variable's name. If it has none, the whole record waits outside the project until its target is judged.
 */
export class KeptRecords {
  readonly #secrets: Secrets;
  readonly #folder: string;

  /** A run on a copy of the ledger gets a copy of these too. */
  constructor({ secrets, temp }: CommandRunner, stateFile: string, isCopy: boolean) {
    const lasting = privateFolder(`records/${nameOf(stateFile)}`);
    this.#secrets = secrets;
    this.#folder = isCopy ? temp.newPath('records-') : lasting;
    if (isCopy && existsSync(lasting)) cpSync(lasting, this.#folder, { recursive: true });
  }

  /** What to store in place of the target's record. */
  seal({ id, record }: Target): unknown {
    const sealed = this.#secrets.seal(record);
    if (this.#secrets.unseal(sealed) === undefined)
      publish(join(this.#folder, nameOf(id)), toJson(record), { mode: 0o600 });
    return sealed;
  }

  /** The same for a row, in which the `fields` that were copied from the record are masked. */
  sealRow(row: LedgerRow, fields: string[]): LedgerRow {
    const masked = fields.flatMap((field) =>
      field === 'target' || !row[field] ? [] : [[field, this.#secrets.mask(row[field])]],
    );
    const record = row.record && this.seal({ id: row.target, record: row.record });
    return { ...row, ...Object.fromEntries(masked), record };
  }

  /** Undefined if it held a secret that is not at hand. */
  unseal(id: string, sealed: unknown): unknown {
    const kept = (): unknown => parseJson(readFileSync(join(this.#folder, nameOf(id)), 'utf8'));
    return this.#secrets.unseal(sealed) ?? unlessGone(kept);
  }

  keepOnly(ids: () => string[]): void {
    const names = namesIn(this.#folder);
    const needed = new Set(names.length > 0 ? ids().map(nameOf) : []);
    for (const name of names) if (!needed.has(name)) rmSync(join(this.#folder, name), { force: true });
  }
}
