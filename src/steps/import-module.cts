// A file of its own, because the command runs as a cached script, in which import() does not work.
export = (url: string): Promise<{ default?: unknown }> => import(url);
