import assert from "node:assert/strict";
import { builtInRig } from "../../src/rig/built-in.ts";
import { anonymous, assertKeepsContract, loadNodes, namesOf, refusal, sketch } from "./support/rigs.ts";

const mixamo = (prefix) =>
  [
    "~Hips=hips > ~Spine=spine > ~Spine1=chest > ~Spine2=upperChest > ~Neck=neck > ~Head=head > ~HeadTop_End",
    "~Spine2 > ~#Shoulder=Shoulder > ~#Arm=UpperArm > ~#ForeArm=LowerArm > ~#Hand=Hand",
    "~#Hand > ~#HandThumb1=ThumbMetacarpal > ~#HandThumb2=ThumbProximal > ~#HandThumb3=ThumbDistal > ~#HandThumb4",
    "~#Hand > ~#HandPinky1=LittleProximal > ~#HandPinky2=LittleIntermediate > ~#HandPinky3=LittleDistal > ~#HandPinky4",
    "~Hips > ~#UpLeg=UpperLeg > ~#Leg=LowerLeg > ~#Foot=Foot > ~#ToeBase=Toes > ~#Toe_End",
  ].map((line) => line.replaceAll("~", prefix));

const MIXAMO_PREFIXES = ["mixamorig:", "mixamorig1:", "mixamorig", "", "Character1_", "Armature|R2D2_", "Bright "];

