// /webcam with the real tracker, which is slow: each test goes through all that can be tried in one spell of tracking.
import assert from "node:assert/strict";
import { startService } from "../support/service.ts";
import { assertClose, drop, eventually, frameAt, holdPose, instrument, pageTest, shows } from "./browser.ts";
import { assertExportSquats, ffmpeg, recordSquat, says, SQUATS, squattingCamera } from "./webcam-support.ts";

const CAMERA = { shared: true, needing: ["ffmpeg"], flags: squattingCamera };

function watchCameras() {
  if (!navigator.mediaDevices) return;
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  globalThis.cameras = [];
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    const stream = await open(wanted);
    cameras.push(...stream.getTracks());
    return stream;
  };
}

const cameraStates = (page) => page.evaluate(() => cameras.map(({ readyState }) => readyState));
const dropFile = async (page, path, name = path.split("/").pop()) => await drop(page, name, await Deno.readFile(path));

pageTest(
  "a camera's squat moves the avatar in the dashboard and exports, and only landmarks leave the page",
  { ...CAMERA, args: ["--token", "secret", "--demo"] },
  async ({ service, context, open }) => {
    await context.addInitScript(instrument, false);
    await context.addInitScript(watchCameras);
    const headers = { authorization: "Bearer secret" }, sent = [];
    const status = async () => (await (await fetch(`${service.url}/v1/stages/main`, { headers })).json()).status;
    const page = await open("/");
    await page.fill("#token", "secret");
    await page.keyboard.press("Enter");
    await page.click("text=Webcam");
    await shows(page, "#privacy", /^No picture leaves this page/);
    await shows(page, "#stage-state", /Simulated demo/);
    assert.ok(await page.isDisabled("#record"));
    page.on("request", (request) => request.postData() && sent.push(request.postDataJSON()));

    await recordSquat(page, await open("/#token=secret"), status);
    await shows(page, "#camera-choice", /camera\.y4m/);
    const hasSkeleton = await page.$eval("#preview", (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return new Uint32Array(data.buffer).includes(0xffc0dc45);
    });
    assert.ok(hasSkeleton);

    // Someone else's recording follows this page's, and does not end with its camera.
    const recording = async (method) =>
      await (await fetch(`${service.url}/v1/stages/main/recording`, { method, headers })).json();
    await page.click("#record");
    await shows(page, "#record", /Stop recording/);
    const { frames } = await status();
    await eventually(async () => (await status()).frames > frames);
    await recording("DELETE");
    await shows(page, "#record", /^Record/);
    const { name } = await recording("POST");
    await shows(page, "#record", /Stop recording/);
    await page.click("#camera-toggle");
    assert.deepEqual(await cameraStates(page), ["ended"]);
    await assertExportSquats(page);
    assert.equal((await status()).recording, name);

    assert.ok(sent.length > 4);
    for (const { poseLandmarks, poseWorldLandmarks, source, time, sequence, ...rest } of sent) {
      assert.deepEqual(rest, { sensor: "mediapipe", width: 360, height: 640 });
      assert.ok(JSON.stringify([poseLandmarks, poseWorldLandmarks, source, time, sequence]).length < 5000);
    }
  },
);

pageTest(
  "with WebGL in software, drawing the avatar does not starve the tracker",
  CAMERA,
  async ({ open }) => {
    const page = await open("/webcam", { draws: true, gapMs: 0 });
    await page.click("#camera-start");
    await says(page, "#tracking-state", /Tracking · .* fps/);
    const placeOfFoot = () => page.evaluate(() => scene.getObjectByName("LeftFoot")?.matrixWorld.elements.join());
    const first = await eventually(placeOfFoot);
    await eventually(placeOfFoot, (place) => assert.ok(place && place !== first));
  },
);

