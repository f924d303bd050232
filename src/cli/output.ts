import { styleText } from 'node:util';
import { toJson } from '../sys/text/json.ts';

type Style = Parameters<typeof styleText>[0];

export interface Printer {
  line(text?: string): void;
  /** Colours text, unless the stream is not a terminal or NO_COLOR is set. */
  paint(style: Style, text: string): string;
  stream: NodeJS.WriteStream;
}

function printerFor(stream: NodeJS.WriteStream): Printer {
  const hasColour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return {
    stream,
    line: (text = '') => void stream.write(`${text}\n`),
    paint: (style, text) => (hasColour ? styleText(style, text, { validateStream: false }) : text),
  };
}

/** Where text for people goes. With `--json`, stdout holds only the JSON. */
export function textPrinter({ json }: { json?: boolean } = {}): Printer {
  return printerFor(json ? process.stderr : process.stdout);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${toJson(value, 2)}\n`);
}

export function warn(message: string): void {
  const stderr = printerFor(process.stderr);
  stderr.line(`${stderr.paint('yellow', 'warning:')} ${message}`);
}

export function isInteractive(): boolean {
  return Boolean(process.stdout.isTTY && process.stdin.isTTY);
}

export const columnsOf = ({ stream }: Printer): number => stream.columns || 100;
