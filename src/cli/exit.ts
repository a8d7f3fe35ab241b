export const EXIT = { done: 0, gateFailed: 1, usage: 2, incomplete: 3, interrupted: 130 } as const;
