// Stages and their recordings. One file, so that all of these share one load of the service.
import "./stages-cases.ts";
import "./streaming-cases.ts";
import "./people-cases.ts";
import "./udp-cases.ts";
import "./camera-cases.ts";
import "./demo-cases.ts";
import "./faults-cases.ts";
import "./status-warnings-cases.ts";
import "./takes-cases.ts";
import "./recordings-cases.ts";
import "./recording-files-cases.ts";
import "./recording-upload-cases.ts";
