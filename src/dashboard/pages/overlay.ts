// The stage and nothing else, on a transparent page. It shows no errors, since an audience may be watching.
import { byId } from "../dom.ts";
import { FeedClient } from "../feed.ts";
import { Viewport } from "../scene/viewport.ts";

const feed = new FeedClient(), viewport = new Viewport(byId("view"), byId("paper"), "overlay", feed);
feed.on("camera", (state) => viewport.followDirector(state));
feed.on("connection", (connection) => connection.state === "refused" && console.error(connection.detail));
feed.start();
