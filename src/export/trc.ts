// Joint positions as the markers of a Track Row Column file, which OpenSim reads. Its header has the number of frames,
// so the rows wait in a stash until the last is in.
import { SENSOR_RATE } from "../capture/frame.ts";
import { JOINT_NAMES } from "../capture/joints.ts";
import { quote } from "../errors.ts";
import { JointState, type RoomFrame, roundMetres, roundSeconds } from "../solve/room/frame.ts";
import { frameGaps } from "./even-rate.ts";
import { KeyBuffer, type Stash } from "./key-buffer.ts";
import { MAX_PEOPLE, tooManyPeople } from "./refusals.ts";
import { type ExportedFile, utf8 } from "./writer.ts";

/** A key is a frame's index, then each marker's x, y, z. */
const WIDTH = 1 + 3 * JOINT_NAMES.length;
const ROWS_PER_PIECE = 128;

function headerOf(frames: number, rate: number): string {
  const lines = [
    ["PathFileType", 4, "(X/Y/Z)", "posewire.trc"],
    "DataRate CameraRate NumFrames NumMarkers Units OrigDataRate OrigDataStartFrame OrigNumFrames".split(" "),
    [rate, rate, frames, JOINT_NAMES.length, "m", rate, 1, frames],
    ["Frame#", "Time", ...JOINT_NAMES.flatMap((name) => [name, "", ""])],
    ["", "", ...JOINT_NAMES.flatMap((_, i) => ["X", "Y", "Z"].map((axis) => axis + (i + 1)))],
    [],
  ];
  return lines.map((cells) => `${cells.join("\t")}\n`).join("");
}

/** From the person's first frame to their last. Where they or a joint were out of sight, its marker is NaN. */
function* trcText(keys: KeyBuffer, times: readonly number[], rate: number): Generator<string> {
  const first = keys.first[0], last = keys.last[0];
  let text = headerOf(last - first + 1, rate);
  for (let frame = first, key = 0; frame <= last; frame++) {
    const isSeen = keys.value(key) === frame;
    text += `${frame - first + 1}\t${times[frame]}`;
    for (let part = 1; part < WIDTH; part++) text += `\t${isSeen ? roundMetres(keys.value(key, part)) : NaN}`;
    text += "\n";
    if (isSeen) key++;
    if (frame < last && (frame + 1) % ROWS_PER_PIECE > 0) continue;
    yield text;
    text = "";
  }
}

/** A file for each person, or none if nobody is seen. With `isRaw`, the markers are the joints as they were sensed. */
export async function writeTrc(
  batches: AsyncIterable<readonly RoomFrame[]>,
  isRaw: boolean,
  stash: Stash,
): Promise<ExportedFile[]> {
  const times: number[] = [], takes = new Map<string, KeyBuffer>(), key = new Float32Array(WIDTH);
  for await (const frames of batches) {
    for (const { time, people } of frames) {
      // OpenSim refuses times that do not rise.
      if (roundSeconds(time) === times.at(-1)) continue;
      key[0] = times.push(roundSeconds(time)) - 1;
      for (const { id, raw, joints, states } of people.filter(({ isInView }) => isInView)) {
        states.forEach((state, joint) => {
          const isLost = isRaw ? raw[4 * joint + 3] === 0 : state === JointState.lost;
          for (let k = 0; k < 3; k++) key[1 + 3 * joint + k] = isLost ? NaN : (isRaw ? raw : joints)[4 * joint + k];
        });
        if (!takes.has(id)) takes.set(id, new KeyBuffer(WIDTH, stash));
        takes.get(id)!.add(key);
        if (takes.size > MAX_PEOPLE) throw tooManyPeople(quote(id), MAX_PEOPLE, "TRC", "joints");
      }
    }
  }
  const rate = times.length > 1 ? +(1 / frameGaps(times).usualMean).toFixed(3) : SENSOR_RATE;
  return [...takes].map(([id, keys]) => ({
    ...takes.size > 1 && { person: id },
    bytes: utf8(trcText(keys, times, rate)),
  }));
}
