// The webcam page, which tracks a camera or a video and sends the joints to the stage.
import { byId, setText } from "../dom.ts";
import { FeedClient } from "../feed.ts";
import { isVideo, onFilesChosen, onFilesDropped } from "../files/file-inputs.ts";
import { setUpHeader } from "../header.ts";
import { RigPanel } from "../panels/rig.ts";
import { listenToCameraInput } from "../scene/camera-input.ts";
import { Viewport } from "../scene/viewport.ts";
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
const rigs = new RigPanel(feed, viewport.boneLight);

/** Resolves at once, since a video shows its own progress. */
function trackVideo(file: File): Promise<void> {
  sources.trackVideo(file).then((video) => video && takes.keep(file, video));
  return Promise.resolve();
}

const isModel = ({ name }: File): boolean => /\.(vrm|glb|gltf|fbx)$/i.test(name);
onFilesChosen("choose-video", "video-file", trackVideo);
onFilesChosen("choose-model", "model-file", (file) => rigs.wear(file));
onFilesDropped(async (file) => {
  if (isVideo(file)) return await trackVideo(file);
  if (isModel(file)) return await rigs.wear(file);
  throw new Error(`${file.name} is neither a video nor a model. Recordings and scenes go on the Stage page.`);
});

setUpHeader();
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
feed.start();
