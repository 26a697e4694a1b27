/* Inputs for every kernel. They are made with exact arithmetic, so every processor gets the same bits. */
#ifndef MESHLANE_VERIFY_WORKLOADS_H
#define MESHLANE_VERIFY_WORKLOADS_H

#include <float.h>

#include "arrays.h"

enum { POSITION, NORMAL, UV, TANGENT, JOINTS, WEIGHTS, TARGET, STREAMS };
enum { JOINT_COUNT = 4 };
static const uint32_t COMPONENTS[STREAMS] = {3, 3, 2, 4, 4, 4, 3};

typedef struct workload {
    pool memory;
    meshlane_mesh mesh;
    meshlane_stream streams[STREAMS];
    uint32_t *remap;
    size_t unique_count, decal_capacity, ray_count;
    float matrices[JOINT_COUNT][16], morph_weights[2], crease, cell;
    double tolerance, max_angle, mesh_to_world[16];
    meshlane_projector projectors[2];
    meshlane_bvh_ray ray;
    uint32_t switches[3]; /* for the options that are on or off */
    layout output;
} workload;

/* From -1 to 1. */
static inline float fraction(uint64_t *random) { return (float)below(random, 1 << 21) / (1 << 20) - 1; }

/* Parameters that every kernel accepts, for a mesh of `vertex_count` around the origin. */
static inline workload *workload_create(uint64_t *random, size_t vertex_count, layout output) {
    workload *work = malloc(sizeof *work);
    CHECK(work);
    *work = (workload){.mesh = {sizeof(meshlane_mesh), .vertex_count = vertex_count},
                       .output = output,
                       .morph_weights = {0.25f, -0.7f},
                       .crease = 0.6f,
                       .tolerance = 1e-3,
                       .max_angle = 1.2,
                       .ray = {sizeof(meshlane_bvh_ray), {0.1f, 0.2f, 3}, {0.02f, -0.01f, -1}, 0, MESHLANE_SIDE_BOTH}};
    for (size_t joint = 0; joint < JOINT_COUNT; joint++) {
        for (size_t at = 0; at < 16; at++) {
            work->matrices[joint][at] = (at % 5 == 0) + (at % 4 == 3 ? 0 : fraction(random) / 8);
        }
    }
    for (size_t at = 0; at < 16; at++) work->mesh_to_world[at] = work->matrices[1][at];
    work->projectors[0] = (meshlane_projector){sizeof(meshlane_projector), {0.1, 0.1, 0}, {0}, {0.3, 0.4, 1}, NULL};
    work->projectors[1] = (meshlane_projector){
        sizeof(meshlane_projector), {-0.2, 0.1, 0}, {0.1, 0.2, 0.3, 0.9}, {0.4, 0.3, 1}, work->mesh_to_world};
    work->unique_count = (vertex_count + 2) / 3;
    work->remap = pool_take(&work->memory, vertex_count * sizeof *work->remap, output.guard_first);
    for (size_t at = 0; at < vertex_count; at++) work->remap[at] = at % 3 ? below(random, at / 3 + 1) : at / 3;
    return work;
}

static inline void workload_finish(workload *work) {
    work->mesh.position = work->streams[POSITION];
    work->mesh.normal = work->streams[NORMAL];
    work->mesh.uv = work->streams[UV];
}

static inline void workload_destroy(workload *work) {
    pool_free(&work->memory);
    free(work);
}

