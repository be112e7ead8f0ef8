// A file's nodes as a stick figure, for a rig that cannot be put on the stage until its bones are known.
import { fileIndex } from "../../rig/read/source.ts";
import { type Rig, worldTransforms } from "../../rig/rig.ts";
import { element } from "../dom.ts";

const WIDTH = 760, HEIGHT = 320, MARGIN = 16;

/** `light` takes a node's index in the file. */
export function skeletonDiagram(nodes: Rig["nodes"]): { diagram: Element; light(node: number | undefined): void } {
  const diagram = element("canvas", { width: WIDTH, height: HEIGHT, role: "img", ariaLabel: "The model's skeleton" });
  const positions = worldTransforms(nodes).map(({ position }) => position), pen = diagram.getContext("2d")!;
  const axes = [0, 1, 2].map((axis) => {
    const values = positions.map((position) => position[axis]).sort((a, b) => a - b);
    return { axis, middle: (values[0] + values.at(-1)!) / 2, extent: values.at(-1)! - values[0] };
  });
  // Seen along the axis in which it is thinnest, which for a body is from the front or the back.
  const depth = axes.reduce((thinnest, each) => each.extent <= thinnest.extent ? each : thinnest);
  const [across, up] = [[axes[2], axes[1]], [axes[0], axes[2]], [axes[0], axes[1]]][depth.axis];
  const scale = Math.min((WIDTH - 2 * MARGIN) / across.extent, (HEIGHT - 2 * MARGIN) / (up.extent || 1));
  const pointOf = (node: number): [number, number] => [
    WIDTH / 2 + scale * (positions[node][across.axis] - across.middle),
    HEIGHT / 2 - scale * (positions[node][up.axis] - up.middle),
  ];

  function draw(isDrawn: (node: number) => boolean, colour: string, radius: number): void {
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: radius / 1.5 }).beginPath();
    nodes.forEach(({ parent }, node) => {
      const [x, y] = pointOf(node);
      if (isDrawn(node)) pen.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, radius);
      if (parent < 0 || !isDrawn(parent)) return;
      pen.moveTo(x, y);
      pen.lineTo(...pointOf(parent));
    });
    pen.fill();
    pen.stroke();
  }

  function light(lit: number | undefined): void {
    pen.clearRect(0, 0, WIDTH, HEIGHT);
    draw(() => true, "#9aa4b6", 2);
    draw((node) => fileIndex(nodes, node) === lit, "#ff3df2", 7);
  }

  light(undefined);
  return { diagram, light };
}
