# Generates Rigify's human, skins a tube to each deform bone, and exports it: blender -b -P rigify.py -- FOLDER
import sys

import bmesh
import bpy
from mathutils import Matrix

folder = sys.argv[-1]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.preferences.addon_enable(module="rigify")
bpy.ops.object.armature_human_metarig_add()
bpy.ops.pose.rigify_generate()
rig = bpy.context.object

body = bpy.data.objects.new("Body", bpy.data.meshes.new("Body"))
bpy.context.scene.collection.objects.link(body)
mesh = bmesh.new()
weights = mesh.verts.layers.deform.verify()
for bone in (bone for bone in rig.data.bones if bone.use_deform):
    group = body.vertex_groups.new(name=bone.name)
    radius = bone.length * (0.7 if "spine" in bone.name else 0.2)
    place = bone.matrix_local @ Matrix.Translation((0, bone.length / 2, 0)) @ Matrix.Rotation(1.5708, 4, "X")
    tube = bmesh.ops.create_cone(mesh, cap_ends=True, segments=8, radius1=radius, radius2=radius, depth=bone.length, matrix=place)
    for vertex in tube["verts"]:
        vertex[weights][group.index] = 1
mesh.to_mesh(body.data)
body.parent = rig
body.modifiers.new("Skin", "ARMATURE").object = rig

bpy.ops.object.select_all(action="DESELECT")
rig.select_set(True)
body.select_set(True)
for name, deform_only in (("all", False), ("deform", True)):
    bpy.ops.export_scene.gltf(filepath=f"{folder}/{name}.glb", use_selection=True, export_def_bones=deform_only)
