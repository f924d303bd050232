// Secrets that can be told by their shape alone.

const KEY_OPENING = '-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----';
const MAX_KEY_LENGTH = 16_000;
const MAX_TOKEN_LENGTH = 500;

const ONE_WORD: [what: string, pattern: RegExp][] = [
  ['an AWS key', /\b(?:AKIA|ASIA)(?!\w*EXAMPLE)[A-Z2-7]{16}\b/g],
  ['a GitHub token', /\b(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{50,})/g],
  [
    'an API key',
    /\b(?:sk-(?:ant|proj)-[\w-]{40,}|[sr]k_live_\w{24,}|AIza[\w-]{35}|xox[abpr]-\d[\w-]{20,}|glpat-[\w-]{20,})/g,
  ],
  ['a registry token', /\b(?:npm_[A-Za-z\d]{36}\b|pypi-AgE[\w-]{50,})|_authToken=[\w-]{20,}/g],
];

const TOKENS: [what: string, pattern: RegExp][] = [
  ['a private key', new RegExp(`${KEY_OPENING}[^]{0,200}?[A-Za-z\\d+/]{60,}`, 'g')],
  ...ONE_WORD,
];

const ANY_WORD = new RegExp(ONE_WORD.map(([, { source }]) => source).join('|'), 'g');
const KEY_BODY = new RegExp(`(?<=${KEY_OPENING})[^]{0,${MAX_KEY_LENGTH}}?(?=-----END |$)`, 'g');
const UNFINISHED_KEY = new RegExp(`${KEY_OPENING}(?![^]*-----END )[^]*$`);

const isPlaceholder = (token: string): boolean => /([x0])\1{11}/i.test(token);

/** A key keeps its lines and what starts them, so that a patch or a JSON string stays well formed. */
export function maskTokens(text: string, mask: string): string {
  const masked = text.replace(ANY_WORD, (token) => (isPlaceholder(token) ? token : mask));
  if (!masked.includes('PRIVATE KEY')) return masked;
  return masked.replace(KEY_BODY, (body) => body.replace(/(?<!\\)[A-Za-z\d/][A-Za-z\d+/=]{39,}/g, () => mask));
}

/** How many characters at the end of `text` could be the start of a token or a key. */
export function unfinishedTokenLength(text: string): number {
  const key = UNFINISHED_KEY.exec(text.slice(-MAX_KEY_LENGTH));
  const word = /(?:-----BEGIN [A-Z -]*|(?<![\w=-])[\w=-]+)$/.exec(text.slice(-MAX_TOKEN_LENGTH));
  return (key ?? word)?.[0].length ?? 0;
}

/** Whether a patch has a token that it did not have before. */
export function addsToken(patch: string): boolean {
  const side = (sign: string): string =>
    patch
      .split('\n')
      .flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []))
      .join('\n');
  return addedToken(side('-'), side('+')) !== undefined;
}

/** The first token in `after` that `before` lacks, and where it starts. */
export function addedToken(before: string, after: string): { what: string; index: number } | undefined {
  const isOld = (token: string): boolean => before.replaceAll('\r', '').includes(token.replaceAll('\r', ''));
  for (const [what, pattern] of TOKENS) {
    const added = [...after.matchAll(pattern)].find(([token]) => !isPlaceholder(token) && !isOld(token));
    if (added) return { what, index: added.index };
  }
  return undefined;
}
