// One file, so that all of these share one browser.
import "./stage-cases.ts";
import "./model-cases.ts";
import "./model-file-cases.ts";
import "./fbx-cases.ts";
import "./bone-cases.ts";
import "./take-cases.ts";
import "./player-cases.ts";
import "./camera-cases.ts";
import "./status-cases.ts";
import "./room-cases.ts";
import "./scene-cases.ts";
import "./editing-cases.ts";
import "./article-cases.ts";
