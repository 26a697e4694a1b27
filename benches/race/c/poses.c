/* Sampling two clips, blending them and making joint matrices, one joint at a time, as an engine programmer would.
 * A clip's channels share their times, so it is searched once, and parents come before their children. */
#include "mesh.h"

typedef struct {
    float x, y, z, w;
} quat;

typedef struct {
    vec3 translation;
    quat rotation;
    vec3 scale;
} transform;

typedef struct {
    size_t key_count;
    const float *times;
    /* Key after key, one for each joint. */
    const transform *keys;
} clip;

/* The columns of an affine matrix. */
typedef struct {
    vec3 x, y, z, translation;
} affine;

typedef struct {
    size_t joint_count;
    /* -1 for a root, which hangs from `root`. */
    const int32_t *parents;
    const affine *inverse_binds;
    affine root;
} skeleton;

enum { MAX_JOINTS = 256 };

INLINE vec3 lerp(vec3 a, vec3 b, float t) { return add(a, scale(sub(b, a), t)); }
INLINE float quat_dot(quat a, quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

INLINE quat mixed(quat a, float of_a, quat b, float of_b) {
    return (quat){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b, a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b};
}

INLINE quat nlerp(quat a, quat b, float t) {
    quat q = mixed(a, 1 - t, b, quat_dot(a, b) < 0 ? -t : t);
    float inverse = 1 / sqrtf(quat_dot(q, q));
    return (quat){q.x * inverse, q.y * inverse, q.z * inverse, q.w * inverse};
}

INLINE quat slerp(quat a, quat b, float t) {
    float cosine = quat_dot(a, b);
    if (fabsf(cosine) > 0.9995f) return nlerp(a, b, t);
    float angle = acosf(fabsf(cosine)), inverse = 1 / sqrtf(1 - cosine * cosine);
    return mixed(a, sinf((1 - t) * angle) * inverse, b, copysignf(sinf(t * angle) * inverse, cosine));
}

static void sample(const clip *c, size_t joint_count, float time, transform *restrict pose) {
    size_t key = 0, end = c->key_count - 1;
    while (end - key > 1) {
        size_t middle = (key + end) / 2;
        if (c->times[middle] <= time) key = middle;
        else end = middle;
    }
    float t = fminf(fmaxf((time - c->times[key]) / (c->times[end] - c->times[key]), 0), 1);
    const transform *from = c->keys + key * joint_count, *to = c->keys + end * joint_count;
    for (size_t j = 0; j < joint_count; j++) {
        pose[j] = (transform){lerp(from[j].translation, to[j].translation, t),
                              slerp(from[j].rotation, to[j].rotation, t), lerp(from[j].scale, to[j].scale, t)};
    }
}

INLINE vec3 turn(const affine *m, vec3 v) { return add(add(scale(m->x, v.x), scale(m->y, v.y)), scale(m->z, v.z)); }

INLINE affine times(const affine *a, const affine *b) {
    return (affine){turn(a, b->x), turn(a, b->y), turn(a, b->z), add(turn(a, b->translation), a->translation)};
}

INLINE affine matrix_of(vec3 translation, quat q, vec3 s) {
    float xx = 2 * q.x * q.x, yy = 2 * q.y * q.y, zz = 2 * q.z * q.z, xy = 2 * q.x * q.y, xz = 2 * q.x * q.z;
    float yz = 2 * q.y * q.z, wx = 2 * q.w * q.x, wy = 2 * q.w * q.y, wz = 2 * q.w * q.z;
    return (affine){scale((vec3){1 - yy - zz, xy + wz, xz - wy}, s.x),
                    scale((vec3){xy - wz, 1 - xx - zz, yz + wx}, s.y),
                    scale((vec3){xz + wy, yz - wx, 1 - xx - yy}, s.z), translation};
}

/* Writes 16 numbers for each joint. `share` is the second clip's. */
void ENTRY(pose)(const skeleton *s, const clip clips[2], const float times_of[2], float share, float *restrict out) {
    transform a[MAX_JOINTS], b[MAX_JOINTS];
    affine worlds[MAX_JOINTS];
    sample(&clips[0], s->joint_count, times_of[0], a);
    sample(&clips[1], s->joint_count, times_of[1], b);
    for (size_t j = 0; j < s->joint_count; j++) {
        affine local = matrix_of(lerp(a[j].translation, b[j].translation, share),
                                 nlerp(a[j].rotation, b[j].rotation, share), lerp(a[j].scale, b[j].scale, share));
        worlds[j] = times(s->parents[j] < 0 ? &s->root : &worlds[s->parents[j]], &local);
        affine m = times(&worlds[j], &s->inverse_binds[j]);
        const vec3 columns[] = {m.x, m.y, m.z, m.translation};
        for (int c = 0; c < 4; c++) store(out + 16 * j + 4 * c, 1, columns[c]), out[16 * j + 4 * c + 3] = c == 3;
    }
}
