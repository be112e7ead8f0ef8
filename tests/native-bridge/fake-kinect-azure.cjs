// Stands in for the kinect-azure package, whose addon needs the sensor's SDK. Each line on stdin is an array of lists of
// bodies, a list for each depth image. Where the real addon would crash or deadlock, this one exits with 70.
const process = require("node:process");
const { createInterface } = require("node:readline");

const fault = process.env.FAKE_KINECT_FAULT;
if (fault === "will-not-load") throw new Error("libk4abt.so.1.1: cannot open shared object file\nand more");

const ORDER = "open startCameras createTracker startListening stopListening destroyTracker stopCameras close".split(
  " ",
);
let done = 0, isLocked = false, reader;

function enter(name) {
  if (!isLocked && ORDER[done] === name) return;
  console.error(`The addon crashed: ${name} was called ${isLocked ? "inside the listener" : `before ${ORDER[done]}`}`);
  process.exit(70);
}

function step(name) {
  enter(name);
  done++;
  return true;
}

module.exports = class KinectAzure {
  #hasDepth = false;
  open = () => fault !== "will-not-open" && step("open");
  createTracker = () => step("createTracker");
  destroyTracker = () => step("destroyTracker");
  stopCameras = () => step("stopCameras");

  startCameras({ depth_mode: mode }) {
    this.#hasDepth = mode >= 1 && mode <= 4;
    return step("startCameras");
  }

  startListening(listener) {
    reader = createInterface({ input: process.stdin }).on("line", (line) => {
      for (const bodies of this.#hasDepth ? JSON.parse(line) : []) {
        isLocked = true;
        listener({
          depthImageFrame: { imageData: new Uint8Array(64) },
          bodyFrame: { numBodies: bodies.length, bodies },
        });
        isLocked = false;
      }
    });
    return step("startListening");
  }

  async stopListening() {
    enter("stopListening");
    reader.close();
    await new Promise((resolve) => setTimeout(resolve, 20));
    done++;
  }

  close() {
    step("close");
    process.stdout.write("[addon] sensor closed");
  }
};
