#!/usr/bin/env node
// A Singer tap that does what tap.json in its working folder says, and notes in calls.jsonl what it was given.
const { spawn } = require('node:child_process');
const { appendFileSync, readFileSync, statSync, writeSync } = require('node:fs');

const args = process.argv.slice(2);
const { about, streams, output = '', hex, log = '', ending, exit = 0 } = JSON.parse(readFileSync('tap.json', 'utf8'));
const path = (flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);
const given = (flag) => path(flag) && readFileSync(path(flag), 'utf8');

if (args.includes('--about')) {
  if (about) console.log(JSON.stringify({ settings: { properties: about } }));
  else process.exitCode = 2;
} else if (args.includes('--discover')) {
  console.log(JSON.stringify({ streams }));
} else {
  const child = ending && spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'ignore' });
  const call = {
    args,
    config: JSON.parse(given('--config')),
    configMode: statSync(path('--config')).mode & 0o777,
    catalog: JSON.parse(given('--catalog') ?? given('--properties') ?? 'null'),
    state: given('--state'),
    processes: child ? [process.pid, child.pid] : [process.pid],
  };
  appendFileSync('calls.jsonl', `${JSON.stringify(call)}\n`);
  writeSync(2, log.replace('CONFIG', JSON.stringify(call.config)));
  process.stdout.write(hex ? Buffer.from(hex, 'hex') : output, () => {
    if (ending === 'crash') process.kill(process.pid, 'SIGKILL');
    if (ending === 'hang') process.on('SIGTERM', () => {});
    else process.exit(exit);
  });
}
