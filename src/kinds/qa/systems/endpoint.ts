import { usageError } from "../../../core/errors.js";
import { loadDotEnv } from "../../../files/dot-env.js";
import { checkKnownAddress, noteAddress } from "../../../files/known-addresses.js";
import { readText } from "../../../files/read.js";
import { CallError, oneLine } from "../../../models/call-error.js";
import { openCaller } from "../../../models/caller.js";
import { type Endpoint, openEndpoint } from "../../../models/endpoint.js";
import { DEFAULT_CONCURRENCY } from "../../../models/limits.js";
import type { QaOutput } from "../output.js";
import { askedText } from "../prompts.js";
import {
  type Asked,
  type EndpointSettings,
  requestsOf,
  type StoredEndpoint,
  storedEndpoint,
  variablesOf,
} from "./endpoint-request.js";
import { pathCheck } from "./reply-paths.js";
import { replyReader } from "./stream.js";
import { requestFile, type System, type SystemSetup, USER_SYSTEM_QUOTE, withoutKeys } from "./system.js";

async function requestText({ request, encoding }: SystemSetup["given"]): Promise<string | undefined> {
  if (typeof request === "object") return JSON.stringify(request);
  const file = requestFile(request);
  return file === undefined ? request : readText(file, encoding);
}

/** The caller's settings for an endpoint, over those that a run has stored. */
async function endpointSettings(given: SystemSetup["given"], stored?: StoredEndpoint): Promise<EndpointSettings> {
  const again = { endpoint: given.endpoint, request: given.request, header: given.headers };
  const lacking = stored?.withheld.filter((option) => again[option] === undefined) ?? [];
  if (lacking.length > 0) {
    throw usageError(
      `This run did not store its --${lacking.join(" and --")}, which may hold a key. Give it to resume again. ` +
        `A key written as \${NAME} is read from the environment each time.`,
    );
  }
  return {
    url: given.endpoint ?? stored?.url ?? "",
    request: (await requestText(given)) ?? stored?.request,
    headers: given.headers ?? stored?.headers,
    answerPath: given.answerPath ?? stored?.answerPath,
    passagesPath: given.passagesPath ?? stored?.passagesPath,
    timeoutSeconds: given.timeoutSeconds ?? stored?.timeoutSeconds,
  };
}

/** The user's HTTP service, with the retries and time limits that models get. Nothing is cached. */
export async function openSystem(setup: SystemSetup): Promise<System> {
  const { given, meter, concurrency = DEFAULT_CONCURRENCY } = setup;
  await loadDotEnv();
  const settings = await endpointSettings(given, setup.settings.endpoint);
  const variables = variablesOf(settings);
  if (given.endpoint === undefined)
    checkKnownAddress(variables.names, variables.origin, `--endpoint '${settings.url}'`);
  for (const name of variables.names) await noteAddress(name, variables.origin);

  const hasHistory = setup.inputs.some(({ history }) => history);
  const { origin, address, headers, keys, secrets: withheld, requestFor } = requestsOf(settings, hasHistory);
  // What the set itself says is no key, and hiding it in an answer would change the score.
  const setText = withheld.length > 0 ? JSON.stringify(setup.cases) : "";
  const secrets = withheld.filter((value) => !setText.includes(value));
  const setBy = { key: "--header", address: "--endpoint" };
  const server = openEndpoint({ url: origin, setBy, headers: () => headers, keys, secrets });
  const endpoint: Endpoint = Object.create(server, { address: { value: address } });
  const { timeoutSeconds } = settings;
  const call = openCaller("The endpoint", endpoint, { concurrency, observer: given.observer, timeoutSeconds });
  const hasProvenPaths = setup.hasReplied && (given.answerPath ?? given.passagesPath) === undefined;
  const paths = pathCheck(hasProvenPaths ? {} : settings);
  const { readReply, audit } = replyReader(settings, paths.see, setup.marksEnds);
  let hasAnswered = false;

  async function send(asked: Asked, signal: AbortSignal): Promise<QaOutput> {
    const { path, body } = requestFor(asked);
    const sentAt = performance.now();
    try {
      const output = await readReply(await server.open(path, body, signal), sentAt);
      hasAnswered = true;
      return withoutKeys(output, server.redactReply);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      // From a service that answers other questions, "not found" is about this one.
      const trouble = error.trouble === "not-found" && hasAnswered ? "rejected" : error.trouble;
      throw new CallError(trouble, oneLine(server.redactError(error.message)), error.status, error.retryAfterMs);
    }
  }

  return {
    settings: { endpoint: storedEndpoint(settings) },
    concurrency: Math.max(concurrency, paths.questionsAtOnce),
    audit,
    async solve(input, { signal }) {
      const asked = { question: askedText(input), history: input.history };
      const reply = call(
        { send: (attempt) => send(asked, attempt), subject: () => asked.question, meter, quote: USER_SYSTEM_QUOTE },
        signal,
      );
      const { value, latencyMs } = await paths.passed(reply);
      return { ...value, latencyMs };
    },
  };
}