/* A rough sheet of `side` x `side` vertices, with repeated columns to weld and a mirror seam in its texture. */
static inline workload *terrain(uint32_t side, layout shape) {
    uint64_t random = side;
    workload *work = workload_create(&random, side * side, shape);
    for (size_t stream = 0; stream < STREAMS; stream++) {
        const meshlane_stream_mut items = pool_stream(&work->memory, shape, side * side, COMPONENTS[stream]);
        for (uint32_t vertex = 0; vertex < side * side; vertex++) {
            const uint32_t row = vertex / side, column = vertex % side - (vertex % side % 16 == 5);
            const float x = 2.0f * column / side - 1, y = 2.0f * row / side - 1;
            uint64_t noise = mix((uint64_t)stream << 32 | (row * side + column));
            const float a = fraction(&noise), b = fraction(&noise), c = fraction(&noise);
            const float values[STREAMS][4] = {{x, y, a / side},
                                              {a / 4, b / 4, 1},
                                              {fabsf(x), y + a / side / 4},
                                              {1, a, b, c < 0 ? -1 : 1},
                                              {row % 4, column % 4, 2, 3},
                                              {0.5f, 0.25f + a / 4, 0.25f - a / 4, 0},
                                              {a, b, c}};
            for (size_t at = 0; at < COMPONENTS[stream]; at++) {
                memcpy(component_at(&items, vertex, at), &values[stream][at], sizeof(float));
            }
        }
        work->streams[stream] = readable(items);
    }
    work->ray_count = side * side < 5000 ? side * side : 5000;
    work->mesh.index_size = sizeof(uint32_t);
    work->decal_capacity = work->mesh.index_count = 6 * (side - 1) * (side - 1);
    uint32_t *indices = pool_take(&work->memory, work->mesh.index_count * sizeof *indices, shape.guard_first);
    for (uint32_t at = 0; at < work->mesh.index_count; at++) {
        const uint32_t cell = at / 6, corners[] = {0, 1, side + 1, 0, side + 1, side};
        indices[at] = cell + cell / (side - 1) + corners[at % 6];
    }
    work->mesh.indices = indices;
    workload_finish(work);
    return work;
}

/* One time in `odds`, an extreme or any bits at all. */
static inline float perhaps_odd(uint64_t *random, uint32_t odds, float usual) {
    const float extremes[] = {0, -0.0f, NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, FLT_MIN, 1e-45f, 1e-20f, 1e19f};
    if (below(random, odds)) return usual;
    if (below(random, 2)) return extremes[below(random, COUNT(extremes))];
    const uint32_t bits = below(random, 1ull << 32);
    memcpy(&usual, &bits, sizeof bits);
    return usual;
}

static inline layout any_layout(uint64_t *random) {
    layout shape = {MESHLANE_FORMAT_F32};
    shape.planar = below(random, 2);
    shape.guard_first = below(random, 4) == 0;
    if (below(random, 5) == 0) shape.format = below(random, MESHLANE_FORMAT_SNORM16 + 1);
    if (below(random, 2) == 0) shape.padding = below(random, 24);
    return shape;
}

static inline void fill_with_anything(workload *work, uint64_t *random, size_t stream, uint32_t odds) {
    const float scales[] = {1, 1, 1, 1, 1, 1e-38f, 1e-20f, 1e-10f, 1e10f, 1e19f, 3e38f};
    const float scale = scales[below(random, COUNT(scales))];
    const bool coarse = below(random, 2);
    const layout shape = any_layout(random);
    const meshlane_stream_mut items = pool_stream(&work->memory, shape, work->mesh.vertex_count, COMPONENTS[stream]);
    for (size_t at = 0; at < work->mesh.vertex_count * COMPONENTS[stream]; at++) {
        uint32_t bits = below(random, stream == JOINTS ? JOINT_COUNT : coarse ? 3 : 1ull << 32);
        if (shape.format == MESHLANE_FORMAT_F32) {
            const float usual = stream == JOINTS ? bits : (coarse ? bits / 4.0f - 0.25f : fraction(random)) * scale;
            const float value = perhaps_odd(random, stream == JOINTS ? 10000 : odds, usual);
            memcpy(&bits, &value, sizeof bits);
        }
        memcpy(component_at(&items, at / COMPONENTS[stream], at % COMPONENTS[stream]), &bits,
               format_size(shape.format));
    }
    work->streams[stream] = readable(items);
}

