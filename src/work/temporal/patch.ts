import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { AttemptResult } from '../../state/attempt-result.ts';

/** Temporal refuses a payload past 2 MB, and the log needs some of that. */
const MAX_PACKED_LENGTH = 1_400_000;
const MAX_UNPACKED_BYTES = 128 * 1024 * 1024;

export const TOO_LARGE: AttemptResult = {
  outcome: 'failed',
  symptom: 'change too large',
  reason:
    "Its change is past Temporal's payload limit, which leaves about 1 MB for a compressed patch. Make it smaller, or run this target locally.",
  // So that a batch is split, and none of its targets is charged.
  reportedFailure: true,
};

/** A patch as text for a message. Undefined if it would not fit. */
export async function packPatch(patch: Buffer): Promise<string | undefined> {
  const packed = patch.length <= MAX_UNPACKED_BYTES && (await promisify(gzip)(patch)).toString('base64');
  return packed && packed.length <= MAX_PACKED_LENGTH ? packed : undefined;
}

/** Undefined for what `packPatch` cannot have made. */
export const unpackPatch = (packed: string): Promise<Buffer | undefined> =>
  promisify(gunzip)(Buffer.from(packed, 'base64'), { maxOutputLength: MAX_UNPACKED_BYTES }).catch(() => undefined);
