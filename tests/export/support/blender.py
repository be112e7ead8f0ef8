"""For each line of stdin, imports the files of its jobs and writes where their bones are at every frame, in glTF's space.

A job with `look` also gets the vertices at that frame, and what else the file brought.
"""
import gc
import json
import sys

import bpy
import numpy
from io_scene_gltf2.blender.imp.gltf2_blender_animation import BlenderAnimation
from mathutils import Matrix

# Blender 3.4's glTF importer uses an alias that NumPy 1.24 removed.
numpy.bool = bool

# The importers make millions of small objects, and the process is short.
gc.disable()

Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


def import_glb(path):
    """Makes an action of our animation alone, and plays it. A model may have dozens of its own."""
    BlenderAnimation.anim = anim_if_ours
    bpy.ops.import_scene.gltf(filepath=path)
    for thing in bpy.data.objects:
        data = thing.animation_data
        for track in data.nla_tracks if data else []:
            data.action = track.strips[0].action


def anim_if_ours(gltf, index, anim=BlenderAnimation.anim):
    if gltf.data.animations[index].name == "Posewire":
        anim(gltf, index)


def show_meshes(shown):
    """Blender skins every mesh that is shown at every frame, which would take most of the time."""
    for thing in bpy.data.objects:
        for modifier in thing.modifiers:
            modifier.show_viewport = shown


def transforms():
    matrices = {thing.name: thing.matrix_world for thing in bpy.data.objects}
    for thing in bpy.data.objects:
        for bone in thing.pose.bones if thing.pose else []:
            matrices[bone.name] = thing.matrix_world @ bone.matrix
    found = {}
    for name, matrix in matrices.items():
        position, (w, x, y, z), _ = (Y_UP @ matrix).decompose()
        found[name] = [*position, x, y, z, w]
    return found


def vertices_of(mesh):
    local = numpy.empty(3 * len(mesh.data.vertices), numpy.float32)
    mesh.data.vertices.foreach_get("co", local)
    matrix = numpy.array(Y_UP @ mesh.matrix_world)
    return (local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).tolist()


def contents():
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [thing.evaluated_get(graph) for thing in bpy.data.objects if thing.type == "MESH"]
    return {
        "vertices": [vertex for mesh in meshes for vertex in vertices_of(mesh)],
        "armatures": len(bpy.data.armatures),
        "actions": [action.name for action in bpy.data.actions],
        "images": [list(image.size) for image in bpy.data.images],
        "shapes": [block.name for key in bpy.data.shape_keys for block in key.key_blocks[1:]],
        "rate": bpy.context.scene.render.fps,
    }


def read(path, rate, frames, look=None):
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = rate
    if path.endswith(".bvh"):
        # The importer opens files in a mode that Python 3.11 removed.
        from io_anim_bvh import import_bvh
        import_bvh.open = lambda name, mode: open(name, mode.replace("U", ""))
        bpy.ops.import_anim.bvh(filepath=path)
        first = 1
    elif path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, use_image_search=False)
        first = 1
    else:
        import_glb(path)
        first = 0
    poses = []
    show_meshes(False)
    for frame in range(frames):
        scene.frame_set(first + frame)
        poses.append(transforms())
    if look is None:
        return {"poses": poses}
    show_meshes(True)
    scene.frame_set(first + look)
    return {"poses": poses, **contents()}


for line in sys.stdin:
    request = json.loads(line)
    with open(request["answer"], "w") as out:
        out.write(json.dumps([read(**job) for job in request["jobs"]]))
    print("\nANSWERED", flush=True)
