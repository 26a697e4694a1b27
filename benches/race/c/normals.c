/* Vertex normals as an engine programmer would write them. */
#include "mesh.h"

INLINE void normals(mesh m, size_t step, size_t plane) {
    const float *restrict position = m.vertices;
    float *restrict normal = m.vertices + 3 * plane;
    for (size_t i = 0; i < m.vertex_count; i++) store(normal + i * step, plane, (vec3){0, 0, 0});
    for (size_t i = 0; i < m.index_count; i += 3) {
        size_t a = m.indices[i] * step, b = m.indices[i + 1] * step, c = m.indices[i + 2] * step;
        vec3 origin = load(position + a, plane);
        vec3 face = cross(sub(load(position + b, plane), origin), sub(load(position + c, plane), origin));
        store(normal + a, plane, add(load(normal + a, plane), face));
        store(normal + b, plane, add(load(normal + b, plane), face));
        store(normal + c, plane, add(load(normal + c, plane), face));
    }
    for (size_t i = 0; i < m.vertex_count; i++)
        store(normal + i * step, plane, normalize(load(normal + i * step, plane)));
}

void ENTRY(normals)(const mesh *m) { m->plane ? normals(*m, 1, m->plane) : normals(*m, 8, 1); }
