// The commands, their flags and their help.
import { Command, InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { inputOptionsSchema } from "../capture/options.ts";
import { simulatorOptionsSchema } from "../capture/simulator/simulator.ts";
import { flagName, useCommandLineWords } from "../errors.ts";
import { exportOptionsSchema } from "../export/formats.ts";
import { VMC_MODES } from "../export/vmc/bones.ts";
import { clipOptionsSchema, retargetOptionsSchema, takeOptionsSchema } from "../retarget/options.ts";
import { fromText, optionFacts } from "../server/http/option-text.ts";
import { DEFAULT_RIG, DEFAULT_STAGE } from "../stage/protocol.ts";
import { EnvironmentCommand } from "./environment.ts";
import { safetyFlags } from "./safety-flags.ts";

const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;

/** A flag for each option, with the schema's own words. The schema checks the values later. */
function flagsOf(schema: z.ZodObject): Option[] {
  return [...optionFacts(schema)].map(([name, facts]) => {
    if (facts.default === true) return new Option(`--no-${name}`, facts.description!.replace(/^Report/, "Leave out"));
    if (facts.type === "boolean") return new Option(`--${name}`, facts.description);
    const value = facts.enum?.join("|") ?? { number: "n", integer: "n", array: "list" }[facts.type!] ?? "value";
    const fallback = facts.default === undefined ? "" : ` (default: ${facts.default})`;
    return new Option(`--${flagName(name)} ${facts.anyOf ? "[n]" : `<${value}>`}`, facts.description + fallback)
      .argParser((text) => fromText(facts, text));
  });
}

function withBoneFlags(command: Command): Command {
  return command
    .option("--bone-map <file>", 'A JSON file of corrections to the rig\'s bones, such as {"hips": "Pelvis"}.')
    .option(
      "--bone <bone=node>",
      "One correction, by node name or index. With no node, the bone is left unmapped. Repeatable.",
      (pair: string, earlier: string[] = []) => [...earlier, pair],
    );
}

function parsePort(text: string, least = 0): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError(`Give a port from ${least} to 65535.`);
}

/** A core is left to the live stages, but one long request must not hold up all the others. */
const WORKERS = Math.max(2, Math.min(4, navigator.hardwareConcurrency - 1));

function parseWorkers(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 64) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 0 to 64.");
}

/** An unset shell variable must not pass for the current folder. */
function parsePath(text: string): string {
  if (text !== "") return text;
  throw new InvalidArgumentError("Give a path.");
}

