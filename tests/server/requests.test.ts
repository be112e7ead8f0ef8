// The API's guards, and retargeting. One file, so that all of these share one load of the service.
import "./api-cases.ts";
import "./access-cases.ts";
import "./limits-cases.ts";
import "./tracker-cases.ts";
import "./retarget-cases.ts";
import "./layouts-cases.ts";
import "./export-cases.ts";
import "./rig-by-person-cases.ts";
import "./wire-forms-cases.ts";
import "./pool-cases.ts";
