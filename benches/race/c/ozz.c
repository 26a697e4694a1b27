/* Skinning by the method of ozz-animation's skinning job, for AVX2 with FMA. It blends four-lane matrix columns, takes
 * the last weight to be what the others leave of 1, and does not normalize. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef float quad __attribute__((vector_size(16), aligned(4)));

/* Vertices that all have one number of influences. Steps count floats. */
typedef struct {
    size_t vertex_count, influences;
    const quad (*matrices)[4];
    const uint16_t *joints;
    /* One fewer than the joints, for each vertex. */
    const float *weights;
    /* The position, the normal and the tangent. */
    const float *from[3];
    float *to[3];
    size_t step;
} skinning_job;

#define INLINE static inline __attribute__((always_inline))

INLINE quad turned(const quad columns[4], const float *vector) {
    return columns[0] * vector[0] + columns[1] * vector[1] + columns[2] * vector[2];
}

INLINE void store3(float *to, quad value) {
    memcpy(to, &value, 2 * sizeof(float));
    to[2] = value[2];
}

INLINE void skin(skinning_job job, size_t influences) {
    for (size_t i = 0, at = 0; i < job.vertex_count; i++, at += job.step) {
        const uint16_t *joints = job.joints + i * influences;
        const float *weights = job.weights + i * (influences - 1);
        quad columns[4], left = {1, 1, 1, 1};
#pragma GCC unroll 4
        for (size_t k = 0; k < influences; k++) {
            const quad *matrix = job.matrices[joints[k]];
            quad weight = k + 1 < influences ? (quad){weights[k], weights[k], weights[k], weights[k]} : left;
            left -= weight;
            for (int c = 0; c < 4; c++) columns[c] = k ? columns[c] + matrix[c] * weight : matrix[c] * weight;
        }
        const float *p = job.from[0] + at;
        quad position = columns[3] + columns[0] * p[0] + columns[1] * p[1] + columns[2] * p[2];
        quad normal = turned(columns, job.from[1] + at), tangent = turned(columns, job.from[2] + at);
        store3(job.to[0] + at, position);
        store3(job.to[1] + at, normal);
        store3(job.to[2] + at, tangent);
    }
}

void ozz_style_skin(const skinning_job *job) {
    switch (job->influences) {
    case 1: skin(*job, 1); break;
    case 2: skin(*job, 2); break;
    case 3: skin(*job, 3); break;
    default: skin(*job, 4);
    }
}
