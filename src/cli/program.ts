// The commands, their flags and their help. Each command's work is imported only when it runs, so that all start fast.
import type { Command } from "commander";
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { inputOptionsSchema } from "../capture/options.ts";
import { simulatorOptionsSchema } from "../capture/simulator/simulator.ts";
import { useCommandLineWords } from "../errors.ts";
import { exportOptionsSchema } from "../export/formats.ts";
import { clipOptionsSchema, retargetOptionsSchema, takeOptionsSchema } from "../retarget/options.ts";
import { DEFAULT_RIG } from "../stage/protocol.ts";
import { EnvironmentCommand } from "./environment.ts";
import { SchemaCommand } from "./schema-command.ts";
import { serveFlags } from "./serve-flags.ts";

const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;

function withBoneFlags(command: Command): Command {
  return command
    .option("--bone-map <file>", 'A JSON file of corrections to the rig\'s bones, such as {"hips": "Pelvis"}.')
    .option(
      "--bone <bone=node>",
      "One correction, by node name or index. With no node, the bone is left unmapped. Repeatable.",
      (pair: string, earlier: string[] = []) => [...earlier, pair],
    );
}

function addRetarget(program: SchemaCommand): void {
  const command = program.command("retarget")
    .description("Turn recordings and clips into poses, animations or joint angles.")
    .argument("<input...>", "Recordings, BVH, VRMA, FBX or glTF clips, folders of them, or - for stdin.")
    .option(
      "-o, --output <file|folder>",
      "A file with a format's name as its extension, or a folder. Without it, stdout.",
    )
    .option("--rig <name|file>", "A built-in rig, or a .glb, .gltf, .vrm, .fbx, .bvh or rig JSON file.", DEFAULT_RIG)
    .flagsFrom(exportOptionsSchema, takeOptionsSchema, clipOptionsSchema, inputOptionsSchema);
  withBoneFlags(command).addHelpText(
    "after",
    examples(
      "posewire retarget dance.json -o poses.json",
      "posewire retarget dance.json --rig avatar.vrm --mirror --fps 60 -o dance.glb",
      "posewire retarget dance.json --from 2 --to 8.5 -o angles.csv",
      "posewire retarget walker.json --rig hero.glb --loop --root motion -o walk.glb",
      "posewire retarget jump.bvh --rig avatar.vrm -o jump.glb",
      "posewire retarget walk.fbx --rig character.fbx -o walk.glb",
      "posewire retarget pack.glb --animation Idle --rig avatar.vrm -o idle.vrma",
      "posewire retarget takes/ --format bvh -o clips/",
      "posewire retarget dance.json --rig robot.glb --bone hips=Pelvis --bone neck= -o poses.json",
      "posewire retarget dance.json --format joints -o positions.csv",
      "posewire retarget joints.csv.gz --input-rate 15 -o walk.bvh",
      "cat dance.json | posewire retarget - --rig unity-chan --space unity > poses.json",
    ),
  ).action(async (inputs, flags) => (await import("./commands/retarget.ts")).retargetCommand(inputs, flags));
}

function addBake(program: SchemaCommand): void {
  const command = program.command("bake").description("Play a scene from start to end, into poses or an animation.")
    .argument("<scene>", "A scene's JSON file, or - for stdin. The files that it names are found beside it.")
    .option("-o, --output <file>", "A .json, .jsonl, .pwp, .glb, .fbx, .md3, .vrma or .bvh file. Without it, stdout.")
    .option("--rig <name|file>", "For the characters who have none from the scene.", DEFAULT_RIG)
    .option("--fps <n>", "Frames a second. Without it, the scene's own rate.", Number)
    .option("--duration <seconds>", "Without it, the scene's own.", Number)
    .flagsFrom(exportOptionsSchema, retargetOptionsSchema.pick({ contacts: true, space: true, backend: true }));
  withBoneFlags(command).addHelpText(
    "after",
    examples(
      "posewire bake examples/scenes/high-five.json -o high-five.glb",
      "posewire bake examples/scenes/path-walk.json --rig avatar.vrm --fps 60 -o poses.json",
    ),
  ).action(async (scene, flags) => (await import("./commands/bake.ts")).bakeCommand(scene, flags));
}

function addServe(program: SchemaCommand): void {
  const command = new EnvironmentCommand("serve").copyInheritedSettings(program);
  program.addCommand(command);
  for (const flag of serveFlags()) command.addOption(flag);
  command.description("Run the HTTP service and the dashboard.").addHelpText(
    "after",
    examples(
      "posewire serve --demo",
      "posewire serve --replay dance.json --vmc 127.0.0.1:39539",
      'posewire serve --host 0.0.0.0 --token "$TOKEN" --view-token "$VIEW_TOKEN"',
      "POSEWIRE_PORT=9000 posewire serve --cors http://localhost:5173",
    ),
  ).action(async (flags) => (await import("./commands/serve.ts")).serveCommand(flags));
}

function addSimulate(program: SchemaCommand): void {
  const duration = z.number().default(simulatorOptionsSchema.parse({}).duration).describe("Seconds.");
  program.command("simulate").description("Make a simulated recording, to try things without a Kinect.")
    .option("-o, --output <file>", "A .json file, .jsonl for JSON Lines or .pwf for binary. Without it, stdout.")
    .flagsFrom(simulatorOptionsSchema.extend({ duration }))
    .addHelpText(
      "after",
      examples(
        "posewire simulate -o dance.json",
        "posewire simulate --action walk --people 3 --noise 1 --pitch 15 | posewire retarget - -o walk.glb",
      ),
    ).action(async (flags) => (await import("./commands/simulate.ts")).simulateCommand(flags));
}

function addInspect(program: SchemaCommand): void {
  const command = program.command("inspect").description("Show how a rig's bones map, or what a recording holds.")
    .argument("<file>", "A rig file, a built-in rig's name, a recording, a folder of recordings, or - for stdin.")
    .option("--json", "Print JSON.")
    .flagsFrom(inputOptionsSchema);
  withBoneFlags(command)
    .addHelpText("after", examples("posewire inspect avatar.vrm", "posewire inspect dance.json --json"))
    .action(async (file, flags) => (await import("./commands/inspect.ts")).inspectCommand(file, flags));
}

function addBench(program: SchemaCommand): void {
  program.command("bench").description("Time the WASM kernels against JavaScript and three.js on this machine.")
    .option("--json", "Print JSON.")
    .addHelpText("after", examples("posewire bench", "posewire bench --json > speed.json"))
    .action(async (flags) => (await import("./commands/bench.ts")).benchCommand(flags));
}

export function buildProgram(): Command {
  const program = new SchemaCommand("posewire").exitOverride()
    .showHelpAfterError("Add --help for the options and examples.")
    .description("Kinect v2 body frames in, poses for any humanoid character out.")
    .version(manifest.version, "--version", "Print the version.")
    .addHelpText(
      "after",
      examples("posewire serve --demo", "posewire retarget dance.json --rig avatar.vrm -o poses.json") +
        "\n\nExit codes: 0 done, 1 bad input, 2 bad usage.",
    );
  program.hook("preAction", (_, command) => command.name() === "serve" ? undefined : useCommandLineWords());
  for (const add of [addRetarget, addBake, addServe, addSimulate, addInspect, addBench]) add(program);
  return program;
}
