// A stage's scene with all that `posewire bake` needs: its JSON alone, or a zip of that and the uploads that it uses.
import { zipped } from "../../export/zip.ts";
import { DEFAULT_RIG } from "../../stage/protocol.ts";
import type { Stage } from "../../stage/stage.ts";
import type { Context } from "../context.ts";
import { downloadHeaders } from "../http/file-response.ts";
import { lengthOfPieces, type Pieces, piecesOf } from "../pieces.ts";
import { settingsOf } from "../stages/settings-store.ts";
import { yieldToEventLoop } from "../time.ts";
import { playerOf } from "./editor.ts";

export async function sceneDownload(stage: Stage, { rigs, uploads, preparer }: Context): Promise<Response> {
  const { compiled } = playerOf(stage).scene, { rig, scene } = settingsOf(stage), { bytes, names, title } = scene!;
  const worn = [...compiled.rigs.keys()].filter((name) => rigs.find(name).model);
  const json = await preparer.run("packScene", {
    json: piecesOf(bytes),
    rig: rig === DEFAULT_RIG ? undefined : rig,
    rigs: new Map(worn.map((name) => [name, rigs.find(name).boneMap])),
  });
  const stem = title?.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "scene";
  const files = [{ name: `${stem}.json`, bytes: piecesOf(json) as Pieces }];
  for (const name of worn) files.push({ name: `rigs/${name}`, bytes: await rigs.read(name) });
  for (const store of Object.values(uploads)) {
    // An item that nobody holds need not have been uploaded.
    for (const { name } of store.all().filter(({ name }) => names[store.kind].includes(name))) {
      files.push({ name: `${store.kind}s/${name}`, bytes: await store.read(name) });
    }
  }
  if (files.length === 1) return attachment(files[0].bytes, "application/json", files[0].name);
  const archive: Uint8Array[] = [];
  for await (const piece of zipped(files)) {
    archive.push(piece);
    await yieldToEventLoop();
  }
  return attachment(archive, "application/zip", `${stem}.zip`);
}

const attachment = (file: Pieces, type: string, fileName: string): Response =>
  new Response(ReadableStream.from(file), {
    headers: downloadHeaders({ bytes: lengthOfPieces(file), type, fileName }),
  });
