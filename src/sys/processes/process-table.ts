import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  /** The group stands in for it where `ps` does not tell. */
  session: number;
  environment: string;
}

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return ''; // It has ended, or belongs to another user.
  }
}

/** The fields of /proc/PID/stat after the command's name, which may itself hold spaces. Empty for the dead. */
function statFields(pid: number | string): string[] {
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return stat === '' || fields[0] === 'Z' ? [] : fields;
}

function listFromProc(): ProcessEntry[] {
  return readdirSync('/proc').flatMap((name) => {
    const [, parent, group, session] = /^\d/.test(name) ? statFields(name) : [];
    if (!session || session === '0') return [];
    const environment = readProc(name, 'environ');
    return { pid: Number(name), parent: Number(parent), group: Number(group), session: Number(session), environment };
  });
}

export function listFromPs(): ProcessEntry[] {
  const table = execFileSync('ps', ['axeww', '-o', 'pid=,ppid=,pgid=,stat=,command='], {
    encoding: 'latin1',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)].map(([, pid, parent, group, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    session: Number(group),
    environment: command ?? '',
  }));
}

/** Every living process. Linux is asked directly, since slim containers have no `ps`. */
export function listProcesses(): ProcessEntry[] {
  return process.platform === 'linux' ? listFromProc() : listFromPs();
}

/** When a living process started, which tells it from a later one with the same pid. Undefined for the dead. */
export function processStartTime(pid: number): string | undefined {
  if (process.platform === 'linux') {
    const startTicks = statFields(pid)[19];
    return startTicks && `${readProc('sys', 'kernel/random/boot_id').trim()}/${startTicks}`;
  }
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'stat=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  return /^\s*[^Z\s]\S*\s+(.*\S)/.exec(stdout)?.[1];
}

/** Names the set of processes in which this one's pid means something. Each container has its own. */
export function pidNamespace(): string {
  return process.platform === 'linux' ? `${hostname()}/${readlinkSync('/proc/self/ns/pid')}` : hostname();
}
