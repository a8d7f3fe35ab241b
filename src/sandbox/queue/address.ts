import { isIP } from "node:net";
import type { RedisOptions } from "ioredis";
import { usageError } from "../../core/errors.js";

export const PASSWORD_VARIABLE = "FAIRMARK_QUEUE_PASSWORD";
const DEFAULT_PORT = 6379;

export interface Address {
  /** For messages: with neither user nor password. */
  shown: string;
  /** For a run's record: with no password. */
  stored: string;
  options: Pick<RedisOptions, "host" | "port" | "db" | "username" | "password" | "tls">;
}

// The text is never quoted: in an address that cannot be read, any part may be the password.
const unreadable = () =>
  usageError(
    "The queue's address must be redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], or rediss:// for TLS. " +
      `Percent-encode any of # / ? % in a password, or give it in ${PASSWORD_VARIABLE}.`,
  );

function partsOf(text: string) {
  try {
    const url = new URL(text);
    return { url, user: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
  } catch {
    throw unreadable();
  }
}

export function parseAddress(text: string): Address {
  const { url, user, password: written } = partsOf(text);
  const { protocol, host, hostname, port, pathname } = url;
  if (!/^rediss?:$/.test(protocol) || !hostname || !/^\/?\d*$/.test(pathname) || /[?#]/.test(text)) throw unreadable();
  const given = written || process.env[PASSWORD_VARIABLE];
  // To redis-cli, a lone name before the @ is the password.
  const [username, password] = given ? [user || undefined, given] : [undefined, user || undefined];
  const bareHost = hostname.replace(/^\[|\]$/g, "");
  const tls = protocol === "rediss:" ? { servername: isIP(bareHost) ? undefined : bareHost } : undefined;
  return {
    shown: `${protocol}//${host}${pathname}`,
    stored: `${protocol}//${username ? `${url.username}@` : ""}${host}${pathname}`,
    options: {
      host: bareHost,
      port: Number(port || DEFAULT_PORT),
      db: Number(pathname.slice(1)),
      username,
      password,
      tls,
    },
  };
}
