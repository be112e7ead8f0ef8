// Any number of one actor, in one draw call for each of its meshes. The actor is posed as each member in turn, and its
// joints' matrices go into a texture, from which the vertex shader skins each instance.
import * as THREE from "three";
import type { Pose } from "../../retarget/document.ts";
import type { Actor } from "./character-mesh.ts";

/** In texels, four to a matrix. Every WebGL 2 allows this width. */
const WIDTH = 2048;

const DECLARATIONS = `
uniform highp sampler2D crowdMatrices;
uniform int crowdStride;
attribute vec4 crowdJoints;
attribute vec4 crowdWeights;
attribute float tinted;
ivec2 crowdTexel(int slot) {
  int texel = 4 * (gl_InstanceID * crowdStride + slot);
  return ivec2(texel % ${WIDTH}, texel / ${WIDTH});
}
mat4 crowdJoint(int i) {
  ivec2 at = crowdTexel(int(crowdJoints[i]));
  return crowdWeights[i] * mat4(
    texelFetch(crowdMatrices, at, 0), texelFetch(crowdMatrices, at + ivec2(1, 0), 0),
    texelFetch(crowdMatrices, at + ivec2(2, 0), 0), texelFetch(crowdMatrices, at + ivec2(3, 0), 0));
}
void main() {
  mat4 crowdSkin = crowdJoint(0);
  if (crowdWeights.x < 1.0) crowdSkin += crowdJoint(1) + crowdJoint(2) + crowdJoint(3);
`;

/** A member's last slot holds a colour, for the vertices that have the attribute `tinted`. */
const TINT_CHUNK = `
#include <color_vertex>
vColor.rgb = mix(vColor.rgb, texelFetch(crowdMatrices, crowdTexel(crowdStride - 1), 0).rgb, tinted);
`;
const TINTS = [0x2f8fcf, 0x2fb59b, 0xe2a63c, 0xd9604f, 0x8a78d1, 0xd5d9e0, 0x6a9a4a].map((hex) => new THREE.Color(hex));

function tintOf(id: string): THREE.Color {
  let hash = 0;
  for (let i = 0; i < id.length; i++) hash = (31 * hash + id.charCodeAt(i)) >>> 0;
  return TINTS[hash % TINTS.length];
}

/** A node, with the inverse bind matrix of a skin that it moves. */
type Joint = readonly [node: THREE.Object3D, inverse?: THREE.Matrix4];

function matrixTexture(rows: number): THREE.DataTexture {
  return new THREE.DataTexture(new Float32Array(4 * WIDTH * rows), WIDTH, rows, THREE.RGBAFormat, THREE.FloatType);
}

export class InstancedSkinnedMesh {
  readonly object = Object.assign(new THREE.Group(), { name: "crowd" });
  readonly #actor: Actor;
  readonly #joints: Joint[] = [];
  readonly #meshes: THREE.Mesh<THREE.InstancedBufferGeometry, THREE.Material>[] = [];
  readonly #uniforms = { crowdMatrices: { value: matrixTexture(1) }, crowdStride: { value: 0 } };

  constructor(actor: Actor) {
    this.#actor = actor;
    const slots = new Map<object, number>();
    const slotOf = (joint: Joint): number => {
      const key = joint[1] ?? joint[0];
      if (!slots.has(key)) slots.set(key, this.#joints.push(joint) - 1);
      return slots.get(key)!;
    };
    actor.object.traverseVisible((node) => node instanceof THREE.Mesh && this.#add(node, slotOf));
    this.#uniforms.crowdStride.value = this.#joints.length + 1;
  }

  setPoses(poses: readonly Pose[]): void {
    const matrices = this.#uniforms.crowdMatrices,
      rows = Math.ceil(4 * (this.#joints.length + 1) * poses.length / WIDTH);
    if (rows > matrices.value.image.height) {
      matrices.value.dispose();
      matrices.value = matrixTexture(Math.ceil(1.25 * rows));
    }
    const floats = matrices.value.image.data as Float32Array, product = new THREE.Matrix4();
    let at = 0;
    for (const pose of poses) {
      this.#actor.setPose(pose);
      for (const [{ matrixWorld }, inverse] of this.#joints) {
        floats.set((inverse ? product.multiplyMatrices(matrixWorld, inverse) : matrixWorld).elements, at);
        at += 16;
      }
      tintOf(pose.id).toArray(floats, at);
      at += 16;
    }
    matrices.value.needsUpdate = this.object.visible = poses.length > 0;
    for (const { geometry } of this.#meshes) geometry.instanceCount = poses.length;
  }

  dispose(): void {
    this.object.removeFromParent();
    this.#uniforms.crowdMatrices.value.dispose();
    for (const { geometry, material, customDepthMaterial } of this.#meshes) {
      for (const held of [geometry, material, customDepthMaterial!]) held.dispose();
    }
    this.#actor.dispose();
  }

  #add(source: THREE.Mesh, slotOf: (joint: Joint) => number): void {
    const { attributes, index } = source.geometry, { skinIndex, skinWeight, position } = attributes;
    const skin = source instanceof THREE.SkinnedMesh && skinIndex && skinWeight ? source.skeleton : undefined;
    const joints = new Float32Array(4 * position.count), weights = joints.slice();
    for (let i = 0; i < joints.length; i++) {
      weights[i] = skin ? skinWeight.getComponent(i >> 2, i & 3) : Number(i % 4 === 0);
      if (weights[i] === 0) continue;
      const bone = skin ? skinIndex.getComponent(i >> 2, i & 3) : 0;
      joints[i] = slotOf(skin?.bones[bone] ? [skin.bones[bone], skin.boneInverses[bone]] : [source]);
    }
    const geometry = new THREE.InstancedBufferGeometry().setIndex(index)
      .setAttribute("crowdJoints", new THREE.BufferAttribute(joints, 4))
      .setAttribute("crowdWeights", new THREE.BufferAttribute(weights, 4));
    for (const name of ["position", "normal", "uv", "color", "tinted"]) {
      if (attributes[name]) geometry.setAttribute(name, attributes[name].clone());
    }
    geometry.instanceCount = 0;

    // A toon material comes second in its mesh's list as an outline, which a crowd goes without.
    const { color, map, side, vertexColors, alphaTest, transparent } = [source.material]
      .flat()[0] as THREE.MeshStandardMaterial;
    const paint = { color, map: map ?? null, side, vertexColors, alphaTest: transparent ? 0.5 : alphaTest };
    const material = new THREE.MeshLambertMaterial({ ...paint, flatShading: !attributes.normal });
    const mesh = new THREE.Mesh(geometry, this.#skinning(material, "tinted" in attributes));
    mesh.customDepthMaterial = this.#skinning(new THREE.MeshDepthMaterial());
    mesh.castShadow = true;
    mesh.frustumCulled = false;
    this.#meshes.push(mesh);
    this.object.add(mesh);
  }

  #skinning(material: THREE.Material, tinted = false): THREE.Material {
    material.customProgramCacheKey = () => `crowd ${tinted}`;
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, this.#uniforms);
      shader.vertexShader = shader.vertexShader.replace("void main() {", DECLARATIONS)
        .replace("#include <color_vertex>", tinted ? TINT_CHUNK : "$&")
        .replace("#include <skinnormal_vertex>", "objectNormal = mat3(crowdSkin) * objectNormal;")
        .replace("#include <skinning_vertex>", "transformed = (crowdSkin * vec4(transformed, 1.0)).xyz;");
    };
    return material;
  }
}
