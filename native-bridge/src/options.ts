import { parseArgs } from "node:util";
import { PosewireError, quote } from "../../src/errors.ts";
import { type DriverName, DRIVERS } from "./sensor.ts";

const DEFAULT_URL = "http://127.0.0.1:8787";
const DEFAULT_STAGE = "main";

export const HELP = `Sends a Kinect's body frames to a Posewire service.

Usage: posewire-bridge [options]      (in a checkout: node native-bridge [options])

  --url URL       the service (default: ${DEFAULT_URL})
  --stage NAME    the stage to perform on (default: ${DEFAULT_STAGE})
  --token TOKEN   the service's token, if it has one (default: $POSEWIRE_TOKEN)
  --sensor NAME   kinect2 (the default), or azure if you have installed kinect-azure
  --replay FILE   send a recording at its own pace, instead of the sensor's frames
  --loop          start the recording again when it ends
  -h, --help      show this help

Examples:
  posewire-bridge
  posewire-bridge --url http://studio-pc:8787 --token "$TOKEN"
  posewire-bridge --sensor azure
  posewire-bridge --replay dance.json --loop`;

export interface BridgeOptions {
  /** The stage's `frames` route. */
  readonly endpoint: URL;
  readonly token: string | undefined;
  readonly sensor: DriverName;
  readonly replay: string | undefined;
  readonly loop: boolean;
}

export const BAD_USAGE = "bad-usage";
const badUsage = (message: string): PosewireError => new PosewireError(BAD_USAGE, message);

const FLAGS = {
  url: { type: "string", default: DEFAULT_URL },
  stage: { type: "string", default: DEFAULT_STAGE },
  token: { type: "string" },
  sensor: { type: "string" },
  replay: { type: "string" },
  loop: { type: "boolean", default: false },
  help: { type: "boolean", short: "h" },
} as const;

function readFlags(args: string[]): ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>["values"] {
  try {
    return parseArgs({ args, options: FLAGS }).values;
  } catch (error) {
    const fault = (error as Error).message.split(/\.\s/)[0];
    throw badUsage(`${fault}. Run with --help to see the options.`);
  }
}

/** A path in `url` is kept, for a service behind a proxy. The service itself judges the stage's name. */
function endpointOf(url: string, stage: string): URL {
  const base = URL.canParse(url) ? new URL(url) : undefined;
  if (base?.username || base?.password) {
    throw badUsage("--url holds a user name or a password: leave it out and use --token.");
  }
  if (base?.protocol !== "http:" && base?.protocol !== "https:") {
    throw badUsage(`--url is ${quote(url)}: give an address such as ${DEFAULT_URL}.`);
  }
  if (/^\.*$/.test(stage)) throw badUsage(`--stage is ${quote(stage)}: give the stage's name.`);
  return new URL(`${base.origin}${base.pathname.replace(/\/+$/, "")}/v1/stages/${encodeURIComponent(stage)}/frames`);
}

/** The options, or undefined if the user asked for help. */
export function parseOptions(args: string[], env: Record<string, string | undefined>): BridgeOptions | undefined {
  const { url, stage, token = env.POSEWIRE_TOKEN || undefined, sensor, replay, loop, help } = readFlags(args);
  if (help) return undefined;
  if (loop && replay === undefined) throw badUsage("--loop needs a recording: add --replay FILE.");
  if (sensor !== undefined && !Object.hasOwn(DRIVERS, sensor)) {
    throw badUsage(`--sensor is ${quote(sensor)}: give ${Object.keys(DRIVERS).join(" or ")}.`);
  }
  if (sensor !== undefined && replay !== undefined) {
    throw badUsage("--replay sends a recording in the sensor's place: leave out --sensor.");
  }
  if (token !== undefined && !/^[ -~]+$/.test(token)) {
    throw badUsage("The token is empty or holds characters other than printable ASCII: retype it.");
  }
  return { endpoint: endpointOf(url, stage), token, sensor: sensor as DriverName ?? "kinect2", replay, loop };
}
