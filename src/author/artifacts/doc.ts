import type MarkdownIt from 'markdown-it';
import briefTemplate from '../../../templates/brief.md.hbs';
import template from '../../../templates/doc.md.hbs';
import type { Loop } from '../../spec/loop.ts';
import { UsageError } from '../../sys/errors.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { docView } from './doc-view.ts';
import { customTemplate, fillTemplate, requireNow } from './template.ts';

const SECTIONS = [
  'Goal',
  'Real target',
  'Success invariants',
  'Fail condition',
  'Evidence sources',
  'Local proxy',
  'Rebuild + rerun',
  'Loop',
  'Exit conditions',
  'Constraints',
];

function sectionsOf(doc: string): string[] {
  const tokens = new (requireNow('markdown-it') as typeof MarkdownIt)({ html: true }).parse(doc, {});
  return tokens.flatMap(({ type, tag }, index) =>
    type === 'heading_open' && tag === 'h2' ? (tokens[index + 1]?.content ?? '') : [],
  );
}

function requireSections(doc: string, templatePath: string): void {
  const found = sectionsOf(doc);
  const index = [...SECTIONS, undefined].findIndex((wanted, place) => found[place] !== wanted);
  if (index < 0) return;
  const [has, wanted] = [found[index], SECTIONS[index]].map((name) =>
    name === undefined ? 'none' : `"${oneLine(name)}"`,
  );
  throw new UsageError(
    `${templatePath}: section ${index + 1} of the doc should be ${wanted}, and is ${has}.
  A doc has exactly these ## headings, in this order: ${SECTIONS.join(', ')}. Use ### for your own.`,
  );
}

/** The Markdown that a person or an agent follows to run the loop by hand. */
export function renderDoc(loop: Loop): string {
  const doc = fillTemplate(loop, 'doc.md.hbs', template, docView(loop));
  const custom = customTemplate(loop, 'doc.md.hbs');
  if (custom) requireSections(doc, custom);
  return doc;
}

/** The part of the doc that an agent needs for one attempt. In the loop's own template, it stands for `{{> default}}`. */
export function renderBrief(loop: Loop): string {
  return fillTemplate(loop, 'doc.md.hbs', briefTemplate, docView(loop));
}
