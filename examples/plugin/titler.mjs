#!/usr/bin/env node
// Stands in for an agent's CLI: a prompt on stdin, JSON events on stdout. Its "title" is the last line's first four words.
import { text } from 'node:stream/consumers';

const note = (await text(process.stdin)).trim().split('\n').at(-1);
console.log(JSON.stringify({ kind: 'answer', text: note.split(' ').slice(0, 4).join(' ') }));
