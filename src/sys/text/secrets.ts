import { parseEnv } from 'node:util';
import { isObject } from './json.ts';
import { maskTokens, unfinishedTokenLength } from './tokens.ts';

export const MASK = '[secret]';

/** Masking a shorter value would damage ordinary text. */
const MIN_LENGTH = 6;
const MIN_GUESSED_LENGTH = 8;

const SECRET_NAME = /(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|APIKEY|_KEY|_KEY_BASE|_PAT|_PASS)$/i;
/** A word, a number or a path, such as a test database's `postgres`, is too likely to be ordinary text. */
const ORDINARY_VALUE = /^([a-z]{1,15}$|\d+$|[.~]?\/[\w.-]+\/)/i;
const PASSWORD_IN_URL = /^[a-z][\w+.-]*:\/\/[^\s/:@]*:([^\s/@]+)@/i;

/** A reference to a secret, in sealed data. With nothing after the colon, it stands for its own opening. */
const REFERENCE = /\[secret:([^\]]*)\]/g;
const OPENING = '[secret:';

interface Spelling {
  /** The variable that holds the secret. */
  name: string;
  /** Tells it from every other spelling, in any process with the same variables. */
  id: string;
}

/** The part of a variable that looks like a secret, going by its name or by a place in a URL. */
function guess(name: string, value: string): string {
  const part = PASSWORD_IN_URL.exec(value)?.[1] ?? (SECRET_NAME.test(name) ? value : '');
  return part.length >= MIN_GUESSED_LENGTH && !ORDINARY_VALUE.test(part) ? part : '';
}

/** Each line of a value, as it is, in a URL and in JSON. */
function spellingsOf(value: string): string[] {
  return value
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_LENGTH)
    .flatMap((line) => [line, encodeURIComponent(line), JSON.stringify(line).slice(1, -1)]);
}

const anyOf = (texts: string[]): RegExp =>
  new RegExp(texts.map((text) => text.replace(/[^\w\s]/g, '\\$&')).join('|'), 'g');

const maskAll = (text: string, secrets: string[]): string =>
  maskTokens(
    secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text),
    MASK,
  );

/** How many characters at the end of `text` could be the start of `secret`. */
function overlap(text: string, secret: string): number {
  let at = text.indexOf(secret.charAt(0), Math.max(0, text.length - secret.length + 1));
  while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(secret.charAt(0), at + 1);
  return at < 0 ? 0 : text.length - at;
}

/** `value` with `change` applied to each string in it, keys too. */
function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as Value;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [change(key), mapStrings(inner, change)]);
  return Object.fromEntries(entries);
}

export interface MaskedStream {
  write(chunk: Buffer): void;
  /** Passes on what was held back. */
  end(): void;
}

/** What must never be stored or shown: the values of some variables, and anything in the shape of a well-known token. */
export class Secrets {
  readonly #env: NodeJS.ProcessEnv;
  readonly #spellings = new Map<string, Spelling>();
  /** Longest first, since one may hold another. */
  #texts: string[] = [];
  /** The same with one character for each byte, so that output that is not UTF-8 passes unharmed. */
  #bytes: string[] = [];
  #toSeal = anyOf([OPENING]);

  constructor(env: NodeJS.ProcessEnv = process.env) {
    this.#env = env;
    for (const [name, value = ''] of Object.entries(env)) this.#add(name, guess(name, value));
  }

  /** Adds the variables that the spec names as secrets, whatever they look like. */
  declare(names: Iterable<string>): void {
    for (const name of names) this.#add(name, this.#env[name] ?? '', `all of ${name}`);
  }

  /** Adds one that no variable holds. */
  declareValue(name: string, value: string): void {
    this.#add(name, value);
  }

  /** Adds the secrets in the text of a `.env` file. */
  declareFile(path: string, text: string): void {
    for (const [key, value = ''] of Object.entries(parseEnv(text.replace(/^\uFEFF/, '')) as NodeJS.ProcessEnv)) {
      // A password that is a plain word can still be told when it stands beside its name.
      const assignments = SECRET_NAME.test(key) && value ? ['', '"', "'"].map((q) => `${key}=${q}${value}${q}`) : [];
      this.#add(`${key} in ${path}`, guess(key, value) || assignments.join('\n'));
    }
  }

  /** Text, bytes or data, with every secret replaced. */
  readonly mask = <Value>(value: Value): Value =>
    Buffer.isBuffer(value)
      ? (Buffer.from(maskAll(value.toString('latin1'), this.#bytes), 'latin1') as Value)
      : mapStrings(value, (text) => maskAll(text, this.#texts));

  /** Data to store and use again. Each secret becomes a reference to its variable, which `unseal` looks up. */
  seal<Value>(value: Value): Value {
    const refer = (found: string): string => `${OPENING}${this.#spellings.get(found)?.id ?? ''}]`;
    return mapStrings(value, (text) => maskTokens(text.replace(this.#toSeal, refer), `${OPENING}unknown]`));
  }

  /** Undefined if it refers to a secret that no variable holds now. */
  unseal<Value>(sealed: Value): Value | undefined {
    let isWhole = true;
    const lookUp = (_: string, wanted: string): string => {
      const text = wanted === '' ? OPENING : [...this.#spellings].find(([, { id }]) => id === wanted)?.[0];
      isWhole &&= text !== undefined;
      return text ?? '';
    };
    const value = mapStrings(sealed, (text) => text.replace(REFERENCE, lookUp));
    return isWhole ? value : undefined;
  }

  /** The variable whose value a patch puts where it was not. A secret that is committed already may be moved. */
  addedBy(patch: string): string | undefined {
    const has = (sign: string, secret: string): boolean =>
      patch.split('\n').some((line) => line.startsWith(sign) && line.includes(secret));
    const added = this.#texts.find((secret) => patch.includes(secret) && has('+', secret) && !has('-', secret));
    return added && this.#spellings.get(added)?.name;
  }

  /** Masks output as it comes. It holds back only what may be the start of a secret that the next chunk completes. */
  stream(onChunk: (chunk: Buffer) => void): MaskedStream {
    const secrets = this.#bytes;
    let held = '';
    const release = (length: number): void => {
      const text = maskTokens(held.slice(0, length), MASK);
      held = held.slice(length);
      if (text) onChunk(Buffer.from(text, 'latin1'));
    };
    return {
      write(chunk) {
        held = secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), held + chunk.toString('latin1'));
        release(held.length - Math.max(unfinishedTokenLength(held), ...secrets.map((secret) => overlap(held, secret))));
      },
      end: () => release(held.length),
    };
  }

  #add(name: string, value: string, label = name): void {
    if (value === '') return;
    for (const [index, text] of spellingsOf(value).entries()) {
      if (!this.#spellings.has(text)) this.#spellings.set(text, { name, id: `${label.replaceAll(']', '')} ${index}` });
    }
    this.#texts = [...this.#spellings.keys()].sort((a, b) => b.length - a.length);
    this.#bytes = this.#texts.map((text) => Buffer.from(text).toString('latin1'));
    this.#toSeal = anyOf([...this.#texts, OPENING]);
  }
}
