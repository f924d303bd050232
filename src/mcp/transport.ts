import { PassThrough } from 'node:stream';
import { ProtocolErrorCode } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { parseJson, toJson } from '../sys/text/json.ts';
import { splitLines } from '../sys/text/lines.ts';

const MAX_REQUEST_LENGTH = 2_000_000;

/** A request's id comes before its `params` or after them. */
const ID = String.raw`"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[^"\\\p{Cc}]*")`;
const ID_AT_AN_END = new RegExp(String.raw`^\s*\{[^{]*?${ID}|${ID}[^{}]*\}\s*$`, 'u');

function refuse(ends: string): void {
  const [, first, last] = ID_AT_AN_END.exec(ends) ?? [];
  const message = `The request is longer than ${MAX_REQUEST_LENGTH.toLocaleString('en')} characters.`;
  const error = { code: ProtocolErrorCode.InvalidRequest, message };
  process.stdout.write(`${toJson({ jsonrpc: '2.0', id: parseJson(first ?? last ?? 'null'), error })}\n`);
}

/** Stdio, with an error for a request that is too long. The SDK would close the connection. */
export function boundedStdio(): StdioServerTransport {
  const requests = new PassThrough();
  const lines = splitLines(MAX_REQUEST_LENGTH, (line) => requests.write(`${line}\n`), refuse);
  process.stdin.on('data', lines.write).on('end', () => requests.end());
  const transport = new StdioServerTransport(requests);
  // The transport pauses its input when it closes, and an open stdin would keep the process alive.
  requests.on('pause', () => process.stdin.destroy());
  return transport;
}
