/* Every kernel of the C ABI as a function from a workload to a status and a hash of what it wrote. */
#ifndef MESHLANE_VERIFY_KERNELS_H
#define MESHLANE_VERIFY_KERNELS_H

#include "host.h"
#include "workloads.h"

typedef struct call {
    meshlane_context *context;
    const workload *work;
    const meshlane_mesh *mesh;
    size_t vertices, corners;
    pool memory;
    size_t output_count;
    struct output {
        meshlane_stream_mut stream;
        size_t count;
    } outputs[6];
    uint64_t hash; /* of results that are not streams */
} call;

static inline const meshlane_stream_mut *output_as(call *c, layout shape, size_t count, uint32_t components) {
    CHECK(c->output_count < COUNT(c->outputs));
    c->outputs[c->output_count] = (struct output){pool_stream(&c->memory, shape, count, components), count};
    return &c->outputs[c->output_count++].stream;
}

static inline const meshlane_stream_mut *output(call *c, size_t count, uint32_t components) {
    return output_as(c, c->work->output, count, components);
}

/* Room for `count` numbers of four bytes. */
static inline void *words(call *c, size_t count) {
    return output_as(c, (layout){MESHLANE_FORMAT_U32}, count, 1)->component[0];
}

#define NORMAL_OPTIONS \
    &(meshlane_normal_options) { sizeof(meshlane_normal_options), c->work->switches[0] }
#define TANGENT_OPTIONS                                                                                       \
    &(meshlane_tangent_options) {                                                                             \
        sizeof(meshlane_tangent_options), c->work->switches[0], c->work->switches[1] * MESHLANE_RAW_TANGENTS, \
            c->work->switches[2]                                                                              \
    }

static meshlane_status vertex_normals(call *c) {
    return meshlane_vertex_normals(c->context, c->mesh, NORMAL_OPTIONS, output(c, c->vertices, 3));
}

static meshlane_status flat_normals(call *c) {
    return meshlane_flat_normals(c->context, c->mesh, output(c, c->corners, 3));
}

static meshlane_status creased_normals(call *c) {
    const meshlane_crease_options options = {sizeof options, c->work->cell};
    return meshlane_creased_normals(c->context, c->mesh, c->work->crease, &options, output(c, c->corners, 3));
}

static meshlane_status vertex_tangents(call *c) {
    return meshlane_vertex_tangents(c->context, c->mesh, TANGENT_OPTIONS, output(c, c->vertices, 4));
}

static meshlane_status mikktspace_tangents(call *c) {
    return meshlane_mikktspace_tangents(c->context, c->mesh, TANGENT_OPTIONS, output(c, c->corners, 4));
}

static meshlane_status weld(call *c, meshlane_weld_options options, size_t stream_count) {
    size_t unique_count = 0;
    options.struct_size = sizeof options;
    const meshlane_status status = meshlane_weld(c->context, c->work->streams, stream_count, c->vertices, &options,
                                                 words(c, c->vertices), &unique_count);
    c->hash = unique_count;
    return status;
}

static meshlane_status weld_exactly(call *c) { return weld(c, (meshlane_weld_options){0}, 3); }

static meshlane_status weld_on_a_grid(call *c) {
    const meshlane_weld_options options = {.tolerance = c->work->tolerance,
                                           .indices = c->mesh->indices,
                                           .index_count = c->mesh->index_count,
                                           .index_size = c->mesh->index_size};
    return weld(c, options, 2);
}

static meshlane_status weld_by_distance(call *c) {
    const meshlane_weld_options options = {.rule = MESHLANE_WELD_DISTANCE, .tolerance = c->work->tolerance};
    return weld(c, options, 1 + c->work->switches[0]);
}

static meshlane_status remap_stream(call *c) {
    const size_t unique = c->work->unique_count;
    return meshlane_remap_stream(c->context, c->work->remap, c->vertices, unique, &c->mesh->position,
                                 output(c, unique, 3));
}

static meshlane_status remap_indices(call *c) {
    const layout shape = {c->work->switches[0] ? MESHLANE_FORMAT_U16 : MESHLANE_FORMAT_U32};
    const meshlane_stream_mut *out = output_as(c, shape, c->corners, 1);
    return meshlane_remap_indices(c->context, c->work->remap, c->vertices, c->mesh->indices, c->mesh->index_size,
                                  c->mesh->index_count, out->component[0], (uint32_t)out->stride);
}

static meshlane_status decal(call *c) {
    const size_t room = c->work->decal_capacity;
    meshlane_decal_output out = {sizeof out, room};
    out.position = *output(c, room, 3), out.normal = *output(c, room, 3), out.uv = *output(c, room, 2);
    const meshlane_status status = meshlane_decal(c->context, c->mesh, &c->work->projectors[1], &out);
    c->hash = out.vertex_count;
    return status;
}

static meshlane_status decals_through_a_bvh(call *c) {
    meshlane_bvh *bvh = NULL;
    meshlane_status status = meshlane_bvh_create(c->context, c->mesh, &bvh);
    const size_t room = c->work->decal_capacity;
    const meshlane_decal_options options = {sizeof options, c->work->switches[0], c->work->max_angle, bvh};
    meshlane_decal_output out = {sizeof out, room};
    out.position = *output(c, room, 3), out.tangent = *output(c, room, 4), out.barycentric = *output(c, room, 3);
    out.triangle = *output(c, room, 1);
    size_t counts[2] = {0};
    if (!status) status = meshlane_decal_batch(c->context, c->mesh, c->work->projectors, 2, &options, &out, counts);
    c->hash = mix(out.vertex_count) + (status ? 0 : counts[0]);
    meshlane_bvh_destroy(bvh);
    return status;
}

