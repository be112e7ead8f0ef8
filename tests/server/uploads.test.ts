// Rigs, scenes and the data folder. One file, so that all of these share one load of the service.
import "./rigs-cases.ts";
import "./rig-corrections-cases.ts";
import "./scenes-cases.ts";
import "./scene-document-cases.ts";
import "./prepare-cases.ts";
import "./folder-lock-cases.ts";
