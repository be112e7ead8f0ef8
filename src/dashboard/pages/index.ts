import { byId, setText } from "../dom.ts";
import { Direction } from "../direction.ts";
import { FeedClient } from "../feed.ts";
import { setUpCamera } from "../panels/camera.ts";
import { setUpFiles } from "../panels/files.ts";
import { setUpMixer } from "../panels/mixer.ts";
import { setUpOverlayAddress } from "../panels/overlay-address.ts";
import { TakePlayer } from "../panels/player.ts";
import { setUpRecordings } from "../panels/recordings.ts";
import { setUpRig } from "../panels/rig.ts";
import { setUpScenes } from "../panels/scenes.ts";
import { setUpSettings } from "../panels/settings.ts";
import { setUpStatus } from "../panels/status.ts";
import { setUpTimeline } from "../panels/timeline.ts";
import { complain } from "../panels/toast.ts";
import { setUpWaypoints } from "../panels/waypoints.ts";
import { Viewport } from "../scene/viewport.ts";
import { stageName } from "../service.ts";

const feed = new FeedClient(), canvas = byId<HTMLCanvasElement>("view");
const viewer = new Viewport(canvas, byId("paper"), "dashboard", feed), player = new TakePlayer(feed, viewer);
if (!viewer.canDraw) {
  complain("This browser gives no WebGL 2, so no 3D: turn on its hardware acceleration, or view 2D cut-outs.");
}

setUpStatus(feed, viewer);
setUpSettings(feed);
setUpCamera(canvas, feed, viewer);
setUpRecordings(feed, player);
setUpRig(feed);
setUpFiles(player);

const direction = new Direction(feed);
setUpScenes(feed, direction, viewer);
setUpTimeline(feed, direction);
setUpMixer(direction);
setUpWaypoints(direction, viewer);

const skeleton = byId<HTMLInputElement>("skeleton");
feed.skeleton = skeleton.checked;
skeleton.onchange = () => feed.skeleton = skeleton.checked;

setText(byId("stage-name"), stageName);
setUpOverlayAddress();
feed.start();
