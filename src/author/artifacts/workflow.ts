import { existsSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import template from '../../../templates/workflow.yml.hbs';
import { stateFileOf, trailPath } from '../../spec/defaults.ts';
import { assumingCheckouts } from '../../spec/isolation.ts';
import { callsGh, type LandSettings, landOf } from '../../spec/land.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Spec } from '../../spec/schema.ts';
import { workflowSchema } from '../../spec/workflow.ts';
import { UsageError } from '../../sys/errors.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { indent, printable } from '../../sys/text/phrases.ts';
import type { WorkerNeeds } from '../../work/workers/needs.ts';
import { withChecksum } from './checksum.ts';
import { type PreparedFile, prepareFile } from './files.ts';
import { projectNode } from './node-version.ts';
import { fillTemplate } from './template.ts';

const PULL_REQUEST_SCOPES = { actions: 'read', checks: 'read', 'pull-requests': 'write', statuses: 'read' };

const PUSH_TOKEN = 'secrets.LOOP_TOKEN || github.token';

/** Often enough to keep the cache of a loop that does not run every day. */
const KEEP_ALIVE = '41 5 */3 * *';

/** Escapes `${{ }}`, which Actions expands anywhere, even in quotes. */
const withoutExpressions = (text: string): string => text.replaceAll('${{', () => "${{ '${{' }}");

/** Text as a YAML scalar, indented for a key of a workflow step. */
function scalar(text: string): string {
  const value = withoutExpressions(text);
  if (/^\S.*\n/.test(value) && value === printable(value)) return `|-\n${indent(value, ' '.repeat(10))}`;
  return /^(\.\/|[a-z]+[ /-])[\w./@ -]+$/.test(value) ? value : JSON.stringify(value);
}

/** The top of the repository, or the loop's root if there is none yet. */
function topOf(root: string): string {
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return root;
}

export const workflowPathOf = ({ root, spec }: Loop): string =>
  join(topOf(root), '.github/workflows', `${spec.loop_slug}-loop.yml`);

function inRepository({ root }: Loop, path: string, what: string): string {
  const fromTop = relative(topOf(root), resolve(root, path));
  if (!/^\.\.(\/|$)/.test(fromTop) && !isAbsolute(path)) return fromTop;
  throw new UsageError(`${what} is not a relative path inside the repository, so a workflow could not reach it.`);
}

/** A loop whose isolation is not decided yet is taken to edit files, unless it gets its targets from gh. Its worker then pushes for itself. */
export const asInWorkflow = (loop: Loop): Loop =>
  loop.spec.target_discovery_command.some(({ run }) => /(?<![\w./-])gh [a-z]/.test(run))
    ? loop
    : assumingCheckouts(loop);

/** Who pushes what a loop has changed. A job of its own does it for `current` and `branch`, and create-loop for `pull_requests`. */
export const pusherOf = (spec: Spec): LandSettings['to'] | 'worker' =>
  spec.runtime.isolation === 'worktree' ? landOf(spec).to : 'worker';

const isPushedByJob = (spec: Spec): boolean => ['current', 'branch'].includes(pusherOf(spec));

function permissionsFor(writes: boolean, spec: Spec): Record<string, string> {
  const wanted = {
    contents: isPushedByJob(spec) ? 'read' : 'write',
    ...(writes && pusherOf(spec) === 'pull_requests' && PULL_REQUEST_SCOPES),
    ...(callsGh(spec) && { ...PULL_REQUEST_SCOPES, issues: 'write' }),
    ...spec.workflow?.permissions,
  };
  return Object.fromEntries(
    Object.entries(wanted).map(([scope, level]) => [scope, level === 'write' && !writes ? 'read' : level]),
  );
}

/** The name is not ours on npm, and whoever took it would run in the job. So the repository carries a copy. */
const TARBALL = '.github/create-loop.tgz';
const INSTALL_TARBALL = `npm install -g ./${TARBALL}`;

/** Where the copy belongs, if the loop's workflow installs it. */
export const tarballPathOf = (loop: Loop): string | undefined =>
  runnerCommands(loop).install === INSTALL_TARBALL ? join(topOf(loop.root), TARBALL) : undefined;

/**
 * The install and setup commands for a runner. A project that depends on create-loop gets it from its own lock file.
 */
function runnerCommands({ root, spec: { workflow } }: Loop): { install?: string; setup?: string } {
  const lockFile = join(root, 'package-lock.json');
  const lock = existsSync(lockFile) ? readFileSync(lockFile, 'utf8') : undefined;
  const setup = workflow?.setup ?? (lock && 'npm ci');
  if (workflow?.install || !lock?.includes('"node_modules/create-loop"'))
    return { install: workflow?.install ?? INSTALL_TARBALL, setup };
  return { setup: `${setup}\necho "$PWD/node_modules/.bin" >>"$GITHUB_PATH"` };
}

/** The data for the workflow's template. Users' text in it is already escaped YAML. */
function workflowView(loop: Loop, needs: WorkerNeeds): JsonObject {
  const { spec, root } = loop;
  const settings = spec.workflow ?? workflowSchema().parse({});
  const pusher = pusherOf(spec);
  const hasSandbox = spec.runtime.sandbox !== 'none' && spec.runtime.isolation !== 'none';
  const { install, setup } = runnerCommands(loop);
  const folder = inRepository(loop, '.', 'The root');
  const isChosen = spec.write_mode === 'choose_each_run';
  const state = [`.loop/${spec.loop_slug}`, trailPath(spec.loop_slug)];
  if (spec.runtime.state_file) state.push(stateFileOf(spec));

  const node = projectNode(root, topOf(root));
  const needsOwnNode = node?.isTooOld && install !== undefined;
  const runsDaily = /(\s+\*){3}$/.test(settings.schedule);
  // Two schedules that are spelled alike could not be told apart.
  const keepAlive = !runsDaily && settings.schedule !== KEEP_ALIVE && KEEP_ALIVE;

  const tokenOf = (writes: boolean): string | undefined => {
    if (writes && pusher === 'pull_requests') return PUSH_TOKEN;
    if (!callsGh(spec)) return undefined;
    return writes && pusher === 'worker' ? PUSH_TOKEN : 'github.token';
  };
  const job = (writes: boolean): JsonObject => ({
    id: writes ? 'work' : 'look',
    writes,
    condition: [
      keepAlive && `github.event.schedule != '${keepAlive}'`,
      isChosen && `inputs.write_mode ${writes ? '==' : '!='} 'worker_owned_writes'`,
    ]
      .filter(Boolean)
      .join(' && '),
    writeMode: writes ? 'worker_owned_writes' : 'diagnostic_only',
    permissions: permissionsFor(writes, spec),
    installs: [...(install ? [install] : []), ...(writes ? needs.installs : [])].map(scalar),
    secrets: [...new Set([...(writes ? needs.secrets : []), ...settings.secrets])].filter(
      (name) => !tokenOf(writes) || name !== 'GH_TOKEN',
    ),
    token: tokenOf(writes),
    pushes: writes && isPushedByJob(spec),
    pusher: writes && { [pusher]: true },
    installsBubblewrap: writes && hasSandbox,
    needsNamespaces: writes && (hasSandbox || Boolean(needs.agents?.includes('codex'))),
  });
  return {
    slug: spec.loop_slug,
    specPath: scalar(`./${inRepository(loop, relative(root, loop.specPath), 'The spec')}`),
    schedule: settings.schedule,
    runsOn: scalar(settings.runs_on),
    keepAlive,
    ...(node && { [needsOwnNode ? 'olderNodeFile' : 'nodeFile']: scalar(node.file) }),
    isChosen,
    usesGh: callsGh(spec),
    branch: landOf(spec).branch,
    pushedRef: pusher === 'branch' ? `refs/heads/${landOf(spec).branch}` : '${{ github.ref }}',
    handover: scalar(`./${inRepository(loop, `.loop/${spec.loop_slug}/handover`, 'The root')}`),
    unsentBundle: scalar(`./${inRepository(loop, `.loop/${spec.loop_slug}/unsent.bundle`, 'The root')}`),
    setup: setup && scalar(setup),
    folder: folder && scalar(folder),
    statePaths: state.map((path) =>
      withoutExpressions(inRepository(loop, path, 'runtime.state_file')).replace(/[[*?]/g, '[$&]'),
    ),
    jobs: (isChosen ? [false, true] : [spec.write_mode !== 'diagnostic_only']).map(job),
  };
}

/** Renders a loop's GitHub Actions workflow, and compares it with the file on disk. Writes nothing. */
export function prepareWorkflow(loop: Loop, needs: WorkerNeeds): PreparedFile {
  const content = fillTemplate(loop, 'workflow.yml.hbs', template, workflowView(asInWorkflow(loop), needs));
  return prepareFile({ path: workflowPathOf(loop), content: withChecksum(content, 'shell') });
}
