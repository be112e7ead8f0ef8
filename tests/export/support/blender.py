"""Imports each file of a job list, and writes where its bones are at every frame, in glTF's space."""
import json
import sys

import bpy
import numpy
from mathutils import Matrix

# Blender 3.4's glTF importer uses an alias that NumPy 1.24 removed.
numpy.bool = bool

Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


def play_only_ours():
    """The importer puts each of a file's animations on a track of its own, and plays the first."""
    for thing in bpy.data.objects:
        data = thing.animation_data
        for track in data.nla_tracks if data else []:
            if track.name == "Posewire":
                data.action = track.strips[0].action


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


def read(path, rate, frames):
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = rate
    if path.endswith(".bvh"):
        # The importer opens files in a mode that Python 3.11 removed.
        from io_anim_bvh import import_bvh
        import_bvh.open = lambda name, mode: open(name, mode.replace("U", ""))
        bpy.ops.import_anim.bvh(filepath=path)
        first = 1
    else:
        bpy.ops.import_scene.gltf(filepath=path)
        play_only_ours()
        first = 0
    poses = []
    for frame in range(frames):
        scene.frame_set(first + frame)
        poses.append(transforms())
    return poses


jobs, answer = sys.argv[sys.argv.index("--") + 1:]
with open(jobs) as given, open(answer, "w") as out:
    json.dump([read(**job) for job in json.load(given)], out)
