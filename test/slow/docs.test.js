import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { createProject, REPOSITORY } from '../support/project.js';

const PAGES = globSync(['README.md', 'CHANGELOG.md', 'docs/*.md', 'examples/README.md'], { cwd: REPOSITORY });

const read = (page) => readFileSync(join(REPOSITORY, page), 'utf8');
const tokensOf = (page) => new MarkdownIt().parse(read(page), {});

const linksOf = (page) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? [])
    .filter((href) => !href.startsWith('https:'))
    .map((href) => href.split('#'))
    .map(([path, anchor]) => ({ file: path ? join(dirname(page), path) : page, anchor }));

/** As GitHub spells them. */
const anchorsOf = (page) =>
  tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

test('every link in the manual leads to a file and a heading', () => {
  const leadsNowhere = ({ file, anchor }) =>
    !existsSync(join(REPOSITORY, file)) || (anchor && !anchorsOf(file).includes(anchor));
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter(leadsNowhere)
      .map((link) => ({ page, ...link })),
  );
  expect(broken).toEqual([]);
});

test('the README leads to every page', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});

test('the manual names every command and option, and shows none that does not exist', async () => {
  const project = createProject();
  const offered = async (...words) => (await project.cli(['__complete', '--', ...words])).stdout.split('\n');
  const commands = (await offered('')).filter((name) => name !== 'help');
  const options = new Map([['', await offered('--')]]);
  for (const name of commands) options.set(name, await offered(name, ...(name === 'skill' ? ['install'] : []), '--'));

  const manual = PAGES.map(read).join('\n');
  const all = [...commands, ...options.values()].flat().filter((name) => name && !/^--(help|version)$/.test(name));
  const isNamed = (name) =>
    new RegExp(`${name.startsWith('--') ? '' : '(`|create-loop )'}${name}(?![\\w-])`).test(manual);
  expect(all.filter((name) => !isNamed(name))).toEqual([]);

  const shown = [...manual.matchAll(/create-loop ((?:[a-z]+|--\w)[^`|&#\n]*)/g)].flatMap(([, line]) => {
    const [first] = line.split(' ');
    const known = options.get(first.startsWith('--') ? '' : first);
    return known ? (line.match(/--[a-z-]+/g) ?? []).map((option) => ({ line, isKnown: known.includes(option) })) : [];
  });
  expect(shown.length).toBeGreaterThan(20);
  expect(shown.filter(({ isKnown }) => !isKnown)).toEqual([]);
});
