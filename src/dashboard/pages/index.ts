// The stage page, which sets up each of its panels.
import { DEFAULT_STAGE } from "../../stage/protocol.ts";
import { byId, messageOf, setText } from "../dom.ts";
import { ClipLibrary } from "../editor/clip-library.ts";
import { setUpMixer } from "../editor/mixer.ts";
import { SceneController } from "../editor/scene-controller.ts";
import { setUpScenes } from "../editor/scenes.ts";
import { setUpScript } from "../editor/script.ts";
import { setUpTimeline } from "../editor/timeline.ts";
import { setUpWaypoints } from "../editor/waypoints.ts";
import { FeedClient } from "../feed.ts";
import { setUpFiles } from "../files/open.ts";
import { setUpHeader } from "../header.ts";
import { setUpCamera } from "../panels/camera.ts";
import { setUpOverlayAddress } from "../panels/overlay-address.ts";
import { setUpRecordings } from "../panels/recordings.ts";
import { RigPanel } from "../panels/rig.ts";
import { setUpSettings } from "../panels/settings.ts";
import { setUpStatus } from "../panels/status.ts";
import { setUpTabs } from "../panels/tabs.ts";
import { showError } from "../toast.ts";
import { RecordingPlayer } from "../player/player.ts";
import { setUpRoom } from "../room/room.ts";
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

const controller = new SceneController(feed), clips = new ClipLibrary(controller);
setUpFiles({ player, controller, clips, rigs: new RigPanel(feed, viewport.boneLight) });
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

setUpHeader();
byId<HTMLAnchorElement>("choose-webcam").href = pageOfStage("/webcam");
const stageFlag = stageName === DEFAULT_STAGE ? "" : ` --stage ${stageName}`;
setText(byId("bridge-command"), `posewire-bridge --url ${location.origin}${stageFlag}`);
setUpOverlayAddress();
feed.start();
