// The page's style and script, which the build takes in as text.
declare module '*/report/page.css' {
  const text: string;
  export default text;
}

declare module '*/report/page.js' {
  const text: string;
  export default text;
}
