#!/usr/bin/env node
// A source connector that prints what source.json says, and notes what it was given. As `docker` or `podman`, it
// takes their arguments and finds its files through the volumes.
const { spawn } = require('node:child_process');
const { appendFileSync, readFileSync, statSync, writeSync } = require('node:fs');
const { basename, dirname } = require('node:path');

const program = basename(process.argv[1]);
const all = process.argv.slice(2);
const note = (call) => appendFileSync(`${process.env.SCRIPT_FOLDER ?? '.'}/calls.jsonl`, `${JSON.stringify(call)}\n`);
if (all[0] === 'rm') {
  note({ program, verb: 'rm', all });
  process.exit();
}

const isRuntime = ['docker', 'podman'].includes(program);
const imageAt = isRuntime ? all.findIndex((each, index) => index > 0 && !each.startsWith('-')) : -1;
const [verb, ...flags] = all.slice(imageAt + 1);
const volumes = all.filter((each) => each.startsWith('--volume=')).map((each) => each.slice(9).split(':'));
const call = { program, verb, all, image: all[imageAt], paths: [], modes: [], processes: [process.pid] };
for (let at = 0; at < flags.length; at += 2) {
  const path = isRuntime ? volumes.find(([, inside]) => inside === flags[at + 1])[0] : flags[at + 1];
  call[flags[at].slice(2)] = readFileSync(path, 'utf8');
  call.paths.push(path);
  call.modes.push([path, dirname(path)].map((each) => (statSync(each).mode & 0o777).toString(8)).join());
}

const script = JSON.parse(readFileSync('source.json', 'utf8'));
const { output = '', exit = 0, ending } = typeof script[verb] === 'string' ? { output: script[verb] } : script[verb];
if (ending) call.processes.push(spawn('sleep', ['600'], { stdio: 'ignore' }).pid);
note(call);
writeSync(1, output);
if (ending === 'crash') process.kill(process.pid, 'SIGKILL');
if (ending !== 'hang') process.exit(exit);