function parseAddress(text: string): { host: string; port: number } {
  const [, bracketed, host, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(text) ?? [];
  if (port === undefined) throw new InvalidArgumentError("Give HOST:PORT, such as 127.0.0.1:39539.");
  return { host: bracketed ?? host, port: parsePort(port, 1) };
}

function addRetarget(program: Command): void {
  const command = program.command("retarget").description(
    "Turn recordings and clips into poses, animations or joint angles.",
  )
    .argument("<input...>", "Recordings, BVH, VRMA, FBX or glTF clips, folders of them, or - for stdin.")
    .option(
      "-o, --output <file|folder>",
      "A file with a format's name as its extension, or a folder. Without it, stdout.",
    )
    .option("--rig <name|file>", "A built-in rig, or a .glb, .gltf, .vrm, .fbx, .bvh or rig JSON file.", DEFAULT_RIG);
  for (
    const flag of [exportOptionsSchema, takeOptionsSchema, clipOptionsSchema, inputOptionsSchema].flatMap(flagsOf)
  ) {
    command.addOption(flag);
  }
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

function addBake(program: Command): void {
  const command = program.command("bake").description("Play a scene from start to end, into poses or an animation.")
    .argument("<scene>", "A scene's JSON file, or - for stdin. The files that it names are found beside it.")
    .option("-o, --output <file>", "A .json, .jsonl, .pwp, .glb, .fbx, .md3, .vrma or .bvh file. Without it, stdout.")
    .option("--rig <name|file>", "For the characters who have none from the scene.", DEFAULT_RIG)
    .option("--fps <n>", "Frames a second. Without it, the scene's own rate.", Number)
    .option("--duration <seconds>", "Without it, the scene's own.", Number);
  const options = retargetOptionsSchema.pick({ contacts: true, space: true, backend: true });
  for (const flag of [exportOptionsSchema, options].flatMap(flagsOf)) command.addOption(flag);
  withBoneFlags(command).addHelpText(
    "after",
    examples(
      "posewire bake examples/scenes/high-five.json -o high-five.glb",
      "posewire bake examples/scenes/path-walk.json --rig avatar.vrm --fps 60 -o poses.json",
    ),
  ).action(async (scene, flags) => (await import("./commands/bake.ts")).bake(scene, flags));
}

function addServe(program: Command): void {
  const command = new EnvironmentCommand("serve").copyInheritedSettings(program);
  program.addCommand(command);
  command.description("Run the HTTP service and the dashboard.")
    .option("--port <n>", "0 picks a free port.", (text) => parsePort(text), 8787)
    .option(
      "--host <address>",
      "The address to listen on. 0.0.0.0 lets other machines in, and needs --token.",
      "127.0.0.1",
    )
    .option("--data <folder>", "Where rigs, settings and recordings are kept.", parsePath, "./posewire-data")
    .option(
      "--workers <n>",
      "The most threads for large requests. 0 runs them beside the stages.",
      parseWorkers,
      WORKERS,
    )
    .option("--bus <url>", "Share stages with other instances, through the NATS server at nats://HOST:PORT.")
    .option("--demo", `Play a simulated performer on the stage "${DEFAULT_STAGE}" while nothing else does.`)
    .option("--demo-until-live", "The same, but it never returns once frames have been posted there.")
    .option("--replay <file>", "Play a recording there, over and over.", parsePath)
    .option("--vmc <host:port>", "Send its poses to a VMC receiver.", parseAddress)
    .addOption(
      new Option(
        "--vmc-rotations <mode>",
        "In the model's own bone axes, as if it had none, or the latter as Godot needs.",
      )
        .choices(VMC_MODES).default(VMC_MODES[0]),
    )
    .option("--osc <host:port>", "Send its people, in metres, and their events to an OSC receiver.", parseAddress)
    .addHelpText(
      "after",
      examples(
        "posewire serve --demo",
        "posewire serve --replay dance.json --vmc 127.0.0.1:39539",
        'posewire serve --host 0.0.0.0 --token "$TOKEN" --view-token "$VIEW_TOKEN"',
        "POSEWIRE_PORT=9000 posewire serve --cors http://localhost:5173",
      ),
    ).action(async (flags) => (await import("./commands/serve.ts")).serve(flags));
  for (const flag of safetyFlags()) command.addOption(flag);
}

function addSimulate(program: Command): void {
  const command = program.command("simulate").description("Make a simulated recording, to try things without a Kinect.")
    .option("-o, --output <file>", "A .json file, .jsonl for JSON Lines or .pwf for binary. Without it, stdout.");
  const duration = z.number().default(simulatorOptionsSchema.parse({}).duration).describe("Seconds.");
  for (const flag of flagsOf(simulatorOptionsSchema.extend({ duration }))) command.addOption(flag);
  command.addHelpText(
    "after",
    examples(
      "posewire simulate -o dance.json",
      "posewire simulate --action walk --people 3 --noise 1 --pitch 15 | posewire retarget - -o walk.glb",
    ),
  ).action(async (flags) => (await import("./commands/simulate.ts")).simulateCommand(flags));
}

export function buildProgram(): Command {
  const program = new Command("posewire").exitOverride().showHelpAfterError("Add --help for the options and examples.")
    .description("Kinect v2 body frames in, poses for any humanoid character out.")
    .version(manifest.version, "--version", "Print the version.")
    .addHelpText(
      "after",
      examples("posewire serve --demo", "posewire retarget dance.json --rig avatar.vrm -o poses.json") +
        "\n\nExit codes: 0 done, 1 bad input, 2 bad usage.",
    );
  program.hook("preAction", (_, command) => command.name() === "serve" ? undefined : useCommandLineWords());
  addRetarget(program);
  addBake(program);
  addServe(program);
  addSimulate(program);

  const inspect = program.command("inspect").description("Show how a rig's bones map, or what a recording holds.")
    .argument("<file>", "A rig file, a built-in rig's name, a recording, a folder of recordings, or - for stdin.")
    .option("--json", "Print JSON.");
  for (const flag of flagsOf(inputOptionsSchema)) inspect.addOption(flag);
  withBoneFlags(inspect)
    .addHelpText("after", examples("posewire inspect avatar.vrm", "posewire inspect dance.json --json"))
    .action(async (file, flags) => (await import("./commands/inspect.ts")).inspect(file, flags));

  program.command("bench").description("Time the WASM kernels against JavaScript and three.js on this machine.")
    .option("--json", "Print JSON.")
    .addHelpText("after", examples("posewire bench", "posewire bench --json > speed.json"))
    .action(async (flags) => (await import("./commands/bench.ts")).bench(flags));
  return program;
}
