import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/usage/program.ts';
import { commandsOf, commandsPage } from '../support/commands-page.js';
import { REPOSITORY } from '../support/project.js';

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

test('the manual has at most 28 pages and 20,000 words', () => {
  const pages = PAGES.filter((page) => page.startsWith('docs/'));
  expect(pages.length).toBeLessThanOrEqual(28);
  expect(pages.flatMap((page) => read(page).match(/\S+/g)).length).toBeLessThanOrEqual(20_000);
});

test('docs/commands.md is current; `npm run docs` rewrites it', async () => {
  await expect(commandsPage(createProgram())).toMatchFileSnapshot(join(REPOSITORY, 'docs/commands.md'));
});

test('--help puts every command in a group, and the five for a newcomer first', () => {
  const help = createProgram().helpInformation();
  const [, first] = help.split('\n\n').filter((block) => /^[^\n]+:\n/.test(block));
  expect(first.match(/^(\S.*| {2}\w+)/gm)).toEqual([
    'Start here:',
    '  presets',
    '  audit',
    '  pilot',
    '  run',
    '  report',
  ]);
  expect(help).not.toContain('Commands:');
});

test('the manual shows no option that does not exist', () => {
  const program = createProgram();
  const flagsOf = (command) => ['--help', ...command.options.map(({ long }) => long)];
  const options = new Map([['', flagsOf(program)]]);
  for (const command of commandsOf(program)) {
    options.set((command.parent === program ? command : command.parent).name(), flagsOf(command));
  }

  const manual = PAGES.map(read).join('\n');
  const shown = [...manual.matchAll(/create-loop ((?:[a-z]+|--\w)[^`|&#\n]*)/g)].flatMap(([, line]) => {
    const [first] = line.split(' ');
    const known = options.get(first.startsWith('--') ? '' : first);
    return known ? (line.match(/--[a-z-]+/g) ?? []).map((option) => ({ line, isKnown: known.includes(option) })) : [];
  });
  expect(shown.length).toBeGreaterThan(20);
  expect(shown.filter(({ isKnown }) => !isKnown)).toEqual([]);
});