pageTest(
  "with the camera on, the page says when it is not being played, and how to be",
  { ...CAMERA, args: [] },
  async ({ service, context, open, call }) => {
    await context.addInitScript(watchCameras);
    // As in a browser that can read a camera only through a video element.
    await context.addInitScript(() => delete globalThis.MediaStreamTrackProcessor);
    const page = await open("/webcam?stage=desk");
    const postAs = (source) => holdPose(service, { ...frameAt("wave", 0), source }, "desk");
    await shows(page, "#hidden-help", /pauses the camera while its tab is hidden/);
    {
      await using _bridge = postAs("earlier");
      await shows(page, "#stage-advice", /Tracking here takes the stage from it[^]*Use another stage/);
    }
    await page.click("#camera-start");
    await says(page, "#record:enabled", "Record");
    assert.equal(await page.getAttribute("#stage-link", "target"), "_blank");
    assert.equal(await page.getAttribute("#stage-link", "href"), "/?stage=desk");
    await page.evaluate(() => setHidden(true));
    assert.match(await page.title(), /^Paused while hidden/);
    await page.evaluate(() => setHidden(false));
    {
      await using _bridge = postAs("later");
      await shows(page, "#stage-advice", /this page's frames are not played[^]*Take the stage back/);
      const { trackingId } = _bridge.frame.bodies.find(({ tracked }) => tracked);
      await eventually(
        async () => {
          // A machine that takes over a second for a picture loses the stage again, and is offered it again.
          await page.getByText("Take the stage back").evaluateAll(([button]) => button?.click());
          return await call("GET", "/v1/stages/desk");
        },
        ({ status: { people } }) => assert.ok(people.length === 1 && people[0] !== trackingId),
      );
    }
    const { name } = await call("POST", "/v1/recordings", [frameAt("wave", 0), frameAt("wave", 1)]);
    await call("PUT", "/v1/stages/desk/replay", { recording: name, loop: true });
    await page.click("#stage-advice >> text=Stop the replay");
    await shows(page, "#stage-state", /Your avatar/);

    service.signal("SIGSTOP");
    await shows(page, "#stage-advice", /still running[^]*keeps tracking/);
    service.signal("SIGCONT");
    await shows(page, "#stage-state", /Your avatar/);

    // Unplugged while recording.
    await page.click("#record");
    await shows(page, "#record", /Stop recording/);
    await eventually(
      () => call("GET", "/v1/recordings"),
      ({ recordings: [take] }) => assert.ok(take.active && take.frames),
    );
    await page.evaluate(() => (cameras[0].stop(), cameras[0].dispatchEvent(new Event("ended"))));
    await shows(page, "#tracking-advice", /The camera stopped/);
    await shows(page, "#takes", /Kept/);
    assert.equal((await call("GET", "/v1/stages/desk")).status.recording, null);
  },
);

pageTest(
  "a video is kept whole, upright and with its own times, even if the service is away when it ends",
  { ...CAMERA, args: [] },
  async ({ service, context, open, call }) => {
    await context.addInitScript(instrument, false);
    // Uneven times, and stored on its side with a note to turn it, as a phone's video is.
    const frames = [0, 1, 3, 4, 5, 6, 7, 9, 10], name = "<b>`squat`.mp4";
    const filter = `select='${frames.map((n) => `eq(n,${n})`).join("+")}',scale=360:640,transpose=clock`;
    const sideways = ffmpeg("sideways.mp4", "-i", SQUATS, "-vf", filter, "-vsync", "vfr");
    const video = ffmpeg("phone.mp4", "-i", sideways, "-c", "copy", "-metadata:s:v", "rotate=90");
    const page = await open("/webcam");

    await dropFile(page, SQUATS);
    await says(page, "#video-time", /of 0:13.0, .* to go/);
    await page.click("#video-cancel");
    await shows(page, "#tracking-state", /Camera off/);

    await dropFile(page, video, name);
    await says(page, "#tracking-state", "Tracking");
    await service.stop();
    await says(page, "#takes", "Not kept yet");
    await using _restarted = await startService({ port: service.port, data: service.data });
    await page.click("#takes button.primary");
    await shows(page, "#takes", /^<b>`squat`\.mp4\s+Kept: 9 frames, 0:02\.0\.\s+Play and export it$/);

    const { recordings: [take, ...others] } = await call("GET", "/v1/recordings");
    assert.deepEqual([take.title, others], [name, []]);
    const [, ...lines] = (await (await fetch(service.url + take.url)).text()).trim().split("\n");
    assertClose(lines.map((line) => JSON.parse(line).time), frames.map((n) => n / 5), 1e-6);
    assertClose([await assertExportSquats(page)], [2], 0.02);
  },
);

pageTest("a video that is not one, is cut short or shows nobody is explained", CAMERA, async ({ open, call }) => {
  const page = await open("/webcam"), few = ["-i", SQUATS, "-s", "360x640", "-frames:v", "6"];
  await drop(page, "notes.mp4", "not a video");
  await shows(page, "#tracking-advice", /not a whole MP4[^]*ffmpeg/);
  await dropFile(page, ffmpeg("old.mp4", ...few, "-c:v", "mpeg4"));
  await shows(page, "#tracking-advice", /cannot decode its pictures/);
  await drop(page, "take.json", "[]");
  await shows(page, "#toast", /neither a video nor a model/);
  await dropFile(page, ffmpeg("wall.webm", "-f", "lavfi", "-i", "color=gray:64x64:d=0.1"));
  await says(page, "#tracking-advice", "Nobody was found");
  assert.deepEqual((await call("GET", "/v1/recordings")).recordings, []);

  const whole = await Deno.readFile(ffmpeg("whole.mp4", ...few, "-g", "1", "-movflags", "faststart"));
  await drop(page, "cut.mp4", whole.subarray(0, whole.length >> 1));
  await says(page, "#takes", /Kept: [23] frames.*cut short.* s of 1\.2 s/);

  const dashboard = await open("/");
  await drop(dashboard, "squat.mp4", whole);
  await shows(dashboard, "#toast", /is a video: open Webcam/);
});

pageTest(
  "a refused camera, a missing one and a page that is not secure are explained",
  {
    args: ["--allow-host", "studio.test"],
    flags: () => ["--use-fake-ui-for-media-stream=deny", "--use-fake-device-for-media-stream"],
  },
  async ({ service, open, faults }) => {
    const page = await open("/webcam");
    await page.click("#camera-start");
    await shows(page, "#tracking-advice", /Permission to use the camera was refused/);
    await page.evaluate(() => {
      navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotFoundError"));
    });
    await page.click("#camera-start");
    await shows(page, "#tracking-advice", /No camera was found/);

    await page.goto(`http://studio.test:${service.port}/webcam`);
    await shows(page, "#tracking-advice", RegExp(`HTTPS or localhost. Open http://localhost:${service.port}/webcam`));
    await page.click("#camera-start");
    await shows(page, "#tracking-advice", /HTTPS or localhost/);
    await page.close();
    faults.splice(0, Infinity, ...faults.filter((fault) => !fault.startsWith("Requested http://studio.test")));
  },
);
