// Twin: src/kernels/twins/contacts.ts. The lanes are the four limbs, of which only the legs can be in contact.
import * as F from "../src/kernels/feet-layout";
import * as T from "../src/kernels/feet-tuning";
import * as L from "../src/kernels/layout";
import { groupAt, isFresh, poses, smoothed, stance } from "./buffers";
import { address, less, mulAdd, only, pick, read, readSplat, saturate, splat, write } from "./lanes";
import { Quat } from "./registers";

export function findContacts(first: i32, count: i32): void {
  for (let row = first; row < first + count; row++) {
    const sample = address(smoothed, row * L.SAMPLE_STRIDE), ankles = Quat.at(groupAt(sample, L.POINTS));
    const fresh = isFresh(sample), wasDown = fresh ? splat(0) : less(splat(0), read(stance, F.STANCE_DOWN));
    const low = less(ankles.y, pick(wasDown, splat(T.RELEASE_HEIGHT), splat(T.LOCK_HEIGHT)));
    const still = less(ankles.w, pick(wasDown, splat(T.RELEASE_DRIFT), splat(T.LOCK_DRIFT)));
    const down = only(i32x4(0, 0, -1, -1), only(low, still));
    const rate = pick(down, splat(1 / T.LOCK_SECONDS), splat(-1 / T.RELEASE_SECONDS));
    const contact = saturate(
      mulAdd(fresh ? splat(1) : readSplat(sample, L.ROW_CLOCK), rate, read(stance, F.STANCE_CONTACT)),
    );
    write(stance, F.STANCE_DOWN, only(down, splat(1)));
    write(stance, F.STANCE_CONTACT, contact);
    write(poses, row * L.POSE_STRIDE + L.POSE_CONTACTS, contact);
  }
}
