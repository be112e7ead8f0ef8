import * as z from "zod";
import { PLAYABLE_CLIP_NAMES } from "../../motion/clips/built-in.ts";
import { commandSchema, sceneSchema, sceneStateSchema } from "../../stage/scene/schema.ts";
import type { Context } from "../context.ts";
import type { Api } from "../http/api.ts";
import { jsonBody } from "../http/body.ts";
import { playerOf } from "../scenes/editor.ts";
import { EXAMPLES } from "../scenes/examples.ts";
import { now } from "../time.ts";
import { savedSceneRoutes, sceneDocumentRoutes } from "./scene-document.ts";
import { stageParams } from "./stages.ts";

export function sceneRoutes(api: Api, context: Context): void {
  api.route({
    id: "listExampleScenes",
    method: "get",
    path: "/v1/scenes",
    tag: "Scenes",
    summary: "List the example scenes",
    description: "Each `scene` can be sent as a stage's `scene` as it is.",
    answers: {
      200: ["The examples.", z.object({ scenes: z.array(z.object({ name: z.string(), scene: sceneSchema })) })],
    },
  }, () => Response.json({ scenes: EXAMPLES }));
  api.route({
    id: "listBuiltInClips",
    method: "get",
    path: "/v1/built-in-clips",
    tag: "Scenes",
    summary: "List the clips that every scene can play",
    answers: { 200: ["Their names.", z.object({ names: z.array(z.string()) })] },
  }, () => Response.json({ names: PLAYABLE_CLIP_NAMES }));
  for (const add of [commandRoutes, sceneDocumentRoutes, savedSceneRoutes]) add(api, context);
}

function commandRoutes(api: Api, { stages, preparer }: Context): void {
  const COMMANDS = {
    tag: "Scenes",
    params: stageParams,
    path: "/v1/stages/{stage}/commands",
    answers: { 200: ["The scene's clock, and what each track is playing.", sceneStateSchema] },
  } as const;
  const TRIAL = { ...COMMANDS, path: "/v1/stages/{stage}/scene/trial" };
  const body = z.union([commandSchema, z.array(commandSchema)]);

  api.route(
    { ...COMMANDS, id: "getSceneState", method: "get", summary: "Read where the commands have brought a scene" },
    ({ params }) => Response.json(playerOf(stages.find(params.stage).stage).state(now())),
  );

  api.route({
    ...COMMANDS,
    id: "postCommands",
    method: "post",
    summary: "Direct a stage's scene",
    description: "One command or a list. If any is refused, none is carried out. Commands are not stored.",
    body,
  }, ({ request, params }) => direct(request, params.stage, "command"));

  api.route({
    ...TRIAL,
    id: "tryCommands",
    method: "post",
    summary: "Try commands, apart from the timeline",
    description: "Each track that they name runs on by itself, whatever the loops and seeks. Trials are not stored.",
    body,
  }, ({ request, params }) => direct(request, params.stage, "tryOut"));

  api.route({ ...TRIAL, id: "endTrials", method: "delete", summary: "Go back to the timeline" }, ({ params }) => {
    const scenePlayer = playerOf(stages.find(params.stage).stage);
    scenePlayer.endTrials();
    return Response.json(scenePlayer.state(now()));
  });

  async function direct(request: Request, name: string, how: "command" | "tryOut"): Promise<Response> {
    const commands = await jsonBody(request, preparer), scenePlayer = playerOf(stages.find(name).stage), at = now();
    scenePlayer[how](commands, at);
    return Response.json(scenePlayer.state(at));
  }
}
