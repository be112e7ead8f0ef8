/**
 * `original`: in the model's own bone axes. `normalized`: as if every bone were unrotated in the T-pose. `godot`: the
 * same, for Godot's tracker, which ignores the root and knows only ARKit's blend shapes.
 */
export const VMC_MODES = ["original", "normalized", "godot"] as const;
export type VmcMode = typeof VMC_MODES[number];
