/* Tangents and decals as an engine programmer would write them. */
#include "mesh.h"

INLINE void tangents(mesh m, size_t step, size_t plane, vec3 *restrict sums, float *restrict out, size_t out_step) {
    const float *position = m.vertices, *normal = position + 3 * plane, *u = position + 6 * plane, *v = u + plane;
    memset(sums, 0, m.vertex_count * 2 * sizeof *sums);
    for (size_t i = 0; i < m.index_count; i += 3) {
        size_t a = m.indices[i] * step, b = m.indices[i + 1] * step, c = m.indices[i + 2] * step;
        vec3 origin = load(position + a, plane);
        vec3 first = sub(load(position + b, plane), origin), second = sub(load(position + c, plane), origin);
        float u1 = u[b] - u[a], v1 = v[b] - v[a], u2 = u[c] - u[a], v2 = v[c] - v[a];
        float determinant = u1 * v2 - u2 * v1;
        if (determinant == 0) continue;
        float inverse = 1 / determinant;
        vec3 along_u = scale(sub(scale(first, v2), scale(second, v1)), inverse);
        vec3 along_v = scale(sub(scale(second, u1), scale(first, u2)), inverse);
        for (int side = 0; side < 3; side++) {
            vec3 *sum = sums + 2 * (size_t)m.indices[i + side];
            sum[0] = add(sum[0], along_u);
            sum[1] = add(sum[1], along_v);
        }
    }
    for (size_t i = 0; i < m.vertex_count; i++) {
        vec3 n = load(normal + i * step, plane), t = sums[2 * i];
        store(out + i * out_step, plane, normalize(sub(t, scale(n, dot(n, t)))));
        out[i * out_step + 3 * plane] = dot(cross(n, t), sums[2 * i + 1]) < 0 ? -1.0f : 1.0f;
    }
}

/* `sums` has room for six floats a vertex. `out` is planar or packed, as the mesh is planar or interleaved. */
void ENTRY(tangents)(const mesh *m, vec3 *sums, float *out) {
    m->plane ? tangents(*m, 1, m->plane, sums, out, 1) : tangents(*m, 8, 1, sums, out, 4);
}

typedef struct {
    float box[3];
    vec3 position, normal;
} corner;

INLINE int cut(const corner *in, int count, corner *out, int axis, float sign) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const corner *from = in + i, *to = in + (i + 1 == count ? 0 : i + 1);
        float start = from->box[axis] * sign - 0.5f, end = to->box[axis] * sign - 0.5f;
        if (start <= 0) out[kept++] = *from;
        if ((start > 0) != (end > 0)) {
            float share = start / (start - end);
            corner *point = out + kept++;
            for (int c = 0; c < 3; c++) point->box[c] = from->box[c] + (to->box[c] - from->box[c]) * share;
            point->position = add(from->position, scale(sub(to->position, from->position), share));
            point->normal = add(from->normal, scale(sub(to->normal, from->normal), share));
        }
    }
    return kept;
}

INLINE size_t decal(mesh m, size_t step, size_t plane, const float *restrict rows, float *restrict out) {
    size_t written = 0;
    for (size_t i = 0; i < m.index_count; i += 3) {
        const float *at[3];
        vec3 position[3];
        float box[3][3];
        int outside = 0;
        for (int side = 0; side < 3; side++)
            position[side] = load(at[side] = m.vertices + m.indices[i + side] * step, plane);
        /* Most triangles are rejected on the first axis, before the others are computed. */
        for (int axis = 0; axis < 3 && !outside; axis++) {
            float *d = box[axis];
            for (int side = 0; side < 3; side++)
                d[side] = dot(load(rows + 4 * axis, 1), position[side]) + rows[4 * axis + 3];
            outside = (d[0] > 0.5f && d[1] > 0.5f && d[2] > 0.5f) || (d[0] < -0.5f && d[1] < -0.5f && d[2] < -0.5f);
        }
        if (outside) continue;
        corner polygon[10], half[10];
        int count = 3;
        for (int side = 0; side < 3; side++) {
            polygon[side] =
                (corner){{box[0][side], box[1][side], box[2][side]}, position[side], load(at[side] + 3 * plane, plane)};
        }
        for (int axis = 0; axis < 3; axis++) {
            if (fabsf(box[axis][0]) <= 0.5f && fabsf(box[axis][1]) <= 0.5f && fabsf(box[axis][2]) <= 0.5f) continue;
            count = cut(half, cut(polygon, count, half, axis, 1), polygon, axis, -1);
        }
        for (int last = 2; last < count; last++) {
            for (int side = 0; side < 3; side++) {
                const corner *point = polygon + (side ? last - 2 + side : 0);
                float *vertex = out + 8 * written++;
                store(vertex, 1, point->position);
                store(vertex + 3, 1, point->normal);
                vertex[6] = point->box[0] + 0.5f, vertex[7] = point->box[1] + 0.5f;
            }
        }
    }
    return written;
}

/* `rows` maps a position into a box from -0.5 to 0.5. Writes interleaved vertices to `out`, and returns their count. */
size_t ENTRY(decal)(const mesh *m, const float *rows, float *out) {
    return m->plane ? decal(*m, 1, m->plane, rows, out) : decal(*m, 8, 1, rows, out);
}
