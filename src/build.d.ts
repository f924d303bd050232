// Provided by scripts/build.js.
declare const PACKAGE_VERSION: string;

declare module '*.hbs' {
  const precompiled: TemplateSpecification;
  export default precompiled;
}
