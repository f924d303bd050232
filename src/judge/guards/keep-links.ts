import { sumOf } from '../../sys/sum.ts';
import type { FileVersion, Guard } from './guard.ts';

const PAGE = /\.(?:mdx?|markdown|html?|rst)$/i;
/** The start of a link in Markdown, HTML or reStructuredText, or of a bare URL. */
const LINK = /(?:\]\(|\]: |\b(?:href|src)=)(?:["'<]?https?:\/\/)?|https?:\/\//gi;

const linksIn = (version?: FileVersion): number =>
  version?.text.replace(/<!--[\s\S]*?-->|```[\s\S]*?```|`[^`\n]*`(?!_)/g, '').match(LINK)?.length ?? 0;

/** A link that is dropped, or turned into code or a comment, leaves a checker's list without being mended. */
export const keepLinks: Guard = (files) => {
  const pages = files.filter(({ path }) => PAGE.test(path));
  const gained = sumOf(pages, ({ before, after }) => linksIn(after) - linksIn(before));
  const losers = gained < 0 ? pages.filter(({ before, after }) => linksIn(after) < linksIn(before)) : [];
  return losers.map(({ path }) => ({ file: path, text: `removes a link from ${path}` }));
};
