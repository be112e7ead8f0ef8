// What rigs call their bones, in lower case and without prefixes, sides or separators. A new convention is a new word.
// Covers Mixamo, Unreal, Rigify, Auto-Rig Pro, Unity, VRoid, Biped, MMD, CMU, SMPL, KayKit, Daz and Character Creator.

/** A kind of bone, without its side. The bones of a spine or a finger are told apart by their order, not their names. */
export type BoneKind = keyof typeof PART_WORDS;

/** The likeliest word comes first. A word that ends in digits matches only that number. */
// deno-fmt-ignore
export const PART_WORDS = {
  Hips: ["hips", "pelvis", "hip", "腰", "グルーブ", "センター"],
  Spine: [
    "spine", "chest", "upperchest", "chestupper", "chestlower", "abdomen", "abdomenlower", "abdomenupper",
    "lowerback", "upperback", "thorax", "waist", "torso", "ribcage", "ribs", "stomach", "upperbody", "上半身",
  ],
  Neck: ["neck", "necklower", "neckupper", "lowerneck", "upperneck", "necktwist", "spine004", "spine005", "首"],
  Head: ["head", "skull", "skullbase", "spine006", "頭"],
  Shoulder: ["clavicle", "clav", "collar", "collarbone", "scapula", "shoulder", "肩"],
  UpperArm: ["upperarm", "uparm", "armupper", "armup", "arm", "shldr", "humerus", "bicep", "biceps", "腕"],
  LowerArm: ["lowerarm", "forearm", "lowarm", "loarm", "armlower", "armlow", "elbow", "radius", "ulna", "ひじ", "肘"],
  Hand: ["hand", "wrist", "palm", "fist", "radiocarpal", "手首"],
  // An MMD mesh follows the D copies of the leg bones, where it has them.
  UpperLeg: ["upperleg", "upleg", "legupper", "legup", "thigh", "femur", "足d", "足"],
  LowerLeg: [
    "lowerleg", "lowleg", "loleg", "leglower", "leglow", "foreleg", "shin", "calf", "tibia", "knee", "leg",
    "ひざd", "膝d", "ひざ", "膝",
  ],
  Foot: ["ankle", "foot", "talocrural", "talus", "足首d", "足首"],
  Toes: ["toebase", "toes", "toe", "ball", "足先ex", "つま先"],
  Thumb: ["thumb", "thumbfinger", "thumbmetacarpal", "bipfinger0", "bipfinger01", "bipfinger02", "親指"],
  Index: ["index", "indexfinger", "pointer", "bipfinger1", "bipfinger11", "bipfinger12", "人指", "人差指", "人差し指"],
  Middle: ["middle", "middlefinger", "mid", "bipfinger2", "bipfinger21", "bipfinger22", "中指"],
  Ring: ["ring", "ringfinger", "bipfinger3", "bipfinger31", "bipfinger32", "薬指"],
  Little: ["little", "littlefinger", "pinky", "pinkyfinger", "pinkie", "bipfinger4", "bipfinger41", "bipfinger42", "小指"],
} as const satisfies Record<string, readonly string[]>;

/** Other parts' words that some rigs use for this one: they name bones after joints, or only number a limb's. */
export const SECOND_MEANINGS: Readonly<Partial<Record<BoneKind, readonly string[]>>> = {
  Hips: ["spine", "torso", "waist"],
  Spine: ["spine004", "spine005", "spine006"],
  Neck: ["spine", "head"],
  Head: ["neck", "spine005"],
  UpperArm: ["shoulder"],
  LowerArm: ["arm"],
  Hand: ["arm"],
  UpperLeg: ["hip", "leg"],
  Foot: ["leg"],
  Toes: ["foot", "leg"],
};

/** Words that say nothing about which bone it is. */
// deno-fmt-ignore
export const FILLER_WORDS: ReadonlySet<string> = new Set([
  "bone", "joint", "jnt", "jt", "bn", "bnd", "bind", "skin", "def", "deform", "bend", "stretch", "c", "m", "x",
  "proximal", "intermediate", "distal", "a", "b", "mesh", "geo",
]);

/** Words that mark a control, a helper or an ornament. */
// deno-fmt-ignore
export const HELPER_WORDS: ReadonlySet<string> = new Set([
  "ik", "mch", "ctrl", "ctl", "control", "pole", "target", "tweak", "twist", "roll", "share", "helper", "socket",
  "heel", "end", "tip", "top", "nub", "leaf", "site", "hair", "skirt", "tail", "wing", "cape", "sec", "adj",
]);
