// Stands in for the module that Reflex generates, in the type check and the unit tests.
export const getBackendURL = (url: string): URL => new URL(url);
