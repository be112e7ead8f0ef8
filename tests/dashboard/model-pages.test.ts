// The pages' tests of models and their bones, in one file so that they share a browser.
import "./model-cases.ts";
import "./model-file-cases.ts";
import "./fbx-cases.ts";
import "./bone-cases.ts";
