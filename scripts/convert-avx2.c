// The `convert` benchmark's arithmetic in native AVX2 with FMA, eight bodies to a vector, as a yardstick for the WASM.
// It is given every advantage: its data is already in lanes and stays so, and nothing is copied or checked.
// scripts/bench-native.ts compiles it with the layouts' constants, and checks its results.
#include <immintrin.h>
#include <stdio.h>
#include <time.h>

typedef __m256 F;
typedef struct { F x, y, z, w; } Q;
#define GROUPS (ITEMS / 8)
#define SPLAT _mm256_set1_ps

static float sensor[BONE_COUNT * SENSOR_STRIDE], plan[PLAN_LENGTH], opposite[BONE_COUNT];
static F bodies[GROUPS][BODY_STRIDE], places[GROUPS][TRANSFORM_STRIDE], fitted[GROUPS][FITTED_STRIDE];

static inline Q load(const F *at) { return (Q){at[0], at[1], at[2], at[3]}; }
static inline Q splat(const float *at) { return (Q){SPLAT(at[0]), SPLAT(at[1]), SPLAT(at[2]), SPLAT(at[3])}; }
static inline F dot(Q a, Q b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
static inline Q cross(Q a, Q b) { return (Q){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x, SPLAT(0)}; }

static inline Q multiply(Q a, Q b) {
  return (Q){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
             a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline Q normalize(Q a) {
  F k = 1 / _mm256_sqrt_ps(dot(a, a) + 1e-20f);
  return (Q){a.x * k, a.y * k, a.z * k, a.w * k};
}

static inline Q rotate(Q v, Q q) {
  Q t = cross(q, v), u = cross(q, t);
  return (Q){v.x + 2 * (q.w * t.x + u.x), v.y + 2 * (q.w * t.y + u.y), v.z + 2 * (q.w * t.z + u.z), SPLAT(0)};
}

static inline void apply(F *out, const float *matrix, Q q) {
  for (int i = 0; i < 4; i++) out[i] = matrix[i] * q.x + matrix[i + 4] * q.y + matrix[i + 8] * q.z + matrix[i + 12] * q.w;
}

__attribute__((noinline)) static void convert(void) {
  for (int group = 0; group < GROUPS; group++) {
    const F *body = bodies[group];
    Q level = load(places[group] + TRANSFORM_LEVEL), sensed[BONE_COUNT], mirrored[BONE_COUNT];
    level.w = SPLAT(0);
    for (int bone = 0; bone < TOES_BONE; bone++) {
      const float *entry = sensor + bone * SENSOR_STRIDE;
      if (entry[0] >= 0) {
        sensed[bone] = multiply(multiply(level, load(body + BODY_ORIENTATIONS + 4 * (int)entry[0])), splat(entry + SENSOR_OFFSET));
        continue;
      }
      Q from = load(body + 4 * (int)entry[1]), to = load(body + 4 * (int)entry[2]), parent = sensed[(int)entry[3]];
      Q wanted = normalize(rotate((Q){to.x - from.x, to.y - from.y, to.z - from.z, SPLAT(0)}, level));
      Q pointing = rotate(splat(entry + SENSOR_REST), parent), arc = cross(pointing, wanted);
      arc.w = 1 + dot(pointing, wanted);
      sensed[bone] = multiply(normalize(arc), parent);
    }
    for (int bone = 0; bone < BONE_COUNT; bone++) {
      Q q = sensed[(int)opposite[bone < TOES_BONE ? bone : bone - 2]];
      mirrored[bone] = (Q){q.x, -q.y, -q.z, q.w};
    }
    Q root = load(places[group] + TRANSFORM_POINTS);
    apply(fitted[group], plan + PLAN_HIPS, (Q){-root.x, root.y, root.z, SPLAT(1)});
    for (int bone = 0; bone < (int)plan[PLAN_COUNTS]; bone++) {
      const float *entry = plan + PLAN_BONES + bone * PLAN_BONE_STRIDE;
      Q q = mirrored[(int)entry[1]];
      if (entry[2] >= 0) {
        Q above = mirrored[(int)entry[2]];
        q = multiply((Q){above.x, above.y, above.z, -above.w}, q);
      }
      apply(fitted[group] + FITTED_ROTATIONS + 4 * (int)entry[0], entry + 4, q);
    }
  }
}

/** Moves rows of `stride` floats between a file and lanes. */
static void transfer(F *lanes, int stride, int reading) {
  for (int row = 0; row < ITEMS; row++) {
    for (int i = 0; i < stride; i++) {
      float *value = (float *)&lanes[row / 8 * stride + i] + row % 8;
      if (reading) fread(value, 4, 1, stdin);
      else fwrite(value, 4, 1, stdout);
    }
  }
}

/** Reads the tables, the plan, the bodies and their places. Writes the best nanoseconds per body, then the poses. */
int main(void) {
  fread(sensor, sizeof sensor, 1, stdin);
  fread(opposite, sizeof opposite, 1, stdin);
  fread(plan, sizeof plan, 1, stdin);
  transfer(bodies[0], BODY_STRIDE, 1);
  transfer(places[0], TRANSFORM_STRIDE, 1);
  float best = 1e9;
  for (int round = 0; round < 15; round++) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int run = 0; run < 300; run++) convert();
    clock_gettime(CLOCK_MONOTONIC, &end);
    float each = ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / (300.0 * ITEMS);
    if (each < best) best = each;
  }
  fwrite(&best, 4, 1, stdout);
  transfer(fitted[0], FITTED_STRIDE, 0);
}
