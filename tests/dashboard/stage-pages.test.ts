// The pages' tests of the live stage, its takes and the articles, in one file so that they share a browser.
import "./stage-cases.ts";
import "./take-cases.ts";
import "./player-cases.ts";
import "./camera-cases.ts";
import "./status-cases.ts";
import "./room-cases.ts";
import "./article-cases.ts";
