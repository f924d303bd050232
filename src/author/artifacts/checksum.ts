import { crc32 } from 'node:zlib';

const LABEL = 'create-loop checksum:';
const CHECKSUM_LINE = new RegExp(`\\n(?:<!--|#) ${LABEL} ([0-9a-f]{8})(?: -->)?$`);

/** Text without the differences that git or an editor may introduce: a BOM, CRLF, blank lines at the end. */
export function normalized(text: string): string {
  return text
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n')
    .trimEnd();
}

/** A non-cryptographic checksum. It only has to detect edits, and loading node:crypto would add 5% to start-up. */
function checksumOf(text: string): string {
  return crc32(normalized(text)).toString(16).padStart(8, '0');
}

/** Ends a generated file with a comment that lets a later render tell a hand edit from a changed spec. */
export function withChecksum(text: string, syntax: 'markdown' | 'shell'): string {
  const comment = `${LABEL} ${checksumOf(text)}`;
  return `${text.trimEnd()}\n\n${syntax === 'markdown' ? `<!-- ${comment} -->` : `# ${comment}`}\n`;
}

export function withoutChecksum(text: string): string {
  return `${normalized(text).replace(CHECKSUM_LINE, '').trimEnd()}\n`;
}

export function isHandEdited(text: string): boolean {
  return CHECKSUM_LINE.exec(normalized(text))?.[1] !== checksumOf(withoutChecksum(text));
}

/** The CRC that POSIX `cksum` prints. It is the one checksum that bash can take on every system, and zlib's differs. */
function cksum(bytes: Uint8Array): number {
  let crc = 0;
  const add = (byte: number): void => {
    crc ^= byte << 24;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  };
  bytes.forEach(add);
  for (let length = bytes.length; length > 0; length >>>= 8) add(length & 0xff);
  return ~crc >>> 0;
}

/** What tells a driver that its spec has changed. It passes over a BOM, CRLF, empty lines and unindented comments. */
export function specChecksum(text: string): number {
  const lines = text.replace(/^\uFEFF|\r/g, '').split('\n');
  return cksum(Buffer.from(lines.flatMap((line) => (/^(#|$)/.test(line) ? [] : `${line}\n`)).join('')));
}
