// The pages' tests of scenes, in one file so that they share a browser.
import "./scene-cases.ts";
import "./editing-cases.ts";
