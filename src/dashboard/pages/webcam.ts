import { byId, setText } from "../dom.ts";
import { FeedClient } from "../feed.ts";
import { chooser, isVideo, onDrop } from "../panels/file-inputs.ts";
import { setUpRig, uploadAndUseRig } from "../panels/rig.ts";
import { listenToCameraInput } from "../scene/camera-input.ts";
import { Viewport } from "../scene/viewport.ts";
import { pageOfStage, stageName } from "../service.ts";
import { tracksWhileHidden } from "../webcam/camera.ts";
import { setUpCharacter } from "../webcam/character.ts";
import { Sources } from "../webcam/sources.ts";
import { setUpWebcamStatus } from "../webcam/status.ts";
import { Takes } from "../webcam/takes.ts";

const feed = new FeedClient(), canvas = byId<HTMLCanvasElement>("view");
const viewport = new Viewport(canvas, byId("paper"), "dashboard", feed);
const sources = new Sources(), takes = new Takes(feed, sources);
if (!viewport.canDraw) viewport.flat = true;

listenToCameraInput(canvas, viewport, (move) => {
  if (move === "reset") viewport.resetCamera();
  if (move === "reframe") viewport.automatic = false;
});
setUpWebcamStatus(feed, sources);
setUpCharacter(feed);
setUpRig(feed, viewport.boneLight);

/** Resolves at once, since a video shows its own progress. */
function trackVideo(file: File): Promise<void> {
  sources.trackVideo(file).then((video) => video && takes.keep(file, video));
  return Promise.resolve();
}

const isModel = ({ name }: File): boolean => /\.(vrm|glb|gltf|fbx)$/i.test(name);
chooser("choose-video", "video-file", trackVideo);
chooser("choose-model", "model-file", uploadAndUseRig);
onDrop(async (file) => {
  if (isVideo(file)) return await trackVideo(file);
  if (isModel(file)) return await uploadAndUseRig(file);
  throw new Error(`${file.name} is neither a video nor a model. Recordings and scenes go on the Stage page.`);
});

byId<HTMLAnchorElement>("stage-link").href = pageOfStage("/");
byId<HTMLAnchorElement>("overlay-link").href = `${pageOfStage("/")}#overlay`;
byId<HTMLAnchorElement>("webcam-link").href = pageOfStage("/webcam");
// Leaving the page would end the tracking. With an opener, the new tab starts with this one's token.
sources.addEventListener("change", () => {
  for (const link of document.querySelectorAll("header a")) {
    Object.assign(link, sources.session ? { target: "_blank", rel: "opener" } : { target: "", rel: "" });
  }
});
addEventListener("beforeunload", (event) => (sources.session?.file || takes.hasUnsaved) && event.preventDefault());

setText(
  byId("hidden-help"),
  tracksWhileHidden
    ? "It keeps tracking while you look at another tab."
    : "This browser pauses the camera while its tab is hidden. Keep this page in view, in a window of its own.",
);
setText(byId("stage-name"), stageName);
feed.start();