static inline void index_with_anything(workload *work, uint64_t *random) {
    meshlane_mesh *mesh = &work->mesh;
    mesh->index_size = 2 * below(random, 3);
    if (!mesh->index_size) return;
    mesh->index_count = 3 * below(random, 2 * mesh->vertex_count + 1);
    mesh->index_count += below(random, 40) == 0;
    char *indices = pool_take(&work->memory, mesh->index_count * mesh->index_size, below(random, 2));
    const uint32_t reach = below(random, 2) ? 5 : 1 << 30, faulty = below(random, 20 * mesh->index_count + 1);
    const bool fan = below(random, 8) == 0;
    for (uint32_t at = 0; at < mesh->index_count; at++) {
        uint32_t index =
            fan && at % 3 == 0 ? 0 : (at / 6 + below(random, reach)) % (mesh->vertex_count + !mesh->vertex_count);
        if (at == faulty) index = below(random, 2) ? mesh->vertex_count : below(random, 1ull << 32);
        memcpy(indices + at * mesh->index_size, &index, mesh->index_size);
    }
    mesh->indices = indices;
}

static inline void disturb_parameters(workload *work, uint64_t *random) {
#define DISTURB(value, odds) ((value) = perhaps_odd(random, odds, (float)(value)))
    for (size_t at = 0; at < 16; at++) {
        for (size_t joint = 0; joint < JOINT_COUNT; joint++) DISTURB(work->matrices[joint][at], 100);
        DISTURB(work->mesh_to_world[at], 100);
    }
    for (size_t at = 0; at < 3; at++) {
        meshlane_projector *projector = &work->projectors[at % 2];
        DISTURB(projector->position[at], 20), DISTURB(projector->orientation[at], 20), DISTURB(projector->size[at], 10);
        DISTURB(work->ray.origin[at], 10), DISTURB(work->ray.direction[at], 10),
            DISTURB(work->morph_weights[at % 2], 10);
        work->switches[at] = below(random, 2);
    }
    work->cell = below(random, 2) ? 0.01f : 0;
    work->tolerance = below(random, 4) / 8.0;
    DISTURB(work->cell, 6), DISTURB(work->tolerance, 4), DISTURB(work->crease, 4), DISTURB(work->max_angle, 6);
    DISTURB(work->ray.max_distance, 6);
#undef DISTURB
}

/* Arbitrary numbers, indices, formats and strides. Most are accepted, so that the kernels' bodies run. */
static inline workload *arbitrary(uint64_t seed) {
    uint64_t random = mix(seed);
    const size_t most = seed % 1000 == 999 ? 150000 : seed % 20 == 19 ? 3000 : 80;
    size_t vertex_count = below(&random, most);
    if (below(&random, 4)) vertex_count -= vertex_count % 3;
    workload *work = workload_create(&random, vertex_count, any_layout(&random));
    const uint32_t odds[] = {2, 20, 300, 1 << 30};
    for (size_t stream = 0; stream < STREAMS; stream++) {
        fill_with_anything(work, &random, stream, odds[below(&random, COUNT(odds))]);
    }
    index_with_anything(work, &random);
    disturb_parameters(work, &random);
    /* Arbitrary triangles overlap, so each ray tries them all. */
    work->ray_count = vertex_count < 20 ? vertex_count : 20;
    work->decal_capacity = below(&random, 12 * vertex_count + 1);
    if (vertex_count && below(&random, 8) == 0) {
        const uint32_t stray = below(&random, 2) ? MESHLANE_UNUSED : work->unique_count;
        work->remap[below(&random, vertex_count)] = stray;
    }
    if (below(&random, 20) == 0) {
        /* A shorter stride stays inside the array, and the others cannot describe memory at all. */
        meshlane_stream *stream = &work->streams[below(&random, STREAMS)];
        const size_t strides[] = {0, below(&random, stream->stride), SIZE_MAX, SIZE_MAX / 2};
        stream->stride = strides[below(&random, COUNT(strides))];
    }
    workload_finish(work);
    return work;
}

#endif
