// Preloaded into the command. Each write to a file system or to the state is a step; at the one that FAIL_AT_STEP names,
// the process is killed or, with FAIL_WITH, that call and all later writes fail with that code.
const fs = require('node:fs/promises');
const Database = require('libsql');

const { FAIL_AT_STEP, FAIL_WITH } = process.env;
let steps = 0;

function isFailing() {
  if (++steps < Number(FAIL_AT_STEP)) return false;
  if (FAIL_WITH === undefined) process.kill(process.pid, 'SIGKILL');
  return true;
}

// A full disk still lets files be removed.
for (const syscall of ['writeFile', 'appendFile', 'mkdir', 'link', 'rename', ...(FAIL_WITH ? [] : ['rm'])]) {
  const real = fs[syscall];
  const failure = () =>
    Object.assign(new Error(`${FAIL_WITH}: no space left on device, ${syscall}`), { code: FAIL_WITH, syscall });
  fs[syscall] = (...args) => (isFailing() ? Promise.reject(failure()) : real(...args));
}

const { exec } = Database.prototype;
Database.prototype.exec = function (statement) {
  if (statement === 'COMMIT' && isFailing())
    throw Object.assign(new Error('database or disk is full'), { code: 'SQLITE_FULL' });
  return exec.call(this, statement);
};

process.on('exit', () => process.stderr.write(`steps: ${steps}\n`));
