// Preloaded with `node --require`, this stands in for kinect2's native addon and for nothing else: the package's own
// JavaScript runs. Each line on stdin is a frame or an array of frames for the "sensor" to deliver at once. Where the
// real addon would crash or deadlock, this one exits with 70.
const Module = require("node:module");
const process = require("node:process");
const { createInterface } = require("node:readline");

const fault = process.env.FAKE_KINECT_FAULT;
let isOpen = false, isLocked = false, isStuck = fault === "stuck-until-closed", reader;

function crash(reason) {
  console.error(`The addon crashed: ${reason}`);
  process.exit(70);
}

const addon = {
  open() {
    if (isOpen) crash("the sensor was opened twice");
    return isOpen = fault !== "will-not-open";
  },
  openBodyReader(callback) {
    if (!isOpen) crash("the reader was opened before the sensor");
    if (reader) throw new TypeError("Body thread already running");
    reader = createInterface({ input: process.stdin }).on("line", (line) => {
      for (const frame of isStuck ? [] : [JSON.parse(line)].flat()) {
        isLocked = true;
        callback(frame);
        isLocked = false;
      }
    });
    return true;
  },
  closeBodyReader(callback) {
    if (isLocked) crash("the reader was closed inside its listener");
    if (fault === "will-not-close") return;
    reader?.close();
    reader = undefined;
    process.stdout.write("[addon] reader closed\n");
    setImmediate(callback, null, "OK");
  },
  close() {
    isOpen = isStuck = false;
    process.stdout.write("[addon] sensor closed");
  },
};
for (const kind of ["Color", "Infrared", "LongExposureInfrared", "Depth", "RawDepth", "MultiSource"]) {
  addon[`close${kind}Reader`] = (callback) => setImmediate(callback, null, "OK");
}

const load = Module._load;
Module._load = (request, ...rest) => request === "node-gyp-build" ? () => addon : load(request, ...rest);