static meshlane_status raycast_after_a_refit(call *c) {
    meshlane_mesh before = *c->mesh;
    before.position = c->work->streams[TARGET];
    meshlane_bvh *bvh = NULL;
    meshlane_bvh_hit hit = {sizeof hit};
    meshlane_status status = meshlane_bvh_create(c->context, &before, &bvh);
    if (!status) status = meshlane_bvh_refit(c->context, bvh, c->mesh);
    if (!status) status = meshlane_bvh_raycast(c->context, bvh, &c->work->ray, &hit);
    if (!status) memcpy(words(c, sizeof hit / 4), &hit, sizeof hit);
    meshlane_bvh_destroy(bvh);
    return status;
}

static meshlane_status blend_morphs(call *c) {
    const meshlane_stream targets[] = {c->work->streams[TARGET], c->mesh->normal};
    const meshlane_morphs morphs = {
        sizeof morphs, c->work->switches[0], c->vertices, c->mesh->position, targets, c->work->morph_weights, 2};
    return meshlane_blend_morphs(c->context, &morphs, output(c, c->vertices, 3));
}

static meshlane_status skin(call *c) {
    const meshlane_stream *streams = c->work->streams;
    const meshlane_skin_input input = {sizeof input,     c->vertices,          streams[POSITION],
                                       streams[NORMAL],  streams[TANGENT],     streams[JOINTS],
                                       streams[WEIGHTS], c->work->matrices[0], JOINT_COUNT};
    meshlane_skin_output out = {sizeof out};
    out.position = *output(c, c->vertices, 3), out.normal = *output(c, c->vertices, 3);
    out.tangent = *output(c, c->vertices, 4);
    return meshlane_skin(c->context, &input, &out);
}

#include "frames.h"
#include "queries.h"
#include "world.h"

static meshlane_status bounding_box(call *c) {
    float *out = words(c, 6);
    return meshlane_bounding_box(c->context, &c->mesh->position, c->vertices, out, out + 3);
}

static meshlane_status bounding_sphere(call *c) {
    float *out = words(c, 4);
    return meshlane_bounding_sphere(c->context, &c->mesh->position, c->vertices, out, out + 3);
}

#define TRANSFORM(function, stream)                                                    \
    function(c->context, c->work->matrices[0], &c->work->streams[stream], c->vertices, \
             output(c, c->vertices, COMPONENTS[stream]))

static meshlane_status transform_points(call *c) { return TRANSFORM(meshlane_transform_points, POSITION); }
static meshlane_status transform_normals(call *c) { return TRANSFORM(meshlane_transform_normals, NORMAL); }
static meshlane_status transform_tangents(call *c) { return TRANSFORM(meshlane_transform_tangents, TANGENT); }

#include "cooking.h"

#define KERNEL(name) {#name, name}
static const struct kernel {
    const char *name;
    meshlane_status (*run)(call *);
} KERNELS[] = {
    KERNEL(vertex_normals),
    KERNEL(flat_normals),
    KERNEL(creased_normals),
    KERNEL(vertex_tangents),
    KERNEL(mikktspace_tangents),
    KERNEL(weld_exactly),
    KERNEL(weld_on_a_grid),
    KERNEL(weld_by_distance),
    KERNEL(remap_stream),
    KERNEL(remap_indices),
    COOKING_KERNELS,
    KERNEL(decal),
    KERNEL(decals_through_a_bvh),
    KERNEL(raycast_after_a_refit),
    KERNEL(blend_morphs),
    KERNEL(skin),
    FRAME_KERNELS,
    QUERY_KERNELS,
    WORLD_KERNELS,
    KERNEL(bounding_box),
    KERNEL(bounding_sphere),
    KERNEL(transform_points),
    KERNEL(transform_normals),
    KERNEL(transform_tangents),
};

#define FOR_EACH_KERNEL(each) for (const struct kernel *each = KERNELS; each < KERNELS + COUNT(KERNELS); each++)

typedef struct outcome {
    meshlane_status status;
    uint64_t hash; /* covers the status, and does not depend on the outputs' layout */
} outcome;

static inline void require(bool condition, const struct kernel *kernel, const char *fault, meshlane_context *context) {
    if (condition) return;
    fprintf(stderr, "%s %s\n  last error: %s\n", kernel->name, fault, meshlane_context_error(context));
    exit(1);
}

static inline outcome run_kernel(const struct kernel *kernel, meshlane_context *context, const workload *work) {
    const meshlane_mesh *mesh = &work->mesh;
    call c = {context, work, mesh, mesh->vertex_count, mesh->index_size ? mesh->index_count : mesh->vertex_count};
    const meshlane_status status = kernel->run(&c);
    require(status != MESHLANE_ERROR_INTERNAL, kernel, "met a defect", context);
    require(!status || pool_is_unwritten(&c.memory), kernel, "failed, but wrote output", context);
    require(!status || *meshlane_context_error(context), kernel, "failed without a message", context);

    uint64_t hash = mix(mix(c.hash) + (uint64_t)status);
    for (const struct output *each = c.outputs; each < c.outputs + c.output_count; each++) {
        const size_t size = format_size(each->stream.format);
        for (size_t component = 0; component < each->stream.component_count; component++) {
            for (size_t item = 0; item < each->count; item++) {
                const void *value = component_at(&each->stream, item, component);
                uint32_t bits = 0;
                size == sizeof bits ? memcpy(&bits, value, sizeof bits) : memcpy(&bits, value, size);
                hash = mix(hash + bits);
            }
        }
    }
    pool_free(&c.memory);
    return (outcome){status, hash};
}

/* Enough vertices for every kernel to cut its work into several jobs. */
enum { PARALLEL_SIDE = 450 };

#endif
