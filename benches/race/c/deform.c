/* Skinning, morphs, bounds and transforms as an engine programmer would write them. */
#include "mesh.h"

/* One SSE or NEON register. */
typedef float quad __attribute__((vector_size(16), aligned(4)));

typedef struct {
    const quad (*matrices)[4];
    const void *joints, *weights;
    /* 0: four u16 joints and f32 weights for each vertex. Otherwise four u8 joints and UNORM8 weights. */
    int packed;
} rig;

INLINE void skin(mesh m, size_t step, size_t plane, rig r, int packed, int normals, float *restrict out) {
    for (size_t i = 0; i < m.vertex_count; i++) {
        quad columns[4];
        for (int k = 0; k < 4; k++) {
            size_t at = 4 * i + k;
            const quad *matrix =
                r.matrices[packed ? ((const uint8_t *)r.joints)[at] : ((const uint16_t *)r.joints)[at]];
            float weight = packed ? ((const uint8_t *)r.weights)[at] * (1.0f / 255) : ((const float *)r.weights)[at];
            for (int c = 0; c < 4; c++) columns[c] = k ? columns[c] + matrix[c] * weight : matrix[c] * weight;
        }
        vec3 p = load(m.vertices + i * step, plane);
        quad moved = columns[0] * p.x + columns[1] * p.y + columns[2] * p.z + columns[3];
        store(out + i * step, plane, (vec3){moved[0], moved[1], moved[2]});
        if (!normals) continue;
        vec3 n = load(m.vertices + i * step + 3 * plane, plane);
        quad turned = columns[0] * n.x + columns[1] * n.y + columns[2] * n.z, squares = turned * turned;
        turned = turned / sqrtf(squares[0] + squares[1] + squares[2]);
        store(out + i * step + 3 * plane, plane, (vec3){turned[0], turned[1], turned[2]});
    }
}

INLINE void skin_in_layout(const mesh *m, const rig *r, int packed, int normals, float *out) {
    m->plane ? skin(*m, 1, m->plane, *r, packed, normals, out) : skin(*m, 8, 1, *r, packed, normals, out);
}

/* `out` is laid out as the mesh is. */
void ENTRY(skin)(const mesh *m, const rig *r, int normals, float *out) {
    if (!normals) skin_in_layout(m, r, 0, 0, out);
    else if (r->packed) skin_in_layout(m, r, 1, 1, out);
    else skin_in_layout(m, r, 0, 1, out);
}

/* Every array has `count` floats, in one order. */
void ENTRY(morphs)(const float *base, const float *const *targets, const float *weights, size_t target_count,
                   size_t count, float *restrict out) {
    memcpy(out, base, count * sizeof *out);
    for (size_t t = 0; t < target_count; t++) {
        const float *restrict target = targets[t], weight = weights[t];
        if (weight == 0) continue;
        for (size_t i = 0; i < count; i++) out[i] += target[i] * weight;
    }
}

INLINE float lesser(float a, float b) { return a < b ? a : b; }
INLINE float greater(float a, float b) { return a > b ? a : b; }

INLINE void bounds(mesh m, size_t step, size_t plane, vec3 *box) {
    vec3 min = {INFINITY, INFINITY, INFINITY}, max = scale(min, -1);
    for (size_t i = 0; i < m.vertex_count; i++) {
        vec3 p = load(m.vertices + i * step, plane);
        min = (vec3){lesser(min.x, p.x), lesser(min.y, p.y), lesser(min.z, p.z)};
        max = (vec3){greater(max.x, p.x), greater(max.y, p.y), greater(max.z, p.z)};
    }
    box[0] = min, box[1] = max;
}

void ENTRY(bounds)(const mesh *m, vec3 *box) { m->plane ? bounds(*m, 1, m->plane, box) : bounds(*m, 8, 1, box); }

INLINE void transform(mesh m, size_t step, size_t plane, const float *restrict matrix, float *restrict out) {
    vec3 x = load(matrix, 1), y = load(matrix + 4, 1), z = load(matrix + 8, 1), offset = load(matrix + 12, 1);
    for (size_t i = 0; i < m.vertex_count; i++) {
        vec3 p = load(m.vertices + i * step, plane);
        store(out + i * step, plane, add(add(add(scale(x, p.x), scale(y, p.y)), scale(z, p.z)), offset));
    }
}

void ENTRY(transform)(const mesh *m, const float *matrix, float *out) {
    m->plane ? transform(*m, 1, m->plane, matrix, out) : transform(*m, 8, 1, matrix, out);
}
