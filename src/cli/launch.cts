#!/usr/bin/env node
// Runs main.ts from V8's compiled form of it, which halves the time to start. Another release of Node ignores that
// form and compiles as usual. This file is CommonJS because starting the module loader would cost as much again.
import fs = require('node:fs');
import url = require('node:url');
import vm = require('node:vm');

const moduleUrl = url.pathToFileURL(__filename).href;
const loaded = new Map<string, { script: vm.Script; exports: unknown }>();

/** `require`, for the pieces that the build has split the command into. */
function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  const filename = `${__dirname}/command/${name.slice(2)}`;
  let piece = loaded.get(filename);
  if (!piece) {
    const source = `(function (require, module, moduleUrl, __filename) {${fs.readFileSync(filename)}\n})`;
    const cachedData = fs.existsSync(`${filename}.cache`) ? fs.readFileSync(`${filename}.cache`) : undefined;
    piece = { script: new vm.Script(source, { filename, cachedData }), exports: {} };
    loaded.set(filename, piece);
    piece.script.runInThisContext()(load, piece, moduleUrl, filename);
  }
  return piece.exports;
}

load('./main.cjs');

// The build takes the compiled forms from it.
export = loaded;
