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
    "lowerback", "upperback", "thorax", "waist", "torso", "ribcage", "upperbody", "上半身",
  ],
  Neck: ["neck", "necklower", "neckupper", "lowerneck", "upperneck", "necktwist", "spine004", "spine005", "首"],
  Head: ["head", "spine006", "頭"],
  Shoulder: ["clavicle", "collar", "collarbone", "shoulder", "肩"],
  UpperArm: ["upperarm", "uparm", "armupper", "arm", "shldr", "humerus", "bicep", "腕"],
  LowerArm: ["lowerarm", "forearm", "lowarm", "armlower", "elbow", "radius", "ひじ", "肘"],
  Hand: ["hand", "wrist", "手首"],
  // An MMD mesh follows the D copies of the leg bones, where it has them.
  UpperLeg: ["upperleg", "upleg", "legupper", "thigh", "femur", "足d", "足"],
  LowerLeg: ["lowerleg", "lowleg", "leglower", "shin", "calf", "tibia", "knee", "leg", "ひざd", "膝d", "ひざ", "膝"],
  Foot: ["ankle", "foot", "足首d", "足首"],
  Toes: ["toebase", "toes", "toe", "ball", "足先ex", "つま先"],
  Thumb: ["thumb", "thumbfinger", "thumbmetacarpal", "bipfinger0", "bipfinger01", "bipfinger02", "親指"],
  Index: ["index", "indexfinger", "bipfinger1", "bipfinger11", "bipfinger12", "人指", "人差指", "人差し指"],
  Middle: ["middle", "middlefinger", "mid", "bipfinger2", "bipfinger21", "bipfinger22", "中指"],
  Ring: ["ring", "ringfinger", "bipfinger3", "bipfinger31", "bipfinger32", "薬指"],
  Little: ["little", "littlefinger", "pinky", "pinkyfinger", "pinkie", "bipfinger4", "bipfinger41", "bipfinger42", "小指"],
} as const satisfies Record<string, readonly string[]>;

/**
 * Words that mean this part only in a rig that has none of its own words, and does have one of `beside`. Rigs named
 * after joints go shoulder, elbow, wrist and hip, knee, ankle, foot.
 */
export const FALLBACK_WORDS: Readonly<Partial<Record<BoneKind, Record<"words" | "beside", readonly string[]>>>> = {
  UpperArm: { words: ["shoulder"], beside: ["elbow", "collar", "clavicle"] },
  UpperLeg: { words: ["hip", "leg"], beside: ["knee", "shin", "calf", "lowerleg"] },
  Toes: { words: ["foot"], beside: ["ankle"] },
};

/** Words that say nothing about which bone it is. */
// deno-fmt-ignore
export const FILLER_WORDS: ReadonlySet<string> = new Set([
  "bone", "joint", "jnt", "jt", "bn", "bnd", "bind", "skin", "def", "deform", "bend", "stretch", "c", "m", "x",
  "proximal", "intermediate", "distal",
]);

/** Words that mark a control, a helper or an ornament. */
// deno-fmt-ignore
export const HELPER_WORDS: ReadonlySet<string> = new Set([
  "ik", "mch", "ctrl", "ctl", "control", "pole", "target", "tweak", "twist", "roll", "share", "helper", "socket",
  "heel", "end", "tip", "top", "nub", "leaf", "site", "hair", "skirt", "tail", "wing", "cape", "sec", "adj",
]);
