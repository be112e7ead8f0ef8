// The flags of `serve` that say who may use it, what it may store and what it logs.
import { isIPv4 } from "node:net";
import { InvalidArgumentError, Option } from "commander";
import { LIMITS, MEGABYTE } from "../server/limits.ts";
import { LOG_FORMATS, LOG_LEVELS } from "../server/log.ts";
import type { LogFormat, LogLevel } from "../server/log.ts";
import { UsageError } from "./terminal.ts";

export interface SafetyFlags {
  readonly token?: string;
  readonly viewToken?: string;
  readonly cors?: readonly string[];
  readonly allowHost?: readonly string[];
  /** Megabytes. */
  readonly recordingLimit: number;
  readonly logLevel: LogLevel;
  readonly logFormat?: LogFormat;
}

/** Repeatable, and with commas, since a variable can be set only once. */
const listOf = (parse: (text: string) => string) => (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(",").map((item) => item.trim()).filter(Boolean).map(parse),
];

function parseOrigin(text: string): string {
  if (text === "*" || text === "null") return text;
  const url = URL.parse(text);
  if (url?.host && !url.host.includes("*") && url.pathname.length <= 1) return `${url.protocol}//${url.host}`;
  throw new InvalidArgumentError("Give an origin with no path, such as http://localhost:5173, or *.");
}

function parseHostName(text: string): string {
  const url = /[/*@?#]/.test(text) ? null : URL.parse(`https://${text}`);
  if (url) return url.host;
  throw new InvalidArgumentError("Give a name with no scheme or path, such as poses.example.org.");
}

function parseMegabytes(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number of megabytes.");
}

export const safetyFlags = (): Option[] => [
  new Option("--token <token>", 'Require "Authorization: Bearer TOKEN".'),
  new Option("--view-token <token>", "A second token that can only watch, and may go in a URL as ?token=."),
  new Option("--cors <origins>", "Let pages from these origins use the API.").argParser(listOf(parseOrigin)),
  new Option("--allow-host <names>", "Answer to these DNS names too, such as a proxy's.")
    .argParser(listOf(parseHostName)),
  new Option("--recording-limit <megabytes>", "The most that all recordings together may take.")
    .argParser(parseMegabytes).default(LIMITS.recordingBytes / MEGABYTE),
  new Option("--log-level <level>", "The least that is logged.").choices(LOG_LEVELS).default("info"),
  new Option("--log-format <format>", "Without it: text on a terminal, and JSON lines elsewhere.").choices(LOG_FORMATS),
];

const isLoopback = (host: string): boolean =>
  /^(localhost|::1)$/i.test(host) || (isIPv4(host) && host.startsWith("127."));

/** Refuses to start a service that would be less safe than its flags suggest. No message repeats a token. */
export function checkSafety(host: string, { token, viewToken }: SafetyFlags): void {
  // An unset shell variable must not pass for protection, nor for a wish to listen everywhere.
  for (const [flag, value] of [["--token", token], ["--view-token", viewToken]]) {
    if (value === undefined || /^[!-~]+$/.test(value)) continue;
    throw new UsageError(`${flag} is empty, or has spaces or letters beyond ASCII, which a header cannot carry.`);
  }
  if (host === "") throw new UsageError("--host is empty: give an address such as 127.0.0.1.");
  if (token === undefined && !isLoopback(host)) {
    throw new UsageError(`--host ${host} lets other machines in, so it needs a token: set --token or POSEWIRE_TOKEN.`);
  }
  if (viewToken !== undefined && token === undefined) {
    throw new UsageError("--view-token protects nothing by itself: set --token too.");
  }
  if (viewToken !== undefined && viewToken === token) {
    throw new UsageError("--view-token is the same as --token, so viewers could change everything: choose another.");
  }
}
