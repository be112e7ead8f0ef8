"""Imports each FBX file of a job list, and writes its joints and vertices at some times, in glTF's space.

A job with `export` also has the file written again by Blender, to that path.
"""
import json
import sys

import bpy
from mathutils import Matrix

Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


def snapshot():
    joints, vertices, graph = {}, [], bpy.context.evaluated_depsgraph_get()
    for thing in bpy.data.objects:
        world = Y_UP @ thing.matrix_world
        for bone in thing.pose.bones if thing.pose else []:
            joints[bone.name] = list(world @ bone.head)
        if thing.type == "MESH":
            vertices += [list(world @ vertex.co) for vertex in thing.evaluated_get(graph).data.vertices]
    return {"joints": joints, "vertices": vertices}


def read(path, times, export=None):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0, use_image_search=False)
    scene, snapshots = bpy.context.scene, []
    start = min((action.frame_range[0] for action in bpy.data.actions), default=0)
    for time in times:
        frame = start + time * scene.render.fps / scene.render.fps_base
        scene.frame_set(int(frame), subframe=frame % 1)
        snapshots.append(snapshot())
    if export:
        scene.frame_start, scene.frame_end = int(start), scene.frame_current
        bpy.ops.export_scene.fbx(
            filepath=export, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0
        )
    return snapshots


jobs, answer = sys.argv[sys.argv.index("--") + 1:]
with open(jobs) as given, open(answer, "w") as out:
    json.dump([read(**job) for job in json.load(given)], out)
