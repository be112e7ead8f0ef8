/**
 * A refusal that the user can act on. `code` is stable and kebab-case; the message names the place, the value and the
 * remedy. Anything else that is thrown is a defect of ours.
 */
export declare class PosewireError extends Error {
	readonly code: string;
	readonly name = "PosewireError";
	constructor(code: string, message: string);
}
type Vec3 = readonly [
	x: number,
	y: number,
	z: number
];
type Quat = readonly [
	x: number,
	y: number,
	z: number,
	w: number
];
declare const SIDES: readonly [
	"left",
	"right"
];
declare const FINGERS: readonly [
	"Thumb",
	"Index",
	"Middle",
	"Ring",
	"Little"
];
type Side = typeof SIDES[number];
type Finger = typeof FINGERS[number];
declare const BODY_BONES: readonly [
	"hips",
	"spine",
	"chest",
	"upperChest",
	"leftShoulder",
	"rightShoulder",
	"neck",
	"head",
	"leftUpperArm",
	"rightUpperArm",
	"leftUpperLeg",
	"rightUpperLeg",
	"leftLowerArm",
	"rightLowerArm",
	"leftLowerLeg",
	"rightLowerLeg",
	"leftHand",
	"rightHand",
	"leftFoot",
	"rightFoot",
	"leftToes",
	"rightToes"
];
type BodyBone = typeof BODY_BONES[number];
type FingerBone = `${Side}Thumb${"Metacarpal" | "Proximal" | "Distal"}` | `${Side}${Exclude<Finger, "Thumb">}${"Proximal" | "Intermediate" | "Distal"}`;
export type HumanBone = BodyBone | FingerBone;
type RigFormat = "built-in" | "gltf" | "vrm0" | "vrm1" | "bvh" | "json";
type Space = "gltf" | "unity";
export interface SkeletonNode {
	readonly name: string;
	readonly humanoid: HumanBone | null;
	/** An earlier entry of the skeleton, or −1. */
	readonly parent: number;
	readonly translation: Vec3;
	readonly rotation: Quat;
	readonly scale: Vec3;
	/** Its index among the nodes of the rig's glTF file, if it has one. */
	readonly node?: number;
}
/** What a client needs in order to apply poses to a rig. */
export interface RigDescription {
	/** The humanoid bones and all their ancestors, parents first, at rest as in the rig's file. */
	readonly skeleton: readonly SkeletonNode[];
	/** The entries of `skeleton` that a pose turns. */
	readonly animated: readonly number[];
}
declare const POSE_DOCUMENT_VERSION = 1;
interface Root {
	readonly position: Vec3;
	readonly rotation: Quat;
}
interface Part {
	readonly order: number;
	/** Back to front. */
	readonly slots: readonly string[];
}
interface SceneFields {
	/** Always in the world, an attached item's too. Absent, the model stands at the origin. */
	readonly root?: Root;
	/** On an item: its holder's pose, and the humanoid bone that `root` follows, if any. */
	readonly attachedTo?: {
		readonly id: string;
		readonly bone?: string;
	};
	/** Local translations that replace the nodes' own, by index into the skeleton. Nodes not listed are at rest. */
	readonly translations?: Readonly<Record<number, Vec3>>;
	/** On an item: local scales, in the same way. */
	readonly scales?: Readonly<Record<number, Vec3>>;
	/** Named values, such as VRM 1.0 expressions. Names not listed are 0. */
	readonly values?: Readonly<Record<string, number>>;
	readonly parts?: readonly Part[];
}
/** Something that happened in a scene. */
export interface SceneEvent {
	/** Seconds on the scene's clock: the moment itself, which may lie between two frames. */
	readonly time: number;
	readonly type: "appear" | "remove" | "start" | "complete" | "end" | "waypoint" | "loop";
	/** The pose that it happened to. A crowd's tracks go by the crowd's own id. */
	readonly id: string;
	/** With `start` and `end`, and with a clip's `complete`. Without them, `complete` ends a path or route. */
	readonly track?: number;
	readonly clip?: string;
	/** With `waypoint`: the point's index, and its name if it has one. */
	readonly waypoint?: number;
	readonly name?: string;
}
export interface Pose extends SceneFields {
	readonly id: string;
	/** A key of the document's `rigs`, where this pose is not for the default rig. */
	readonly rig?: string;
	/** The hips' local translation (an item's: its first node's). It replaces the node's own. */
	readonly hips: readonly number[];
	/** A local quaternion x, y, z, w per animated bone. Each replaces the node's own. */
	readonly rotations: readonly number[];
}
export interface PoseFrame {
	/** Seconds. */
	readonly time: number;
	/** One per person; none if nobody is in view. */
	readonly poses: readonly Pose[];
	/** What happened since the last frame, in order. */
	readonly events?: readonly SceneEvent[];
	/** The director's camera, as `cameraSchema` in motion/orbit-camera.ts describes it. */
	readonly camera?: object;
}
/** The part of a pose document that is known before the first frame. */
export interface PoseHeader extends RigDescription {
	readonly version: typeof POSE_DOCUMENT_VERSION;
	readonly rig: string;
	readonly space: Space;
	readonly backend: "wasm-simd" | "js";
	/** Rigs other than the default, by name. */
	readonly rigs?: Readonly<Record<string, RigDescription>>;
}
interface FloorReport {
	/** `sensor`: its own plane. `estimated`: worked out from the body. `none`: nothing to go by yet. */
	readonly source: "sensor" | "estimated" | "none";
	/** The unit normal in camera space, and the sensor's height in metres. */
	readonly plane: readonly [
		x: number,
		y: number,
		z: number,
		w: number
	];
}
/** The part of a pose document that is known after the last frame. */
export interface PoseSummary {
	readonly floor: FloorReport;
	readonly warnings: readonly string[];
}
export interface PoseDocument extends PoseHeader, PoseSummary {
	readonly frames: readonly PoseFrame[];
}
/** Reads binary poses from bytes that may be split anywhere. Once it has thrown, it is spent. */
export declare class PoseReader {
	#private;
	/** Known before the first frame is returned. */
	get header(): PoseHeader | undefined;
	/** The frames that these bytes complete, with the same numbers as the JSON document's. */
	push(bytes: Uint8Array): PoseFrame[];
	/** Refuses input that has ended too soon. */
	finish(): PoseSummary;
}
/** A whole stream of binary poses as the pose document. */
export declare function posesFromBinary(bytes: Uint8Array): PoseDocument;
type FoundBy = "user" | "file" | "name" | "shape" | "built-in";
interface BoneReport {
	readonly bone: HumanBone;
	/** The node's name, and its index in the file. A bone map takes either. */
	readonly node: string;
	readonly index: number;
	readonly foundBy: FoundBy;
	readonly doubts: readonly string[];
}
/** How a rig's bones were found. Plain JSON. */
export interface RigReport {
	readonly name: string;
	readonly format: RigFormat;
	readonly bones: readonly BoneReport[];
	/** Required bones without a node. Empty, except in the report of a `MissingBonesError`. */
	readonly missing: readonly HumanBone[];
	/** Optional bones without a node. */
	readonly unmapped: readonly HumanBone[];
	/** Every node of the file, parents first. `index` and `parent` count as the file does; a root's parent is −1. */
	readonly nodes: readonly {
		readonly index: number;
		readonly name: string;
		readonly parent: number;
	}[];
	/** The bones' doubts, and those about the rig as a whole. */
	readonly warnings: readonly string[];
}
export interface LoadRigOptions {
	/** What pose documents call it. The default is `"rig"`. */
	name?: string;
	/** Corrections: a VRM 1.0 bone's name to a node's name or index, or to null to leave the bone unmapped. */
	boneMap?: Readonly<Record<string, string | number | null>>;
	/** The bytes of a buffer or image that a .gltf keeps in another file. Only `convert` to GLB asks. */
	readFile?: (uri: string) => Uint8Array | undefined;
}
/** A character, ready to be the option `rig`. Load it once and use it as often as you like. */
export interface LoadedRig {
	readonly name: string;
	/** How each bone was found, and what is doubtful. */
	readonly report: RigReport;
}
/** Reads the content of a GLB, glTF, VRM, BVH or rig JSON file, and finds its humanoid bones. */
export declare function loadRig(file: Uint8Array | ArrayBuffer | string, options?: LoadRigOptions): LoadedRig;
export interface LiveOptions {
	/** `"mannequin"` (the default), `"unity-chan"`, or what `loadRig` returned. */
	rig?: string | LoadedRig;
	/** Move like a reflection: sides, turns and travel are swapped. */
	mirror?: boolean;
	/** `stable` works from joint positions and steadies roll. `orientation` copies the sensor's quaternions. */
	solver?: "stable" | "orientation";
	/** Turn off filtering and foot planting. */
	raw?: boolean;
	/** Scales the smoothing times, from 0 (none) to 4. */
	smoothing?: number;
	/** Where the origin is: where the performance starts, under the sensor, or always under the hips. */
	root?: "start" | "sensor" | "in-place";
	/** Whom to pose: `all`, `nearest`, `first` or a person's id. */
	follow?: string;
	/** Pose only people inside it: metres on the floor, along the sensor's axes. */
	zone?: [
		minX: number,
		maxX: number,
		minZ: number,
		maxZ: number
	];
	/** `unity` gives values that a Unity script assigns as they are. */
	space?: "gltf" | "unity";
	/** Run the SIMD kernels or their TypeScript twins. */
	backend?: "wasm" | "js";
}
export interface RetargetOptions extends LiveOptions {
	/** Never look ahead: each pose depends on earlier frames alone. */
	live?: boolean;
	/** Resample to this many frames a second. Without it, a frame in is a frame out. */
	fps?: number;
	/** A table's leading columns, then each joint's, such as `time,id:x,y,z,state`. */
	columns?: string;
	/** The unit of the recording's positions, where its content leaves doubt. */
	units?: "m" | "cm" | "mm";
	/** The unit of its times. A tick is 100 ns. */
	timeUnit?: "s" | "ms" | "us" | "ticks" | "ns";
	/** Its frames a second, in place of any times it has. */
	inputRate?: number;
	/** The order of its quaternions. `none` drops them. */
	quaternions?: "xyzw" | "wxyz" | "none";
}
export interface ConvertOptions extends RetargetOptions {
	/** Also the files' extension. `json`, `jsonl` and `pwp` (binary) hold the pose document; `csv` holds joint angles. */
	format?: "json" | "jsonl" | "pwp" | "glb" | "vrma" | "bvh" | "csv";
	/** Leave out the frames before this many seconds. */
	from?: number;
	/** Leave out the frames after this many seconds. */
	to?: number;
}
export interface BakeOptions extends Pick<LiveOptions, "space" | "backend"> {
	/** For the characters who have none from the scene. */
	rig?: string | LoadedRig;
	/** Frames a second. Without it, the scene's own rate. */
	fps?: number;
	/** Seconds. Without it, the scene's own. */
	duration?: number;
	/** The bytes of a file that the scene names, by its path from the scene's folder, or undefined if there is none. */
	readFile?: (path: string) => Uint8Array | undefined;
}
export interface PathRequest extends Pick<LiveOptions, "space" | "backend"> {
	/** The points to pass through, in metres. */
	points: [
		x: number,
		y: number,
		z: number
	][];
	/** How many samples to take, both ends included. */
	samples: number;
	/** The default, `centripetal`, makes no loops or kinks between unevenly spaced points. */
	curve?: "linear" | "centripetal" | "dotween" | "hermite" | "rounded" | "smooth" | "timed";
	/** Return to the first point. */
	closed?: boolean;
	/** For `hermite`: one a point, in metres per leg. */
	tangents?: [
		x: number,
		y: number,
		z: number
	][];
	/** For `timed`: the second at which each point is reached. */
	times?: number[];
	/** Move along `rounded`, `smooth` or `timed` at constant speed, not by the curve's own timing. */
	constantSpeed?: boolean;
}
export interface SimulateOptions {
	/** `all` waves, walks, squats and jumps in a loop of 24 s. */
	action?: "all" | "stand" | "wave" | "walk" | "squat" | "jump";
	/** How many perform, up to six. */
	people?: number;
	/** Frames a second. */
	rate?: number;
	/** Seconds, or Infinity. */
	duration?: number;
	/** 0 is a perfect sensor, 1 is like real recordings. */
	noise?: number;
	/** The same seed gives the same noise. */
	seed?: number;
	/** The share of time for which each limb is not tracked. */
	occlusion?: number;
	/** Degrees by which the sensor looks down. */
	pitch?: number;
	/** Degrees by which the sensor's left side is raised. */
	roll?: number;
	/** Metres from the floor to the sensor. */
	height?: number;
	/** Metres along +Z from the origin to the sensor. */
	distance?: number;
	/** Report the floor plane. */
	plane?: boolean;
	/** Report joint quaternions. */
	orientations?: boolean;
}
/** A frame in, a frame of poses out, looking only backward. Give each sensor its own. */
export declare class LiveRetargeter {
	#private;
	/** The skeleton that the poses are for. */
	readonly header: PoseHeader;
	constructor({ rig, ...options }?: LiveOptions);
	/** The floor and the warnings so far. */
	get summary(): PoseSummary;
	/**
	 * Takes one parsed frame, such as kinect2's `bodyFrame`. Times start at 0 and keep the intervals of the frames' own
	 * `time`, in seconds; a frame without one, or from the past, follows 1/30 s after the last. A refused frame changes
	 * nothing.
	 */
	push(frame: object): PoseFrame;
}
/**
 * A recording's content in any layout that Posewire reads: text, bytes, a Blob or File, or a stream of text or bytes.
 * Or parsed frames: one, an array, or any iterable of them.
 */
