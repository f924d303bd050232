import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative, resolve } from 'node:path';
// The runtime as one file, which loads faster than the twenty behind `handlebars/runtime`.
import runtime from 'handlebars/dist/handlebars.runtime.min.js';
import type { Loop } from '../../spec/loop.ts';
import { decodeText } from '../../spec/read.ts';
import { homeOf } from '../../spec/repositories.ts';
import { messageOf, UsageError } from '../../sys/errors.ts';

const NAMES = ['doc.md.hbs', 'driver.sh.hbs', 'workflow.yml.hbs'] as const;

type Name = (typeof NAMES)[number];

/** Loads one of `dependencies` only when it is needed, and without making rendering asynchronous. */
export const requireNow = (name: string): unknown => createRequire(import.meta.url)(name);

/** The loop's own template of this name, if it has one. */
export function customTemplate(loop: Loop, name: Name): string | undefined {
  const { spec } = loop;
  if (spec.templates === undefined) return undefined;
  const pathOf = (file: string): string => relative('.', resolve(homeOf(loop), spec.templates ?? '', file));
  if (!NAMES.map(pathOf).some(existsSync))
    throw new UsageError(`templates: "${spec.templates}" is not a folder with any of ${NAMES.join(', ')} in it.`);
  return existsSync(pathOf(name)) ? pathOf(name) : undefined;
}

export const fillBuiltIn = (builtIn: TemplateSpecification, view: object): string => runtime.template(builtIn)(view);

/** Fills in the loop's own template, or else the built-in one, which the former may include as `{{> default}}`. */
export function fillTemplate(loop: Loop, name: Name, builtIn: TemplateSpecification, view: object): string {
  const path = customTemplate(loop, name);
  if (!path) return fillBuiltIn(builtIn, view);
  const source = decodeText(readFileSync(path), path);
  const compiler = requireNow('handlebars') as typeof Handlebars;
  try {
    const template = compiler.compile(source, { noEscape: true, strict: true, preventIndent: true });
    return template(view, { partials: { default: () => fillBuiltIn(builtIn, view) } });
  } catch (error) {
    const problem = messageOf(error).replace(/ in \[object Object\]| in undefined/, '');
    throw new UsageError(`${path}: ${problem}\n  The names that it may use are: ${Object.keys(view).join(', ')}.`);
  }
}
