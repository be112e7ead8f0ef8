// What an FBX file says of itself: its version, axes, unit and frame rate.
import { CREATION_TIME, fileId, int, type OutputRecord, VERSION } from "./binary.ts";
import { properties, type Property, SCENE_ROOT, version } from "./objects.ts";

const CREATOR = "Posewire", DOCUMENT_ID = 1n;
/** The rates that have a code of their own. */
const TIME_MODES = new Map([[120, 1], [100, 2], [60, 3], [50, 4], [48, 5], [30, 6], [25, 10], [24, 11]]);
const CUSTOM_RATE = 14;
/** As `CREATION_TIME`. */
const STAMP = { Year: 1970, Month: 1, Day: 1, Hour: 10, Minute: 0, Second: 0, Millisecond: 0 };
/** Y is up, a character faces +Z, and the axes are right-handed: as in glTF, and in Maya. */
const AXES = { UpAxis: 1, FrontAxis: 2, CoordAxis: 0, OriginalUpAxis: 1 };

/** `stack` is the one that an editor opens with. Lengths are in centimetres. */
export function header(rate: number, stack: { readonly name: string; readonly stop: bigint }): OutputRecord[] {
  const stamp = Object.entries(STAMP).map(([name, value]): OutputRecord => [name, [int(value)]]);
  const settings = properties(
    ...Object.entries(AXES).flatMap(([name, axis]): Property[] => [[name, "int", axis], [`${name}Sign`, "int", 1]]),
    ["UnitScaleFactor", "double", 1],
    ["OriginalUnitScaleFactor", "double", 1],
    ["TimeMode", "enum", TIME_MODES.get(rate) ?? CUSTOM_RATE],
    ["TimeSpanStart", "time", 0n],
    ["TimeSpanStop", "time", stack.stop],
    ["CustomFrameRate", "double", rate],
  );
  const document = [properties(["ActiveAnimStackName", "text", stack.name]), ["RootNode", [SCENE_ROOT]] as const];
  return [
    ["FBXHeaderExtension", [], [
      ["FBXHeaderVersion", [int(1003)]],
      ["FBXVersion", [int(VERSION)]],
      ["EncryptionType", [int(0)]],
      ["CreationTimeStamp", [], [version(1000), ...stamp]],
      ["Creator", [CREATOR]],
    ]],
    ["FileId", [fileId()]],
    ["CreationTime", [CREATION_TIME]],
    ["Creator", [CREATOR]],
    ["GlobalSettings", [], [version(1000), settings]],
    ["Documents", [], [["Count", [int(1)]], ["Document", [DOCUMENT_ID, "Scene", "Scene"], document]]],
    ["References", [], []],
  ];
}
