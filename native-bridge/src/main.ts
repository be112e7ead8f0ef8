// The bridge: frames from the sensor or a recording, to a stage of the service. Its messages go to stderr, because the
// sensor's addon writes to stdout as it pleases.
import process from "node:process";
import { PosewireError } from "../../src/errors.ts";
import { ServiceConnection } from "./connection.ts";
import { BAD_USAGE, type BridgeOptions, HELP, parseOptions } from "./options.ts";
import { pace, recordedFrames } from "./replay.ts";
import { type DriverName, openSensor } from "./sensor.ts";
import { BridgeUplink } from "./uplink.ts";

const log = (message: string): void => console.error(message);

/** Ctrl-C, Ctrl-Break, a closed console or a service manager. The listeners stay, since npm passes each on again. */
const interrupted = new Promise<void>((resolve) => {
  for (const signal of ["SIGINT", "SIGBREAK", "SIGHUP", "SIGTERM"]) {
    process.on(signal, () => resolve());
  }
});

function sendSensor(uplink: BridgeUplink, name: DriverName): Promise<void> {
  const sensor = openSensor(name, (frame, time) => uplink.offer(frame, time), log);
  uplink.start();
  return sensor.keepOpen(interrupted);
}

async function sendRecording(uplink: BridgeUplink, path: string, loop: boolean): Promise<void> {
  await pace(recordedFrames(path, loop, log), () => uplink.start(), (frame, time) => uplink.offer(frame, time));
  const { offered, delivered } = await uplink.finish();
  log(`The recording has ended: ${delivered} of ${offered} frames reached the service.`);
  if (delivered === 0) process.exitCode = 1;
}

function run({ endpoint, token, sensor, replay, loop }: BridgeOptions): Promise<void> {
  const uplink = new BridgeUplink(new ServiceConnection(endpoint, token), log, sensor === "azure" ? "json" : "binary");
  return replay === undefined
    ? sendSensor(uplink, sensor)
    : Promise.race([sendRecording(uplink, replay, loop), interrupted]);
}

try {
  const options = parseOptions(process.argv.slice(2), process.env);
  if (options) await run(options);
  else console.log(HELP);
} catch (error) {
  if (!(error instanceof PosewireError)) throw error;
  log(error.message);
  process.exitCode = error.code === BAD_USAGE ? 2 : 1;
}
// A request under way, or the addon's thread, would keep the process alive.
process.exit();
