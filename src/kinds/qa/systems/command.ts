import { fault, halt, messageOf, usageError } from "../../../core/errors.js";
import { allVariables } from "../../../files/dot-env.js";
import { isObject } from "../../../files/json.js";
import { oneLine } from "../../../models/call-error.js";
import { metered } from "../../../models/metering.js";
import { replyLimitMs } from "../../../models/retry.js";
import { redactedError, replyRedactor } from "../../../models/secrets.js";
import { noSecrets, SECRET_NAME, type Secrets, storableValue } from "../../../models/storable.js";
import type { QaOutput } from "../output.js";
import { askedText } from "../prompts.js";
import { type Program, startProgram } from "./program.js";
import { jsonIn, readWholeReply } from "./reply.js";
import { type System, type SystemSetup, USER_SYSTEM_QUOTE, withoutKeys } from "./system.js";

/** So many crashes or hangs in a row are not the questions' doing. */
const FAILURES_TO_STOP = 3;
/** The shell's own, for a command that it cannot find or run. */
const NOT_STARTED = [126, 127];
const SHOWN_CHARACTERS = 300;
const SURPLUS =
  'The command printed more answers than it was asked for, so they may belong to other questions. Print one line with "answer" for each.';
const SHELL_WORD = /(?:"[^"]*(?:"|$)|'[^']*(?:'|$)|[^\s"'])+/g;
const SCRIPT_OR_FLAG = /^(?:["']?[\w./\\-]+\.(?:py|[cm]?[jt]s|sh|rb|jar|exe)["']?|--[a-z-]+|-[a-z]|run)$/i;

/** The command as a run may keep it: its program, scripts and flags, without the values that may be keys. */
export function storableCommand(command: string, found: Secrets): string {
  const words = command.match(SHELL_WORD) ?? ([] as string[]);
  const program = words.findIndex((word) => !word.includes("="));
  const kept = words.map((word, at) => {
    const [, name, value = word] = /^([\w-]+)=(.*)$/s.exec(word) ?? [];
    const before = words[at - 1] ?? "";
    if (at === program || before === "-m" || (SCRIPT_OR_FLAG.test(word) && !SECRET_NAME.test(before))) return word;
    const stored = storableValue([name ?? before], value.replace(/^["']|["']$/g, ""), found);
    return name ? `${name}=${stored}` : stored;
  });
  return kept.join(" ");
}

const LOG_LEVEL = /^(?:trace|debug|info|warn(?:ing)?|error|critical|fatal|[1-6]0)$/i;
const LOG_FIELDS = ["level", "levelname", "severity", "logger", "event", "msg", "time", "timestamp", "ts"];

/** A log may be JSON too. It may repeat an answer, or tell of an error that the program got over. */
function replyKind(line: string): "answer" | "error" | undefined {
  const json = jsonIn(line);
  if (!isObject(json) || LOG_LEVEL.test(String(json.level ?? json.levelname))) return undefined;
  if ("answer" in json) return "answer";
  return json.error && !LOG_FIELDS.some((name) => name in json) ? "error" : undefined;
}

/** A program of the user's that is started once, and answers each line of its input with one of its output. */
export async function openSystem({ given, settings, meter, hasReplied }: SystemSetup): Promise<System> {
  const { command, observer, timeoutSeconds = settings.timeoutSeconds } = given;
  if (command === undefined) {
    // A run may be a stranger's.
    throw usageError(`A stored run does not start its command (${settings.command}). Give it again with --command.`);
  }
  if (command.trim() === "") throw usageError('--command is empty. Name a program, such as "python3 rag.py".');
  const limitMs = replyLimitMs(timeoutSeconds);
  const found = noSecrets();
  const stored = storableCommand(command, found);
  // The program has the whole environment, and a traceback may quote it. PWD is a folder, and no password.
  const inherited = allVariables().flatMap(
    ([name, value]) => (name !== "PWD" && SECRET_NAME.test(name) && value) || [],
  );
  const keys = [...found.keys, ...inherited];
  const shown = (text: string) => redactedError(text, keys).trim();
  const redactReply = replyRedactor({ keys, others: [] });

  let program: Program | undefined;
  let onReply: ((line: string) => void) | undefined;
  let [hasAnswered, hasPrinted, hasSurplus, failures] = [hasReplied, false, false, 0];

  function onLine(line: string): void {
    const text = line.trim();
    const kind = replyKind(text);
    if (onReply && kind) {
      onReply(text);
      onReply = undefined;
    } else if (kind === "answer" && program) {
      hasSurplus = true;
    } else if (text !== "" && !hasPrinted) {
      hasPrinted = true;
      const printed = oneLine(shown(text));
      observer?.notice?.(
        `Ignoring the command's lines that are not { "answer": … } to a question, such as: ${printed}`,
      );
    }
  }

  function failure(what: string, isHopeless = false): Error {
    const message = `The command ${what}`;
    if (++failures < FAILURES_TO_STOP && !isHopeless) return fault(message);
    return hasAnswered ? halt(`${message} It keeps failing. Mend it, then resume the run.`) : usageError(message);
  }

  /** After a crash or a hang the program is started anew, so that no late reply is taken for the next question's. */
  async function exchange(request: string, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    program ??= startProgram(command as string, onLine, given.commandFolder);
    const running = program;
    let giveUp = () => {};
    const outcome = new Promise<string | Awaited<Program["ended"]> | undefined>((resolve) => {
      [onReply, giveUp] = [resolve, () => resolve(undefined)];
      running.ended.then(resolve);
    });
    const timer = setTimeout(giveUp, limitMs);
    signal.addEventListener("abort", giveUp);
    running.write(request);
    const reply = await outcome;
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
    onReply = undefined;
    if (typeof reply === "string") {
      [hasAnswered, failures] = [true, 0];
      return reply;
    }
    program = undefined;
    if (!reply) {
      await running.stop("busy");
      signal.throwIfAborted();
      throw failure(
        `gave no answer in ${limitMs / 1000} s; --timeout sets the limit. It must flush each line that it prints.`,
      );
    }
    const said = oneLine(shown(reply.errorOutput).slice(-SHOWN_CHARACTERS));
    const hint = reply.status === 0 ? "It must go on reading questions until its input ends." : "";
    throw failure(
      `ended (${reply.status}) before it answered. ${said || hint}`.trim(),
      NOT_STARTED.includes(Number(reply.status)),
    );
  }

  function outputOf(line: string): QaOutput {
    try {
      return withoutKeys(readWholeReply(line, { answerPath: "answer", passagesPath: "passages" }), redactReply);
    } catch (error) {
      // The advice is about an endpoint's options.
      throw fault(`The command failed (${oneLine(shown(messageOf(error))).replace(/; see --\w+-path$/, "")}).`);
    }
  }

  return {
    settings: { command: stored, timeoutSeconds },
    // Replies carry no id, so each question waits for the one before.
    concurrency: 1,
    async solve(input, { signal }) {
      const request = JSON.stringify({ question: askedText(input), history: input.history ?? [] });
      const { value, latencyMs } = await metered(
        () => exchange(request, signal),
        { meter, quote: USER_SYSTEM_QUOTE },
        signal,
      );
      return { ...outputOf(value), latencyMs };
    },
    async audit(solved) {
      // Its last lines are read only as it ends.
      await program?.stop("idle");
      return hasSurplus ? { unsound: solved, fault: SURPLUS } : undefined;
    },
    close: async () => program?.stop("idle"),
  };
}
