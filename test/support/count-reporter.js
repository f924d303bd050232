/** Ends the output with `N passed, N failed`. A file that does not load, or a stray error, counts as a failure. */
export default class CountReporter {
  onTestRunEnd(modules, strayErrors) {
    const amount = (state) => modules.flatMap((module) => [...module.children.allTests(state)]).length;
    const broken = modules.filter((module) => module.errors().length > 0).length + strayErrors.length;
    const skipped = amount('skipped') > 0 ? `, ${amount('skipped')} skipped` : '';
    const line = `${amount('passed')} passed, ${amount('failed') + broken} failed${skipped}`;
    process.once('exit', () => console.log(line));
  }
}
