import { DEFAULT_STAGE } from "../../stage/protocol.ts";
import { byId, messageOf, setText } from "../dom.ts";
import { SceneController } from "../scene-controller.ts";
import { FeedClient } from "../feed.ts";
import { setUpCamera } from "../panels/camera.ts";
import { ClipLibrary } from "../panels/clip-library.ts";
import { setUpFiles } from "../panels/files.ts";
import { setUpMixer } from "../panels/mixer.ts";
import { setUpOverlayAddress } from "../panels/overlay-address.ts";
import { RecordingPlayer } from "../panels/player.ts";
import { setUpRecordings } from "../panels/recordings.ts";
import { setUpRig } from "../panels/rig.ts";
import { setUpRoom } from "../panels/room.ts";
import { setUpScenes } from "../panels/scenes.ts";
import { setUpScript } from "../panels/script.ts";
import { setUpSettings } from "../panels/settings.ts";
import { setUpStatus } from "../panels/status.ts";
import { setUpTabs } from "../panels/tabs.ts";
import { setUpTimeline } from "../panels/timeline.ts";
import { showError } from "../panels/toast.ts";
import { setUpWaypoints } from "../panels/waypoints.ts";
import { Viewport } from "../scene/viewport.ts";
import { pageOfStage, stageName } from "../service.ts";

const feed = new FeedClient(), canvas = byId<HTMLCanvasElement>("view");
const viewport = new Viewport(canvas, byId("paper"), "dashboard", feed), player = new RecordingPlayer(feed, viewport);
if (!viewport.canDraw) {
  showError("This browser gives no WebGL 2, so no 3D: turn on its hardware acceleration, or view 2D cut-outs.");
}

setUpRoom(feed);
setUpTabs();
setUpStatus(feed, viewport);
setUpSettings(feed);
setUpCamera(canvas, feed, viewport);
setUpRecordings(feed, player);
setUpRig(feed, viewport.boneLight);

const controller = new SceneController(feed), clips = new ClipLibrary(controller);
setUpFiles({ player, controller, clips });
setUpScenes(feed, controller, viewport);
setUpTimeline(feed, controller);
setUpMixer(feed, controller, clips);
setUpScript(controller);
setUpWaypoints(controller, viewport);

const skeleton = byId<HTMLInputElement>("skeleton");
feed.skeleton = skeleton.checked;
skeleton.onchange = () => feed.skeleton = skeleton.checked;

const volumes = byId<HTMLInputElement>("volumes");
viewport.volumes.object.visible = volumes.checked;
volumes.onchange = () => viewport.volumes.object.visible = volumes.checked;
viewport.volumes.onError = (error) => showError(`The body volumes cannot be shown: ${messageOf(error)}`);

setText(byId("stage-name"), stageName);
for (const id of ["webcam-link", "choose-webcam"]) byId<HTMLAnchorElement>(id).href = pageOfStage("/webcam");
const stageFlag = stageName === DEFAULT_STAGE ? "" : ` --stage ${stageName}`;
setText(byId("bridge-command"), `posewire-bridge --url ${location.origin}${stageFlag}`);
setUpOverlayAddress();
feed.start();
