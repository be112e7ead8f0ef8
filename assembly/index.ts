export { BODY_STRIDE } from "../src/kernels/body-layout";
export { evaluateSpline } from "./spline";
