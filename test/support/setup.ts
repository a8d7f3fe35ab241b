import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect } from "vitest";

fc.configureGlobal({ seed: 1 });

// Each test file has its own runs and scratch space. Conformance checks share the real cache, for its models.
const scratch = mkdtempSync(join(tmpdir(), "fairmark-test-"));
process.env.TEST_SCRATCH = scratch;
process.env.FAIRMARK_HOME = join(scratch, "home");
if (!expect.getState().testPath?.includes("conformance")) process.env.FAIRMARK_CACHE = join(scratch, "cache");
afterAll(() => rmSync(scratch, { recursive: true, force: true }));
