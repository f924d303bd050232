/**
 * What a long-lived bash runs. Each line on its stdin starts the job in `$1job`, and names the descriptor for that
 * job's stderr: 1 or 3. It is all one line so that a job's error messages count lines from 1.
 */
export const SERVE_SCRIPT = [
  `__base=$1 __secret=$2; set --; set -o pipefail; exec 2>/dev/null`,
  // Node gives a child sockets, on which `> /dev/stderr` fails, so output goes through named pipes. The shell holds
  // them open for reading too: if create-loop dies, a job's writes do not fail, and what it had not read is kept.
  `mkfifo "$__base"out "$__base"err || exit 126`,
  `exec 4<>"$__base"out 5<>"$__base"err; echo; exec >"$__base"out 3>"$__base"err`,
  `while read -r __stderr; do { read -r -d '' __job; read -r -d '' __after; } <"$__base"job`,
  // Job control gives the job a process group, which shows afterwards whether it left anything running.
  `set -m; (exec 2>&"$__stderr" 3>&- 4<&- 5<&-; eval "$__job") </dev/null & set +m; __pid=$!`,
  `wait "$__pid"; __status=$? __left= __unread=; eval "$__after"`,
  `for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 -- "-$__pid" || { __left=; break; }; __left=+; sleep 0.05; done`,
  `[ "$__stderr" = 1 ] || printf '\\0%s\\n' "$__secret" >&3`,
  `printf '\\0%s%s\\n' "$__secret" "$__status$__left"; done`,
  // Only the death of create-loop closes stdin. The NUL gives dd something to read.
  `[ -z "\${__unread-}" ] || { printf '\\0\\n'; dd bs=65536 count=1 <&4 >>"$__unread"; }`,
].join('; ');
