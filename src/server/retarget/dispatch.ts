// Where a request to retarget runs: on the main thread, which is quicker for a small one, or in a worker.
import { DOCUMENT_FORMATS, holdsClips } from "../../export/formats.ts";
import { inputKindOf, rejoined } from "../../retarget/input.ts";
import { beginsGzip, pacedIfPacked } from "../http/gzip-pacing.ts";
import { type AnswerHooks, answerResponse } from "./answer-response.ts";
import { bodyBytes } from "../http/body.ts";
import { USE_THE_CLI } from "./whole-export.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import type { WorkerPool } from "../pool/pool.ts";
import { type AnswerPart, type RetargetTask, runRetarget } from "./task.ts";

/** Less work than a trip to a worker. */
const INLINE_BYTES = 128 * 1024;
/** A pose document is made in slices, with turns for live stages between them. A few such requests may run at once. */
const SLICED_BYTES = 4 * MEGABYTE;
const MAX_SLICED = 2;
/** About what gzip makes of a recording. */
const GZIP_RATIO = 8;

export class RetargetDispatch {
  readonly #pool: WorkerPool;
  #sliced = 0;

  constructor(pool: WorkerPool) {
    this.#pool = pool;
  }

  async answer(request: Request, task: RetargetTask, hooks: AnswerHooks): Promise<Response> {
    // A body that is refused by its headers, or that never begins, takes no worker.
    const rest = bodyBytes(request, LIMITS.frameBytes, USE_THE_CLI, task.formType !== undefined),
      first = (await rest.next()).value || undefined;
    const body = rejoined(first ? [first] : [], rest), isGzip = beginsGzip(first);
    // A clip is loaded in one piece, and its size says little of its length. A loop is searched for in one piece too.
    const isRecording = !task.formType && (!first || inputKindOf(first) === "recording");
    const bytes = !isRecording || task.options.loop
      ? Infinity
      : Number(request.headers.get("content-length") ?? Infinity) * (isGzip ? GZIP_RATIO : 1);
    // A GLB only copies its meshes. The other formats that hold them work on every vertex.
    const rewritesMeshes = holdsClips(task.options.format) && task.options.format !== "glb";
    const modelBytes = [task, ...task.others ?? []].reduce((sum, { model }) => sum + (model?.length ?? 0), 0);
    const isInline = bytes + modelBytes <= INLINE_BYTES && !rewritesMeshes;
    const here = (): AsyncGenerator<AnswerPart> => runRetarget(task, isGzip ? pacedIfPacked(body) : body);
    if (isInline || this.#pool.size === 0) return await answerResponse(here(), hooks);

    if (bytes <= SLICED_BYTES && DOCUMENT_FORMATS.includes(task.options.format) && this.#sliced < MAX_SLICED) {
      return await answerResponse(this.#counted(here()), hooks);
    }
    const parts = await this.#pool.run(task, body).catch(async (refusal) => {
      await rest.return(undefined);
      throw refusal;
    });
    return await answerResponse(parts, hooks);
  }

  /** JSON Lines are still being solved long after their answer has begun. */
  async *#counted(parts: AsyncGenerator<AnswerPart>): AsyncGenerator<AnswerPart> {
    this.#sliced++;
    try {
      yield* parts;
    } finally {
      this.#sliced--;
    }
  }
}
