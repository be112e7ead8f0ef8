// One file, so that all of these share one resident CLI.
import "./retarget-cases.ts";
import "./layouts-cases.ts";
import "./clips-cases.ts";
import "./export-cases.ts";
import "./output-cases.ts";
import "./bake-cases.ts";
import "./inspect-cases.ts";
import "./simulate-cases.ts";
import "./serve-cases.ts";
import "./serve-safety-cases.ts";
