import { isObject } from '../text/json.ts';

const MASK = '[secret]';

/** Masking a shorter value would damage ordinary text. */
const MIN_LENGTH = 6;

/** Masks the values of these environment variables, and their usual encodings, in text and data. */
export function redactor(names: Iterable<string>): <Value>(value: Value) => Value {
  const secrets = [...names]
    // Output is masked a line at a time.
    .flatMap((name) => process.env[name]?.split('\n').map((line) => line.trim()) ?? [])
    .filter((secret) => secret.length >= MIN_LENGTH)
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length);

  function redact(value: unknown): unknown {
    if (typeof value === 'string') return secrets.reduce((text, secret) => text.replaceAll(secret, MASK), value);
    if (Buffer.isBuffer(value))
      return secrets.some((secret) => value.includes(secret)) ? Buffer.from(redact(value.toString()) as string) : value;
    if (Array.isArray(value)) return value.map(redact);
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [redact(key), redact(inner)]))
      : value;
  }
  return <Value>(value: Value): Value => (secrets.length > 0 ? (redact(value) as Value) : value);
}

const MAX_HELD_BYTES = 1024 * 1024;

/** Buffers output into whole lines, so that a secret split across two chunks is still masked. */
export function lineBuffer(onLines: (lines: Buffer) => void): { write(chunk: Buffer): void; flush(): void } {
  let held: Buffer = Buffer.alloc(0);
  function release(length: number): void {
    if (length > 0) onLines(held.subarray(0, length));
    held = held.subarray(length);
  }
  return {
    write(chunk) {
      held = Buffer.concat([held, chunk]);
      const wholeLines = Math.max(held.lastIndexOf('\n'), held.lastIndexOf('\r')) + 1;
      release(held.length - wholeLines > MAX_HELD_BYTES ? held.length : wholeLines);
    },
    flush: () => release(held.length),
  };
}
