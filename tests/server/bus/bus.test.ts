// One file, so that all of these share one load of the service.
import "./flag-cases.ts";
import "./newest-cases.ts";
import "./recordings-cases.ts";
import "./sharing-cases.ts";
