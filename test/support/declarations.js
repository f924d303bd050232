import { SyntaxKind } from 'typescript/ast';
import { API, SymbolFlags } from 'typescript/sync';

const NAMED_TYPE = SymbolFlags.Interface | SymbolFlags.TypeAlias | SymbolFlags.Class | SymbolFlags.Enum;

/** The field that holds the name, for each kind of node that refers to another declaration. */
const REFERENCES = new Map([
  [SyntaxKind.TypeReference, 'typeName'],
  [SyntaxKind.ExpressionWithTypeArguments, 'expression'],
  [SyntaxKind.ImportType, 'qualifier'],
  [SyntaxKind.TypeQuery, 'exprName'],
]);

function namesUsedIn(node) {
  const names = [node[REFERENCES.get(node.kind)] ?? []].flat();
  node.forEachChild((child) => void names.push(...namesUsedIn(child)));
  return names;
}

/**
 * Reads the one file that a tsconfig.json lists. Returns the names that it exports, and the types that those exports
 * refer to, directly or not, that it does not export. Types from `node_modules` are left out.
 */
export function readExports(tsconfig) {
  const api = new API();
  try {
    const [{ program, checker, parsedCommandLine }] = api.createSnapshot({ openProjects: [tsconfig] }).getProjects();
    const original = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
    const ownDeclarations = (symbol) =>
      symbol.declarations.filter(({ path }) => !/node_modules\/|^bundled:/.test(path)).map((node) => node.resolve());

    const entry = program.getSourceFile(parsedCommandLine.fileNames[0]);
    const exports = checker.getExportsOfModule(checker.getSymbolAtLocation(entry));
    const exported = new Set(exports.map(original));
    const reached = new Set(exported);
    for (const symbol of reached) {
      for (const name of ownDeclarations(symbol).flatMap(namesUsedIn)) {
        reached.add(original(checker.getSymbolAtLocation(name)));
      }
    }
    const missing = [...reached]
      .filter((symbol) => symbol.flags & NAMED_TYPE && !exported.has(symbol))
      .flatMap((symbol) => ownDeclarations(symbol).map((node) => `${symbol.name} in ${node.getSourceFile().fileName}`));
    return { names: exports.map(({ name }) => name), missing };
  } finally {
    api.close();
  }
}
