import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { readJsonFile, textOf } from '../../sys/files/read.ts';
import { isObject, toJson, valueAt } from '../../sys/text/json.ts';
import type { AgentCall } from './agent.ts';

// Agents ignore a project's own settings until the user trusts its path, and a checkout's path is always new. These
// arguments give a checkout the decision that the user has saved for the project, and change no file of theirs.

export const codexHome = (): string => process.env.CODEX_HOME || join(homedir(), '.codex');

/** `folder` and those above it, nearest first. */
function upFrom(folder: string, isLast: (folder: string) => boolean = () => false): string[] {
  return isLast(folder) || dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder), isLast)];
}

const upInRepository = (folder: string): string[] => upFrom(folder, (each) => existsSync(join(each, '.git')));
const entryFor = (table: unknown, folder: string): unknown => (isObject(table) ? table[folder] : undefined);

export function piTrust({ project }: AgentCall): string[] {
  if (!project) return [];
  const saved = readJsonFile(join(process.env.PI_CODING_AGENT_DIR || join(homedir(), '.pi/agent'), 'trust.json'));
  const decision = upFrom(project)
    .map((folder) => entryFor(saved, folder))
    .find((each) => typeof each === 'boolean');
  return decision === undefined ? [] : [decision ? '--approve' : '--no-approve'];
}

function codexProjects(): unknown {
  try {
    return parseToml(textOf(codexHome(), 'config.toml')).projects;
  } catch {
    // codex will say what is wrong with it.
    return undefined;
  }
}

export function codexTrust({ project, cwd }: AgentCall): string[] {
  if (!project) return [];
  const saved = codexProjects();
  const entries = upInRepository(project).flatMap((folder) => {
    const level = valueAt(entryFor(saved, folder), 'trust_level');
    return level ? `${toJson(resolve(cwd, relative(project, folder)))}={trust_level=${toJson(level)}}` : [];
  });
  return entries.length > 0 ? ['--config', `projects={${entries.join(',')}}`] : [];
}

/** claude has no flag for trust. What it drops without it is the project's permission rules, so those are passed on. */
export function claudeTrust({ project }: AgentCall): string[] {
  if (!project) return [];
  const saved = valueAt(readJsonFile(join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json')), 'projects');
  const isTrusted = upInRepository(project).some((folder) =>
    valueAt(entryFor(saved, folder), 'hasTrustDialogAccepted'),
  );
  const files = ['settings.json', 'settings.local.json'].map((name) => readJsonFile(join(project, '.claude', name)));
  const rules = (list: string, flag: string): string[] =>
    files.flatMap((file) => valueAt(file, `permissions.${list}`) ?? []).flatMap((rule) => [flag, String(rule)]);
  return [...(isTrusted ? rules('allow', '--allowedTools') : []), ...rules('deny', '--disallowedTools')];
}
