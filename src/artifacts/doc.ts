import runtime from 'handlebars/runtime.js';
import template from '../../templates/doc.md.hbs';
import type { Loop } from '../spec/loop.ts';
import { docView } from './doc-view.ts';

/** The Markdown that a person or an agent follows to run the loop by hand. */
export function renderDoc(loop: Loop): string {
  // The package publishes no types for its runtime-only entry.
  return (runtime as typeof Handlebars).template(template)(docView(loop));
}
