// What each of the scorers' figures means, and the range in which it should lie.

export type Goal = readonly [min: number, max: number];
/** Each figure's meaning, and its goal live and for a whole file. */
export type Goals = Readonly<Record<string, readonly [meaning: string, live: Goal, whole?: Goal]>>;
export const upTo = (max: number): Goal => [0, max];

export const SENSOR_GOALS: Goals = {
  covered: ["share of frames with a person that got a pose", [0.99, 1]],
  armDeg: ["arm direction against the sensor's, median", upTo(2.5), upTo(2)],
  armDeg95: ["the same, 95th percentile", upTo(9), upTo(8)],
  legDeg: ["leg direction against the sensor's, median", upTo(6.5)],
  legDeg95: ["the same, 95th percentile", upTo(22)],
  lagMs: ["delay added", upTo(25), [-6, 6]],
  jitter: ["shake left, as a share of the sensor's", upTo(0.55), upTo(0.25)],
  popsPct: ["steps in which a limb or hand twists over 45°", upTo(0.3), upTo(0.1)],
  hingeDeg: ["elbows and knees folding off their hinge", upTo(5)],
  trunkDeg: ["worst of hip turn, chest turn and lean, median", upTo(8)],
  wrungPct: ["frames with a joint twisted past a body's range", upTo(1)],
  slideCmS: ["speed of a planted foot", upTo(0.5), upTo(0.3)],
  hoverCm: ["a planted foot's distance from the floor, median", upTo(0.5)],
  sunkPct: ["frames with a foot over 1 cm into the floor", upTo(0)],
  travelX: ["the hips' sideways travel, as a share of the person's", [0.9, 1.1]],
  travelY: ["their rising and sinking", [0.85, 1.1]],
  travelZ: ["their travel in depth", [0.9, 1.1]],
};

export const MARKER_GOALS: Goals = {
  slideCmS: ["speed of a foot that truly stands still", upTo(0.5), upTo(0.3)],
  offFloorPct: ["such feet over 2.5 cm from the floor", upTo(3), upTo(2)],
  stuckPct: ["truly lifted feet that stay down", upTo(1)],
  hipsCm95: ["error in how far the hips have sunk, 95th percentile", upTo(9)],
  limbDeg: ["limb direction against the markers, median", upTo(10)],
};

export const isWithin = (value: number, [min, max]: Goal): boolean => value >= min && value <= max;