// deno-fmt-ignore
const SCHEMES = {
  ...Object.fromEntries(MIXAMO_PREFIXES.map((prefix) => [`Mixamo with the prefix "${prefix}"`, [mixamo(prefix)]])),
  "Unreal 5": [[
    "root@root > pelvis=hips > spine_01=spine > spine_02 > spine_03=chest > spine_04 > spine_05=upperChest > neck_01=neck > neck_02 > head=head",
    "spine_05 > clavicle_#=Shoulder > upperarm_#=UpperArm > lowerarm_#=LowerArm > hand_#=Hand",
    "upperarm_# > upperarm_twist_01_#", "lowerarm_# > wrist_inner_#",
    "hand_# > index_metacarpal_# > index_01_#=IndexProximal > index_02_#=IndexIntermediate > index_03_#=IndexDistal",
    "pelvis > thigh_#=UpperLeg > calf_#=LowerLeg > foot_#=Foot > ball_#=Toes", "calf_# > calf_knee_#", "foot_# > ankle_bck_#",
    "root > ik_foot_root@root > ik_foot_#@Foot", "root > ik_hand_root@root > ik_hand_gun > ik_hand_#@Hand",
  ], ["l", "r"]],
  "Rigify's metarig": [[
    "spine=hips > spine.001=spine > spine.002=chest > spine.003=upperChest > spine.004=neck > spine.005 > spine.006=head",
    "spine.003 > shoulder.#=Shoulder > upper_arm.#=UpperArm > forearm.#=LowerArm > hand.#=Hand", "spine.003 > breast.#",
    "hand.# > palm.01.# > f_index.01.#=IndexProximal > f_index.02.#=IndexIntermediate > f_index.03.#=IndexDistal",
    "spine > pelvis.#", "spine > thigh.#=UpperLeg > shin.#=LowerLeg > foot.#=Foot > toe.#=Toes", "foot.# > heel.02.#",
  ], ["L", "R"]],
  "Rigify's deform bones, beside their ORG-, MCH- and control twins": [[
    "root@root > torso@hips > hips@hips", "torso > chest@chest > neck@neck > head@head",
    "root > ORG-spine@hips > ORG-thigh.#@UpperLeg > ORG-shin.#@LowerLeg > ORG-foot.#@Foot > ORG-toe.#@Toes",
    "root > MCH-thigh_parent.#@UpperLeg > thigh_fk.#@UpperLeg > shin_fk.#@LowerLeg > foot_fk.#@Foot", "root > hand_ik.#@Hand",
    "root > DEF-spine=hips > DEF-spine.001=spine > DEF-spine.002=chest > DEF-spine.003=upperChest > DEF-spine.004=neck > DEF-spine.005 > DEF-spine.006=head",
    "DEF-spine.003 > DEF-shoulder.#=Shoulder > DEF-upper_arm.#=UpperArm > DEF-upper_arm.#.001 > DEF-forearm.#=LowerArm > DEF-forearm.#.001 > DEF-hand.#=Hand",
    "DEF-spine > DEF-thigh.#=UpperLeg > DEF-thigh.#.001 > DEF-shin.#=LowerLeg > DEF-shin.#.001 > DEF-foot.#=Foot > DEF-toe.#=Toes",
  ], ["L", "R"]],
  "VRoid": [[
    "Root@root > J_Bip_C_Hips=hips > J_Bip_C_Spine=spine > J_Bip_C_Chest=chest > J_Bip_C_UpperChest=upperChest > J_Bip_C_Neck=neck > J_Bip_C_Head=head > J_Adj_#_FaceEye",
    "J_Bip_C_UpperChest > J_Bip_#_Shoulder=Shoulder > J_Bip_#_UpperArm=UpperArm > J_Bip_#_LowerArm=LowerArm > J_Bip_#_Hand=Hand",
    "J_Bip_#_Hand > J_Bip_#_Little1=LittleProximal > J_Bip_#_Little2=LittleIntermediate > J_Bip_#_Little3=LittleDistal",
    "J_Bip_#_UpperArm > J_Sec_#_TopsUpperArm_01", "J_Bip_#_UpperArm > J_Roll_#_UpperArm",
    "J_Bip_C_Hips > J_Bip_#_UpperLeg=UpperLeg > J_Bip_#_LowerLeg=LowerLeg > J_Bip_#_Foot=Foot > J_Bip_#_ToeBase=Toes",
  ], ["L", "R"]],
  "Biped, with thighs on the spine and collarbones on the neck": [[
    "Bip01@hips > Bip01 Pelvis=hips > Bip01 Spine=spine > Bip01 Spine1=chest > Bip01 Neck=neck > Bip01 Head=head > Bip01 HeadNub",
    "Bip01 Neck > Bip01 # Clavicle=Shoulder > Bip01 # UpperArm=UpperArm > Bip01 # Forearm=LowerArm > Bip01 # Hand=Hand",
    "Bip01 # Hand > Bip01 # Finger0=ThumbMetacarpal > Bip01 # Finger01=ThumbProximal > Bip01 # Finger02=ThumbDistal > Bip01 # Finger0Nub",
    "Bip01 # Hand > Bip01 # Finger1=IndexProximal > Bip01 # Finger11=IndexIntermediate > Bip01 # Finger12=IndexDistal",
    "Bip01 Spine > Bip01 # Thigh=UpperLeg > Bip01 # Calf=LowerLeg > Bip01 # Foot=Foot > Bip01 # Toe0=Toes", "Bip01 > Bip01 Footsteps@root",
  ], ["L", "R"]],
  "MMD": [[
    "全ての親@root > センター > グルーブ > 腰=hips > 上半身=spine > 上半身２=chest > 首=neck > 頭=head > #目",
    "上半身２ > #肩P@Shoulder > #肩=Shoulder > #肩C@UpperArm > #腕=UpperArm > #腕捩 > #ひじ=LowerArm > #手捩 > #手首=Hand",
    "#手首 > #親指０=ThumbMetacarpal > #親指１=ThumbProximal > #親指２=ThumbDistal > #親指先",
    "#手首 > #人指１=IndexProximal > #人指２=IndexIntermediate > #人指３=IndexDistal",
    "腰 > 下半身@spine > 腰キャンセル#@UpperLeg > #足@UpperLeg > #ひざ@LowerLeg > #足首@Foot > #つま先@Toes",
    "腰キャンセル# > #足D=UpperLeg > #ひざD=LowerLeg > #足首D=Foot > #足先EX=Toes", "全ての親 > #足ＩＫ@Foot > #つま先ＩＫ@Toes",
  ], ["左", "右"]],
  "MMD by way of Blender": [[
    "センター=hips > 上半身=spine > 首=neck > 頭=head", "上半身 > 肩.#=Shoulder > 腕.#=UpperArm > ひじ.#=LowerArm > 手首.#=Hand",
    "センター > 下半身@spine > 足.#=UpperLeg > ひざ.#=LowerLeg > 足首.#=Foot > つま先.#=Toes",
  ], ["L", "R"]],
  "Daz": [[
    "hip=hips > abdomenLower=spine > abdomenUpper > chestLower=chest > chestUpper=upperChest > neckLower=neck > neckUpper > head=head",
    "chestUpper > #Collar=Shoulder > #ShldrBend=UpperArm > #ShldrTwist > #ForearmBend=LowerArm > #ForearmTwist > #Hand=Hand",
    "#Hand > #Carpal1 > #Index1=IndexProximal > #Index2=IndexIntermediate > #Index3=IndexDistal",
    "hip > pelvis > #ThighBend=UpperLeg > #ThighTwist > #Shin=LowerLeg > #Foot=Foot > #Metatarsals > #Toe=Toes > #BigToe",
  ], ["l", "r"]],
  "Character Creator": [[
    "CC_Base_Hip=hips > CC_Base_Waist=spine > CC_Base_Spine01=chest > CC_Base_Spine02=upperChest > CC_Base_NeckTwist01=neck > CC_Base_NeckTwist02 > CC_Base_Head=head",
    "CC_Base_Spine02 > CC_Base_#_Clavicle=Shoulder > CC_Base_#_Upperarm=UpperArm > CC_Base_#_Forearm=LowerArm > CC_Base_#_Hand=Hand",
    "CC_Base_#_Forearm > CC_Base_#_ElbowShareBone", "CC_Base_#_Forearm > CC_Base_#_ForearmTwist01",
    "CC_Base_Hip > CC_Base_Pelvis > CC_Base_#_Thigh=UpperLeg > CC_Base_#_Calf=LowerLeg > CC_Base_#_Foot=Foot > CC_Base_#_ToeBase=Toes > CC_Base_#_IndexToe1",
  ], ["L", "R"]],
  "SMPL, named after joints": [[
    "pelvis=hips > spine1=spine > spine2=chest > spine3=upperChest > neck=neck > head=head",
    "spine3 > #_collar=Shoulder > #_shoulder=UpperArm > #_elbow=LowerArm > #_wrist=Hand > #_hand",
    "pelvis > #_hip=UpperLeg > #_knee=LowerLeg > #_ankle=Foot > #_foot=Toes",
  ], ["left", "right"]],
  "CMU's anatomical names": [[
    "hip=hips > lowerback=spine > upperback=chest > thorax=upperChest > lowerneck=neck > upperneck > head=head",
    "thorax > #clavicle=Shoulder > #humerus=UpperArm > #radius=LowerArm > #hand=Hand",
    "hip > #hipjoint@hips > #femur=UpperLeg > #tibia=LowerLeg > #foot=Foot > #toes=Toes",
  ], ["l", "r"]],
};

