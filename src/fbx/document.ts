// An FBX file as objects and the connections between them.
import { quote } from "../errors.ts";
import { joinBytes } from "../text/bytes.ts";
import { ByteDecoder } from "../text/decode.ts";
import { openAscii } from "./ascii.ts";
import { openBinary } from "./binary.ts";
import { Budget, cutOff, invalidFbx } from "./limits.ts";
import { Properties } from "./properties.ts";
import { FbxFields, type FbxRecord, type RecordValue, textOf } from "./record.ts";
import { isBinaryFbx } from "./signature.ts";

const FIRST_VERSION = 7000;
/** Ticks in a second. A file has the second only if its header says so. */
const USUAL_TICKS = 46_186_158_000, NEWER_TICKS = 141_120_000, USUAL_TICKS_FLAG = 127;
/** About the memory that each holds. */
const OBJECT_COST = 600, CONNECTION_COST = 100;
const MAX_NAME_LENGTH = 256;

/** An object that is connected to another, or to one of that one's properties. */
interface FbxConnection {
  readonly source: FbxObject;
  readonly property: string;
}

export interface FbxObject {
  readonly id: RecordValue;
  /** Such as "Model" or "Deformer". */
  readonly type: string;
  /** Such as "LimbNode" or "Skin". */
  readonly subtype: string;
  readonly name: string;
  readonly record: FbxRecord;
  /** What is connected to it, in the file's order. */
  readonly inputs: FbxConnection[];
}

/** Binary has "Name\0\x01Class", and ASCII "Class::Name". Some writers spell a space or a dot as FBXASC and its code. */
function nameOf(text: string): string {
  const end = text.indexOf("\0\x01"), name = end >= 0 ? text.slice(0, end) : text.replace(/^\w*::/, "");
  return name.slice(0, MAX_NAME_LENGTH).replace(
    /FBXASC(0\d\d|1[01]\d|12[0-6])/g,
    (_, code) => String.fromCharCode(code),
  );
}

function refuseOldVersion(version: number | undefined): void {
  if (version === undefined || version >= FIRST_VERSION) return;
  throw invalidFbx(
    `is version ${version}, and ${FIRST_VERSION} (FBX 2010) is the oldest that is read`,
    "export it as FBX 2011 or later, or save it again with Autodesk's FBX Converter",
  );
}

function rootOf(bytes: Uint8Array, budget: Budget): FbxRecord {
  if (isBinaryFbx(bytes)) {
    const { version, root } = openBinary(bytes, budget);
    refuseOldVersion(version);
    return root;
  }
  if (bytes[0] === "K".charCodeAt(0)) throw invalidFbx("has a damaged header", "copy it again, as binary data");
  const decoder = new ByteDecoder(), pieces = [...decoder.push(bytes), ...decoder.finish()];
  const text = pieces.length === 1 ? pieces[0] : joinBytes(pieces);
  // The oldest files have a syntax of their own, so the version is found before any record is parsed.
  const [, major, minor] = /^\s*; ?FBX (\d)\.(\d)/.exec(new TextDecoder().decode(text.subarray(0, 64))) ?? [];
  refuseOldVersion(major ? 1000 * +major + 100 * +minor : undefined);
  return openAscii(text, budget);
}

export class FbxDocument {
  readonly budget: Budget;
  /** The unit, the axes and the frame rate. */
  readonly settings: Properties;
  readonly ticksPerSecond: number;
  readonly #objects = new Map<RecordValue, FbxObject>();
  readonly #templates = new Map<string, Properties>();

  /** Refuses with `invalid-fbx` or `fbx-too-large`, as does whatever is later read of it. */
  constructor(bytes: Uint8Array) {
    this.budget = new Budget(bytes.length);
    const sections = new FbxFields(rootOf(bytes, this.budget)), header = sections.within("FBXHeaderExtension");
    refuseOldVersion(header.number("FBXVersion"));
    const objects = sections.first("Objects"), connections = sections.first("Connections");
    if (!objects || !connections) throw cutOff(bytes.length);
    const ticksFlag = header.within("OtherFlags").number("TCDefinition") ?? USUAL_TICKS_FLAG;
    this.ticksPerSecond = ticksFlag === USUAL_TICKS_FLAG ? USUAL_TICKS : NEWER_TICKS;
    this.settings = new Properties("its settings", sections.within("GlobalSettings"));
    for (const definition of sections.within("Definitions").all("ObjectType")) {
      const template = new FbxFields(definition).within("PropertyTemplate");
      this.#templates.set(textOf(definition.values[0]), new Properties("its templates", template));
    }
    this.#readObjects(objects);
    this.#connect(connections);
  }

  /** In the file's order. */
  objects(type: string): FbxObject[] {
    return [...this.#objects.values()].filter((object) => object.type === type);
  }

  /** The objects of one type that are connected to `target`, each once. */
  inputs(target: FbxObject, type: string, subtype?: string): FbxObject[] {
    const sources = this.connections(target).map(({ source }) => source);
    return [
      ...new Set(sources.filter((source) => source.type === type && (subtype ?? source.subtype) === source.subtype)),
    ];
  }

  /** Objects may be shared at every level, so each visit is charged for. */
  connections(target: FbxObject): readonly FbxConnection[] {
    this.budget.spend(16 * (1 + target.inputs.length), "its connections");
    return target.inputs;
  }

  fields({ record }: FbxObject): FbxFields {
    return new FbxFields(record);
  }

  properties(object: FbxObject, fields: FbxFields = this.fields(object)): Properties {
    return new Properties(quote(object.name), fields, this.#templates.get(object.type));
  }

  #readObjects(section: FbxRecord): void {
    for (const { name: type, values: [id, name, subtype], children } of section.children()) {
      this.budget.spend(OBJECT_COST, "its objects");
      const record = { name: type, values: [], children };
      // Number 0 stands for the scene itself.
      if (id === 0 || this.#objects.has(id)) continue;
      this.#objects.set(id, { id, type, subtype: textOf(subtype), name: nameOf(textOf(name)), record, inputs: [] });
    }
  }

  #connect(section: FbxRecord): void {
    for (const { values: [kind, from, to, property] } of section.children()) {
      this.budget.spend(CONNECTION_COST, "its connections");
      const source = kind === "OO" || kind === "OP" ? this.#objects.get(from) : undefined;
      if (source) this.#objects.get(to)?.inputs.push({ source, property: textOf(property) });
    }
  }
}
