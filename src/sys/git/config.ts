import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isInside } from '../files/relocate.ts';
import type { Git } from './git.ts';
import type { Repository } from './repository.ts';

/** One line of git's configuration. A key without a value means true. */
export interface Setting {
  key: string;
  value?: string;
}

/** Settings that describe the project's own git folder, or would lead a clone back to it. */
const NOT_INHERITED =
  /^(core\.(repositoryformatversion|bare|worktree|fsmonitor|splitindex|untrackedcache|ignorestat|logallrefupdates)|index\.sparse|(extensions|include|includeif|maintenance)\..*)$/;

export async function readSettings(git: Git): Promise<Setting[]> {
  return (await git.names('config', '--list', '-z')).map((entry) => {
    const end = entry.indexOf('\n');
    return end < 0 ? { key: entry } : { key: entry.slice(0, end), value: entry.slice(end + 1) };
  });
}

/** A value that is a path, spelled so that in a clone it means the same place, or the clone's own if that was the project. */
function valueInClone({ key, value = '' }: Setting, { top, commonFolder }: Repository): string {
  if (key === 'lfs.storage') return resolve(commonFolder, value);
  if (key === 'core.hookspath' && isInside(value, commonFolder)) return join('.git', relative(commonFolder, value));
  if (key === 'core.hookspath' && isInside(value, top)) return relative(top, value);
  const isLocalRemote = /^remote\..*\.(push)?url$/.test(key) && /^(file:\/\/|(?!~)[^:]*(\/|$))/.test(value);
  if (!isLocalRemote) return value;
  const path = resolve(top, value.replace(/^file:\/\//, ''));
  // Git adds the suffix if it has to. What is not there at all may be an alias from `url.<base>.insteadOf`.
  const found = [path, `${path}.git`].find((each) => existsSync(each));
  if (!found) return value;
  const real = realpathSync(found);
  if (real === top || [real, join(real, '.git')].includes(commonFolder)) return '.';
  return value.startsWith('file:') ? value : path;
}

/** What a clone needs in order to behave as the project does: its settings, less those that every repository gets. */
export function settingsForClone(project: Setting[], everywhere: Setting[], repository: Repository): Setting[] {
  const own = [...project];
  for (const { key, value } of everywhere) {
    const index = own.findIndex((setting) => setting.key === key && setting.value === value);
    if (index >= 0) own.splice(index, 1);
  }
  return own
    .filter(({ key }) => !NOT_INHERITED.test(key))
    .map((setting) => (setting.value ? { key: setting.key, value: valueInClone(setting, repository) } : setting));
}

/** The settings with no header, helper or address that logs in. The empty helper also turns off the user's global ones. */
export function lessCredentials(settings: Setting[]): Setting[] {
  const LOGIN = /(?<=https?:\/\/)[^/@]*@/;
  const kept = settings
    .filter(({ key }) => !/^credential\.|^http\.(.*\.)?extraheader$/.test(key) && !LOGIN.test(key))
    .map(({ key, value }) => ({ key, value: value?.replace(LOGIN, '') }));
  return [...kept, { key: 'credential.helper', value: '' }];
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** The text of a config file. One call of `git config` a setting would put credentials in the process table. */
export function formatSettings(settings: Setting[]): string {
  return settings
    .map(({ key, value }) => {
      const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
      const header = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
      return `[${header}]\n\t${name}${value === undefined ? '' : ` = ${quoted(value)}`}\n`;
    })
    .join('');
}
