// Provided by scripts/build.js.
declare const PACKAGE_VERSION: string;

// The package publishes no types for this entry.
declare module 'handlebars/dist/handlebars.runtime.min.js' {
  const runtime: Pick<typeof Handlebars, 'template'>;
  export default runtime;
}

declare module '*.hbs' {
  const precompiled: TemplateSpecification;
  export default precompiled;
}
