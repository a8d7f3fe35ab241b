/** How the library tells its caller what is going on. It never prints. */
export interface Observer {
  /** One bar for each `stage`. It may be called often. */
  progress?(stage: string, done: number, total: number, unit?: "bytes"): void;
  /** A line for the user to read now. */
  notice?(message: string): void;
}
