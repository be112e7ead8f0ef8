// As it makes a schema, zod would try `eval`, which the pages' content security policy forbids and reports. This is a
// script of its own, run before the page's, because the bundler may put shared schemas ahead of a page's first import.
import * as z from "zod";

z.config({ jitless: true });
