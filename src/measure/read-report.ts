import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Finding } from '../state/target.ts';
import { type Move, relocateText } from '../sys/files/relocate.ts';
import type { Format, Report } from './formats/format.ts';
import { decodeOutput, requireUtf8Name } from './records.ts';

/** Where a tool ran. */
interface Place {
  root: string;
  move?: Move;
}

/** Where an object is in memory, which a test that is named after its parameters may show. */
const ADDRESS = /\b0x[\da-f]{9,}\b/gi;

/** Rewrites what a tool said so that it is the same in every checkout of the project. */
function portable({ root, move }: Place): <Entry extends Partial<Finding>>(entry: Entry) => Entry {
  const inProject = (text: string): string => (move ? relocateText(text, move) : text);
  const projectRoot = inProject(root);
  const underRoot = new RegExp(`(?<![\\w./-])(?:file://)?${projectRoot.replace(/[^\w/]/g, '\\$&')}/`, 'g');
  const cleanText = (text: string): string => inProject(stripVTControlCharacters(text)).replace(underRoot, '');
  const paths = new Map<string, string>();
  const cleanPath = (printed: string): string => {
    const path = paths.get(printed) ?? (relative(projectRoot, inProject(resolve(root, printed))) || '.');
    paths.set(printed, path);
    return path;
  };
  return (entry) => {
    const clean = { ...entry };
    if (entry.file) clean.file = cleanPath(entry.file);
    if (entry.test) clean.test = cleanText(entry.test).replace(ADDRESS, '0x…');
    if (entry.message) clean.message = cleanText(entry.message);
    return clean;
  };
}

/** Reads a tool's output in a format, with every path made relative to the project's root. */
export async function readReport(format: Format, output: Uint8Array, place: Place): Promise<Required<Report>> {
  const text = stripVTControlCharacters(decodeOutput(output)).replace(/\r\n?/g, '\n');
  const {
    findings,
    silenced = [],
    passed = [],
    isCutShort = false,
    numbers = [],
  } = await format.read(text, place.root);
  for (const { file = '' } of findings) requireUtf8Name(file, output);
  const clean = portable(place);
  return {
    findings: findings.map(clean),
    silenced: silenced.map(clean),
    passed: passed.map(clean),
    isCutShort,
    numbers,
  };
}