export type Recording = string | Uint8Array | ArrayBuffer | Blob | AsyncIterable<unknown> | Iterable<unknown> | object;
export interface ConvertedFile {
	/** Whose it is, where the format holds one person and there are several. */
	readonly person?: string;
	readonly mediaType: string;
	readonly bytes: Uint8Array<ArrayBuffer>;
}
export interface Converted {
	/** One, or for VRMA and BVH one per person. */
	readonly files: readonly ConvertedFile[];
	readonly warnings: readonly string[];
}
/** Poses a character for every frame of a recording. A stream is read and solved piece by piece. */
export declare function retarget(input: Recording, options?: RetargetOptions): Promise<PoseDocument>;
/** Turns a recording into the files that `posewire retarget -o` writes. */
export declare function convert(input: Recording, options?: ConvertOptions): Promise<Converted>;
/** Plays a scene from start to end. It is given as parsed JSON, or as its file's text or bytes. */
export declare function bakeScene(scene: object | string | Uint8Array, options?: BakeOptions): PoseDocument;
interface Kinect2Joint {
	/** Metres, camera space. */
	cameraX: number;
	cameraY: number;
	cameraZ: number;
	/** The bone that ends at this joint, in camera space; all zero where the sensor gives none. */
	orientationX: number;
	orientationY: number;
	orientationZ: number;
	orientationW: number;
	/** Shares of the depth and colour pictures' width and height. Posewire does not read them. */
	depthX?: number;
	depthY?: number;
	colorX?: number;
	colorY?: number;
	jointType: number;
	/** 0 not tracked, 1 inferred, 2 tracked. */
	trackingState: number;
}
interface Kinect2TrackedBody {
	bodyIndex: number;
	tracked: true;
	trackingId: string;
	leftHandState: number;
	rightHandState: number;
	joints: Kinect2Joint[];
}
type Kinect2Body = Kinect2TrackedBody | {
	bodyIndex: number;
	tracked: false;
};
/** The `kinect2` package's body frame, with a time. */
export interface Kinect2Frame {
	/** Seconds. */
	time: number;
	bodies: Kinect2Body[];
	floorClipPlane?: {
		x: number;
		y: number;
		z: number;
		w: number;
	};
}
export interface PathSamples {
	/** Metres along the curve. */
	readonly length: number;
	/** From the start to the end, equally far apart along the curve, or in time where it keeps its own timing. */
	readonly positions: readonly Vec3[];
	/** Each turns +Z along the curve without rolling, and has the sign that is nearer to the one before. */
	readonly rotations: readonly Quat[];
	readonly backend: "wasm-simd" | "js";
}
/** Samples a curve through points, from end to end. */
export declare function samplePath(request: PathRequest): PathSamples;
/** Simulated frames of people who walk, wave, squat and jump. They are made as they are asked for. */
export declare function simulate(options?: SimulateOptions): Iterable<Kinect2Frame>;
/** One parsed frame, or an array or iterable of them, as a binary recording: a file, or the body of a POST. */
export declare function framesToBinary(frames: object): Uint8Array<ArrayBuffer>;
/** The refusal of a rig that lacks required bones. Its report has what was found, and the nodes to choose from. */
export declare class MissingBonesError extends PosewireError {
	readonly report: RigReport;
	constructor(report: RigReport, reasons: readonly string[]);
}

export {};
