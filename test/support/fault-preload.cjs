// Loaded into the command with --require. FAULT strikes just before its write or its start of a program with the number
// FAULT_STEP, so a moment does not depend on the speed of the machine.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { isMainThread } = require('node:worker_threads');

const FAULTS = {
  kill: () => process.kill(process.pid, 'SIGKILL'),
  // A limit on file size fails a write partway, as a full disk does. The programs that start later inherit it.
  fill() {
    childProcess.execFileSync('prlimit', [`--pid=${process.pid}`, `--fsize=${process.env.FAULT_ROOM}`]);
    console.error('The disk is now full.');
  },
};

let steps = 0;

function countCalls(module, names) {
  for (const name of names) {
    const original = module[name];
    module[name] = (...args) => {
      if (++steps === Number(process.env.FAULT_STEP)) FAULTS[process.env.FAULT]();
      return original(...args);
    };
  }
}

if (isMainThread) {
  countCalls(fs, ['writeFileSync', 'renameSync', 'rmSync', 'cpSync', 'symlinkSync', 'unlinkSync']);
  countCalls(childProcess, ['spawn']);
  syncBuiltinESMExports();
}
