// The flags of `serve`.
import { InvalidArgumentError, Option } from "commander";
import { VMC_MODES, type VmcMode } from "../export/vmc/modes.ts";
import { LIMITS, MEGABYTE } from "../server/limits.ts";
import { LOG_FORMATS, LOG_LEVELS, type LogFormat, type LogLevel } from "../server/log.ts";
import type { UdpTarget } from "../server/stages/udp-sender.ts";
import { DEFAULT_STAGE } from "../stage/protocol.ts";

export interface ServeFlags {
  readonly port: number;
  readonly host: string;
  readonly data: string;
  readonly workers: number;
  readonly bus?: string;
  readonly demo?: boolean;
  readonly demoUntilLive?: boolean;
  readonly replay?: string;
  readonly vmc?: UdpTarget;
  readonly osc?: UdpTarget;
  readonly vmcRotations: VmcMode;
  readonly token?: string;
  readonly viewToken?: string;
  readonly cors?: readonly string[];
  readonly allowHost?: readonly string[];
  /** Megabytes. */
  readonly recordingLimit: number;
  readonly logLevel: LogLevel;
  readonly logFormat?: LogFormat;
}

function parsePort(text: string, min = 0): number {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError(`Give a port from ${min} to 65535.`);
}

/** A core is left to the live stages, but one long request must not hold up all the others. */
const DEFAULT_WORKERS = Math.max(2, Math.min(4, navigator.hardwareConcurrency - 1));

function parseWorkers(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 64) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 0 to 64.");
}

/** An unset shell variable must not pass for the current folder. */
function parsePath(text: string): string {
  if (text !== "") return text;
  throw new InvalidArgumentError("Give a path.");
}

function parseAddress(text: string): UdpTarget {
  const [, bracketed, host, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(text) ?? [];
  if (port === undefined) throw new InvalidArgumentError("Give HOST:PORT, such as 127.0.0.1:39539.");
  return { host: bracketed ?? host, port: parsePort(port, 1) };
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

export const serveFlags = (): Option[] => [
  new Option("--port <n>", "0 picks a free port.").argParser((text) => parsePort(text)).default(8787),
  new Option("--host <address>", "The address to listen on. 0.0.0.0 lets other machines in, and needs --token.")
    .default("127.0.0.1"),
  new Option("--data <folder>", "Where rigs, settings and recordings are kept.")
    .argParser(parsePath).default("./posewire-data"),
  new Option("--workers <n>", "The most threads for large requests. 0 runs them beside the stages.")
    .argParser(parseWorkers).default(DEFAULT_WORKERS),
  new Option("--bus <url>", "Share stages with other instances, through the NATS server at nats://HOST:PORT."),
  new Option("--demo", `Play a simulated performer on the stage "${DEFAULT_STAGE}" while nothing else does.`),
  new Option("--demo-until-live", "The same, but it never returns once frames have been posted there."),
  new Option("--replay <file>", "Play a recording there, over and over.").argParser(parsePath),
  new Option("--vmc <host:port>", "Send its poses to a VMC receiver.").argParser(parseAddress),
  new Option("--vmc-rotations <mode>", "In the model's own bone axes, as if it had none, or the latter as Godot needs.")
    .choices(VMC_MODES).default(VMC_MODES[0]),
  new Option("--osc <host:port>", "Send its people, in metres, and their events to an OSC receiver.")
    .argParser(parseAddress),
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
