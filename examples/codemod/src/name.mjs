export const withoutAt = (handle) => handle.substr(1);
