export { bodies, fitted, plan, poses, samples, segments, sensor, smoothed, state, transforms } from "./buffers";
export {
  corrections,
  fingers,
  goals,
  hands,
  locks,
  proportions,
  reference,
  referenceShape,
  shape,
  stance,
} from "./buffers";
export { aim } from "./aim";
export { keepContacts } from "./arms";
export { blend } from "./blend";
export { findContacts } from "./contacts";
export { solveOrientations } from "./orientations";
export { fit, fitFingers } from "./fit";
export { mirror } from "./mirror";
export { normalizePoses } from "./normalize";
export { plant } from "./plant";
export { reachGoals } from "./reach";
export { rejectOutliers } from "./outliers";
export { smoothLive } from "./smooth";
export { smoothAhead } from "./smooth-ahead";
export { solve } from "./solve";
export { evaluateSpline, evaluateSplines } from "./spline";
export { decodedBodies, decodedFrames, decodedLabels, decodedUpTo, decodeFrames } from "./decode";
export { encodeNumbers, numbersIn } from "./encode";
export { jsonKeys, jsonText } from "./json-tokens";
