import { isObject } from './json.ts';

export const MASK = '[secret]';

/** Masking a shorter value would damage ordinary text. */
const MIN_LENGTH = 6;
const MIN_GUESSED_LENGTH = 8;

const SECRET_NAME = /(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|APIKEY|_KEY|_PAT)$/i;
/** A word, a number or a path, such as a test database's `postgres`, is too likely to be ordinary text. */
const ORDINARY_VALUE = /^([a-z]{1,15}$|\d+$|[.~]?\/[\w.-]+\/)/i;
const PASSWORD_IN_URL = /^[a-z][\w+.-]*:\/\/[^\s/:@]*:([^\s/@]+)@/i;

/** The values that look like secrets, going by their variables' names or their place in a URL. */
function guessedIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env)
    .map(([name, value = '']) => PASSWORD_IN_URL.exec(value)?.[1] ?? (SECRET_NAME.test(name) ? value : ''))
    .filter((value) => value.length >= MIN_GUESSED_LENGTH && !ORDINARY_VALUE.test(value));
}

/** Each line of a value, as it is, in a URL and in JSON. */
function spellingsOf(value: string): string[] {
  return value
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_LENGTH)
    .flatMap((line) => [line, encodeURIComponent(line), JSON.stringify(line).slice(1, -1)]);
}

const maskAll = (text: string, secrets: string[]): string =>
  secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);

/** How many characters at the end of `text` could be the start of `secret`. */
function overlap(text: string, secret: string): number {
  let at = text.indexOf(secret.charAt(0), Math.max(0, text.length - secret.length + 1));
  while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(secret.charAt(0), at + 1);
  return at < 0 ? 0 : text.length - at;
}

export interface MaskedStream {
  write(chunk: Buffer): void;
  /** Passes on what was held back. */
  end(): void;
}

/** The values in the environment that must never be stored or shown. */
export class Secrets {
  readonly #env: NodeJS.ProcessEnv;
  /** Longest first, since one may hold another. */
  #texts: string[] = [];
  /** The same with one character for each byte, so that output that is not UTF-8 passes unharmed. */
  #bytes: string[] = [];

  constructor(env: NodeJS.ProcessEnv = process.env) {
    this.#env = env;
    this.#add(guessedIn(env));
  }

  /** Adds the variables that the spec names as secrets, whatever they look like. */
  declare(names: Iterable<string>): void {
    this.#add([...names].flatMap((name) => this.#env[name] ?? []));
  }

  /** Text, bytes or data, with every secret replaced. */
  readonly mask = <Value>(value: Value): Value => (this.#texts.length > 0 ? (this.#mask(value) as Value) : value);

  /** Whether a patch puts a secret where there was none. One that is committed already may be moved. */
  isAddedBy(patch: string): boolean {
    const has = (sign: string, secret: string): boolean =>
      patch.split('\n').some((line) => line.startsWith(sign) && line.includes(secret));
    return this.#texts.some((secret) => patch.includes(secret) && has('+', secret) && !has('-', secret));
  }

  /** Masks output as it comes. It holds back only what may be the start of a secret that the next chunk completes. */
  stream(onChunk: (chunk: Buffer) => void): MaskedStream {
    const secrets = this.#bytes;
    if (secrets.length === 0) return { write: onChunk, end() {} };
    let held = '';
    const release = (length: number): void => {
      const text = held.slice(0, length);
      held = held.slice(length);
      if (text) onChunk(Buffer.from(text, 'latin1'));
    };
    return {
      write(chunk) {
        held = maskAll(held + chunk.toString('latin1'), secrets);
        release(held.length - Math.max(...secrets.map((secret) => overlap(held, secret))));
      },
      end: () => release(held.length),
    };
  }

  #add(values: string[]): void {
    this.#texts = [...new Set([...this.#texts, ...values.flatMap(spellingsOf)])].sort((a, b) => b.length - a.length);
    this.#bytes = this.#texts.map((text) => Buffer.from(text).toString('latin1'));
  }

  #mask(value: unknown): unknown {
    if (typeof value === 'string') return maskAll(value, this.#texts);
    if (Buffer.isBuffer(value)) return Buffer.from(maskAll(value.toString('latin1'), this.#bytes), 'latin1');
    if (Array.isArray(value)) return value.map((item) => this.#mask(item));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [this.#mask(key), this.#mask(inner)]));
  }
}
