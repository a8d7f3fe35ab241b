import { afterEach, expect, test, vi } from "vitest";
import { parseAddress } from "./address.js";

afterEach(() => vi.unstubAllEnvs());

test("reads the user, password, database and TLS, and keeps the password out of what is shown and stored", () => {
  expect(parseAddress("rediss://al%40ice:p%23ss@w:rd@queue.example:7000/3")).toEqual({
    shown: "rediss://queue.example:7000/3",
    stored: "rediss://al%40ice@queue.example:7000/3",
    options: {
      ...{ host: "queue.example", port: 7000, db: 3, username: "al@ice", password: "p#ss@w:rd" },
      tls: { servername: "queue.example" },
    },
  });
  expect(parseAddress("redis://[::1]").options).toEqual({ host: "::1", port: 6379, db: 0 });
});

test("a lone name is the password, unless the environment has that", () => {
  expect(parseAddress("redis://hush@host")).toMatchObject({ stored: "redis://host", options: { password: "hush" } });
  vi.stubEnv("FAIRMARK_QUEUE_PASSWORD", "hush");
  expect(parseAddress("redis://alice@host").options).toMatchObject({ username: "alice", password: "hush" });
  expect(parseAddress("redis://:own@host").options.password).toBe("own");
});

test.each([
  "",
  "host:6379",
  "http://:hush@host",
  "redis://:hush/hush@host",
  "redis://alice:12/hush@host",
  "redis://alice:12#hush@host",
  "redis://:hush%@host",
  "redis://host?password=hush",
  "redis://:hush@host/one",
])("%j is refused without being quoted", (text) => {
  expect(() => parseAddress(text)).toThrow(/^The queue's address must be(?!.*hush)/);
});
