import type MarkdownIt from 'markdown-it';
import briefTemplate from '../../../templates/brief.md.hbs';
import template from '../../../templates/doc.md.hbs';
import type { Loop } from '../../spec/loop.ts';
import { UsageError } from '../../sys/errors.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { docView } from './doc-view.ts';
import { customTemplate, fillBuiltIn, fillTemplate, requireNow } from './template.ts';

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

const MAX_LINES = 150;
const CHECKSUM_LINES = 2;

/** The longest command that the doc shows, from the roomiest doc to the tightest. */
const COMMAND_LINES = [12, 5, 3, 1, 0];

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

/** The view that shows the most of the loop's commands while the built-in doc stays within `MAX_LINES`. */
function fittingView(loop: Loop): JsonObject {
  let view: JsonObject = {};
  for (const mostLines of COMMAND_LINES) {
    view = docView(loop, mostLines);
    if (fillBuiltIn(template, view).split('\n').length <= MAX_LINES - CHECKSUM_LINES) break;
  }
  return view;
}

/** The page from which a person, or an agent, learns what the loop does and how to work it. */
export function renderDoc(loop: Loop): string {
  const doc = fillTemplate(loop, 'doc.md.hbs', template, fittingView(loop));
  const custom = customTemplate(loop, 'doc.md.hbs');
  if (custom) requireSections(doc, custom);
  return doc;
}

/** The part of the doc that an agent needs for one attempt. In the loop's own template, it stands for `{{> default}}`. */
export function renderBrief(loop: Loop): string {
  return fillTemplate(loop, 'doc.md.hbs', briefTemplate, docView(loop));
}