for (const [scheme, [lines, sides]] of Object.entries(SCHEMES)) {
  Deno.test(`bones are found by name: ${scheme}`, () => {
    const { nodes, expected } = sketch(lines, sides), rig = loadNodes(nodes);
    assert.deepEqual(namesOf(rig.report), expected);
    assert.deepEqual(rig.report.bones.filter(({ foundBy }) => foundBy !== "name"), []);
    assert.deepEqual(rig.warnings, []);
    assertKeepsContract(rig);
  });
}

Deno.test("bones are found by name: Unity's HumanBodyBones", () => {
  const { nodes, bones } = builtInRig("mannequin"), rig = loadNodes(nodes);
  assert.deepEqual(rig.bones, bones);
  assert.ok(rig.report.bones.every(({ foundBy }) => foundBy === "name"));
});

Deno.test("numbers that a converter adds to every name change nothing", () => {
  const { nodes } = sketch(mixamo("mixamorig:"));
  assert.deepEqual(
    loadNodes(nodes.map((node, i) => ({ ...node, name: `${node.name}_0${i}` }))).bones,
    loadNodes(nodes).bones,
  );
});

Deno.test("one character is taken whole from a file that holds two, and mapping the hips chooses which", () => {
  const { nodes } = sketch(mixamo("")), { bones } = loadNodes(nodes), count = nodes.length;
  const both = [...nodes, ...nodes.map((node) => ({ ...node, parent: node.parent < 0 ? -1 : node.parent + count }))];
  assert.deepEqual(loadNodes(both).bones, bones);
  const second = Object.entries(bones).map(([bone, node]) => [bone, node + count]);
  assert.deepEqual(loadNodes(both, { hips: count }).bones, Object.fromEntries(second));
});

