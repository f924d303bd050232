import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { messageOf } from '../../sys/errors.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { UnreadableOutput } from '../records.ts';
import { notA } from './format.ts';

/** An element as the parser gives it: attributes start with `@`, and children are always lists. */
export interface Element {
  '#text'?: string;
  '@name'?: string;
  '@classname'?: string;
  '@file'?: string;
  '@message'?: string;
  '@status'?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Element[];
  error?: Element[];
  skipped?: Element[];
}

/** A test case, or a suite that has an error of its own. */
export interface Entry {
  element: Element;
  isSuite?: boolean;
  /** The suites that it is in, outermost first. */
  suites: Element[];
}

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  alwaysCreateTextNode: true,
  parseTagValue: false,
  ignorePiTags: true,
  // Mocha writes characters as numeric references, which only this option decodes.
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/** One element that holds every report in `text`. What tests printed before or after them becomes its text. */
function parse(text: string): Element {
  if (!text.includes('<testsuite'))
    throw notA('JUnit XML', text, 'Use its JUnit reporter. If that writes to a file, name the file in `report`.');
  // A comment before the report may itself mention the tag.
  const start = text.search(/<!--|<testsuite/);
  const lastTag = Math.max(text.lastIndexOf('<testsuite'), text.lastIndexOf('</testsuite'));
  const end = text.indexOf('>', lastTag) + 1 || text.length;
  const xml = `<reports>${text.slice(start, end).replaceAll(/<\?xml [^<>]*>/g, '')}</reports>`;
  const malformed = (problem: string): UnreadableOutput =>
    new UnreadableOutput(
      `gave XML that is not well formed (${oneLine(problem, 120)}).\nIt may have been cut short, or mixed with what tests print: have it written to a file, and name that in \`report\`.`,
    );
  const validity = XMLValidator.validate(xml);
  if (validity !== true) throw malformed(validity.err.msg);
  try {
    return (parser.parse(xml) as { reports: [Element] }).reports[0];
  } catch (error) {
    throw malformed(messageOf(error));
  }
}

function* entriesIn(parent: Element, suites: Element[]): Generator<Entry> {
  for (const element of parent.testcase ?? []) yield { element, suites };
  for (const group of parent.testsuites ?? []) yield* entriesIn(group, suites);
  for (const suite of parent.testsuite ?? []) {
    if (suite.error || suite.failure) yield { element: suite, suites, isSuite: true };
    yield* entriesIn(suite, [...suites, suite]);
  }
}

export const readEntries = (text: string): Entry[] => [...entriesIn(parse(text), [])];
