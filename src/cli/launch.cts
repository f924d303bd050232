#!/usr/bin/env node
// Runs main.ts from V8's compiled form of it, which halves the time to start. Another release of Node ignores that
// form and compiles as usual. This file is CommonJS because starting the module loader would cost as much again.
import fs = require('node:fs');
import url = require('node:url');
import vm = require('node:vm');

const filename = `${__dirname}/main.cjs`;
const script = new vm.Script(`(function (require, moduleUrl) {${fs.readFileSync(filename, 'utf8')}\n})`, {
  filename,
  cachedData: fs.readFileSync(`${filename}.cache`),
});
script.runInThisContext()(require, url.pathToFileURL(filename).href);

// The build takes the compiled form from it.
export = script;