Deno.test("a bone with an unknown name is found from its named neighbours, and reported", () => {
  const { nodes, expected } = sketch(
    mixamo("").map((line) => line.replace("ForeArm", "Unterarm").replace("Head=", "Kopf=")),
  );
  const rig = loadNodes(nodes);
  assert.deepEqual(namesOf(rig.report), expected);
  assert.match(rig.warnings.join(), /\(head, leftLowerArm, rightLowerArm\) were found from the skeleton's shape/);
});

const BARE = [
  "Hips=hips > Spine=spine > Head=head",
  "Spine > #Arm=UpperArm > #ForeArm=LowerArm > #Hand=Hand",
  "Hips > #UpLeg=UpperLeg > #Leg=LowerLeg > #Foot=Foot",
];

Deno.test("a rig with only the required bones maps, and the report lists the others", () => {
  const { nodes, expected } = sketch(BARE), { report } = loadNodes(nodes);
  assert.deepEqual(namesOf(report), expected);
  assert.equal(report.unmapped.length, 52 - 15);
  for (const bone of ["upperChest", "leftToes", "rightIndexDistal"]) assert.ok(report.unmapped.includes(bone));
});

const mapOf = (lines, sides?) => {
  const { nodes, expected } = sketch(lines, sides), rig = loadNodes(nodes);
  assert.deepEqual(namesOf(rig.report), expected);
  assertKeepsContract(rig);
  return rig;
};

Deno.test("a rig without forearms has its elbows halfway, and says so until the user does", () => {
  const lines = mixamo("").map((line) => line.replace(" > #ForeArm=LowerArm", "")), rig = mapOf(lines);
  assert.deepEqual(rig.impliedJoints.leftLowerArm.map((value) => +value.toFixed(6)), [0.45, 1.43, 0]);
  assert.deepEqual(rig.warningCodes, ["bones-absent"]);
  assert.match(rig.warnings[0], /for leftLowerArm, rightLowerArm,/);
  assert.deepEqual(loadNodes(sketch(lines).nodes, { leftLowerArm: null, rightLowerArm: null }).warnings, []);
});

Deno.test("a missing head is not made up from the neck's name alone", () => {
  const { report, warningCodes } = loadNodes(sketch(BARE.map((line) => line.replace(" > Head=head", ""))).nodes);
  assert.equal(namesOf(report).head, undefined);
  assert.deepEqual(warningCodes, ["bones-absent"]);
});

Deno.test("a rig without legs is refused, with the bones that it has and how to map the others", () => {
  const { nodes } = sketch(mixamo("").slice(0, -1)), { code, message, report } = refusal(() => loadNodes(nodes));
  assert.equal(code, "missing-bones");
  assert.match(message, /for leftUpperLeg, rightUpperLeg\. .*"boneMap", as in {"leftUpperLeg":"NODE"}/);
  assert.equal(namesOf(report).leftHand, "LeftHand");
  assert.deepEqual(report.nodes.map(({ name }) => name), nodes.map(({ name }) => name));
});

// deno-fmt-ignore
const AWKWARD = {
  "feet that hang from the root": [[
    `Root@root > ${BARE[0]}`, BARE[1], "Hips > #UpLeg=UpperLeg > #Leg=LowerLeg > #Leg_end@Foot", "Root > #Foot=Foot > #Toe=Toes",
  ]],
  "hands and feet under controls": [[
    `Root@root > ${BARE[0]}`, "Spine > #Arm=UpperArm > #ForeArm=LowerArm", "Hips > #UpLeg=UpperLeg > #Leg=LowerLeg",
    "Root > #FootIK@Foot > #Foot=Foot", "Root > #HandIK@Hand > #Hand=Hand",
  ]],
  "legs beside the hips": [[`Root@root > ${BARE[0]}`, BARE[1], "Root > #UpLeg=UpperLeg > #Leg=LowerLeg > #Foot=Foot"]],
  "no hierarchy at all": [[
    "Hips=hips", "Spine=spine", "Chest=chest", "Neck=neck", "Head=head", "#Shoulder=Shoulder", "#Arm=UpperArm",
    "#ForeArm=LowerArm", "#Hand=Hand", "#Thigh=UpperLeg", "#Shin=LowerLeg", "#Foot=Foot", "#Toe=Toes",
  ]],
  "a Rigify export whose deform bones hang from controls": [[
    "root@root > DEF-spine=hips > DEF-spine.001=spine > DEF-spine.004=neck > DEF-spine.006=head",
    "root > ORG-spine@hips > DEF-thigh.#=UpperLeg > DEF-shin.#=LowerLeg > DEF-foot.#=Foot",
    "ORG-spine > ORG-spine.003@chest > DEF-upper_arm.#=UpperArm > DEF-forearm.#=LowerArm > DEF-hand.#=Hand",
    "ORG-spine.003 > ORG-spine.006@head",
  ], ["L", "R"]],
  "limbs told apart by number, and a head called Neck1": [[
    "Hips=hips > Spine=spine > Neck=neck > Neck1=head", "Spine > Arm1.#=UpperArm > Arm2.#=LowerArm > Arm3.#=Hand",
    "Hips > leg_joint_#_1=UpperLeg > leg_joint_#_2=LowerLeg > leg_joint_#_3=Foot > leg_joint_#_5=Toes",
  ], ["L", "R"]],
  "abbreviations, lettered fingers, and a head called head_Top": [[
    "Hips=hips > Spine=spine > neck=neck > head_Top=head", "Spine > UpArm_#=UpperArm > LoArm_#=LowerArm > Hand_#=Hand",
    "Hand_# > fngIndexA_#=IndexProximal > fngIndexB_#=IndexIntermediate > fngIndexC_#=IndexDistal",
    "Hips > UpLeg_#=UpperLeg > LoLeg_#=LowerLeg > Foot_#=Foot",
  ], ["L", "R"]],
  "a palm that is the hand, above a bone named like one": [[
    BARE[0], BARE[2], "Spine > #Arm=UpperArm > #ForeArm=LowerArm > #Palm=Hand > #MiddleHand@IndexProximal",
  ]],
  "a helper at the pelvis's centre above the hip": [[
    BARE[0], "Spine > #Collar=Shoulder > #Shoulder=UpperArm > #Elbow=LowerArm > #Wrist=Hand",
    "Hips > #HipJoint@hips > #Hip=UpperLeg > #Knee=LowerLeg > #Ankle=Foot",
  ]],
};

for (const [kind, [lines, sides]] of Object.entries(AWKWARD)) {
  Deno.test(`an awkward rig maps: ${kind}`, () => void mapOf(lines, sides));
}

Deno.test("of a thigh that is cut in two, the upper piece is taken, even where the lower one matches the shin", () => {
  const { nodes, expected } = sketch([
    ...BARE.slice(0, 2),
    "Hips > #UpperLeg01=UpperLeg > #UpperLeg02 > #LowerLeg01=LowerLeg > #LowerLeg02 > #Foot=Foot",
  ]);
  for (const node of nodes) {
    const drop =
      { UpperLeg02: 0.09, LowerLeg01: 0.39, LowerLeg02: 0.19, Foot: 0.19 }[node.name.replace(/Left|Right/, "")];
    if (drop) node.translation = [0, -drop, 0];
  }
  assert.deepEqual(namesOf(loadNodes(nodes).report), expected);
});

Deno.test("a sword in one hand does not hide that hand, with no names to go by", () => {
  const { nodes } = sketch(mixamo("").filter((line) => !line.startsWith("#Hand"))), { bones } = loadNodes(nodes);
  const part = (parent, translation) => ({ ...nodes[0], name: `part${parent}`, parent, translation });
  const armed = [...nodes, part(bones.rightHand, [-0.07, 0, 0]), part(nodes.length, [0, 0, 0.8])];
  const found = loadNodes(anonymous(armed)).bones;
  for (const bone of ["leftLowerArm", "leftHand", "rightLowerArm", "rightHand"]) assert.equal(found[bone], bones[bone]);
});

Deno.test("sides named from the viewer's side are swapped, with a warning, unless the user insists", () => {
  const { nodes, expected } = sketch(mixamo(""), ["Right", "Left"]), rig = loadNodes(nodes);
  assert.deepEqual(namesOf(rig.report), expected);
  assert.match(rig.warnings.join(), /so the sides were swapped/);
  const insisted = loadNodes(nodes, { leftUpperLeg: "LeftUpLeg" });
  assert.equal(namesOf(insisted.report).leftHand, "LeftHand");
  assert.match(insisted.warnings.join(), /toes point backward/);
});

Deno.test("a rig with one arm is refused, and its neck is not taken for the other", () => {
  const { nodes, bones } = builtInRig("mannequin"), kept = [];
  nodes.forEach((node, i) => {
    const parent = kept.findIndex(({ was }) => was === node.parent);
    if (i !== bones.leftShoulder && (parent >= 0 || node.parent < 0)) kept.push({ ...node, parent, was: i });
  });
  assert.deepEqual(refusal(() => loadNodes(kept.map(({ was: _, ...node }) => node))).report.missing, ["leftUpperArm"]);
});

Deno.test("limbs that the user maps are taken, however unlike a body they make", () => {
  const { nodes } = sketch(BARE.map((line) => line.replace(/ > #Foot.*/, "")));
  const tall = nodes.map((node) => node.name === "Spine" ? { ...node, translation: [0, 100, 0] } : node);
  const limbs = Object.entries(namesOf(loadNodes(nodes).report)).filter(([bone]) => /Upper/.test(bone));
  assert.equal(loadNodes(tall, Object.fromEntries(limbs)).bones.hips, 0);
});
