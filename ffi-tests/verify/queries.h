/* A tree's rays, queries and batches of decals, as kernels.h runs them. */

static meshlane_status with_a_tree(call *c, meshlane_status (*query)(call *, const meshlane_bvh *)) {
    meshlane_bvh *bvh = NULL;
    meshlane_status status = meshlane_bvh_create(c->context, c->mesh, &bvh);
    if (!status) status = query(c, bvh);
    meshlane_bvh_destroy(bvh);
    return status;
}

static meshlane_status cast_many(call *c, const meshlane_bvh *bvh) {
    const size_t count = c->work->ray_count;
    const meshlane_rays rays = {
        sizeof rays,         count, c->work->streams[TARGET], c->mesh->normal, .side = MESHLANE_SIDE_BOTH,
        c->work->switches[0]};
    meshlane_ray_hits hits = {sizeof hits};
    hits.triangle = *output_as(c, (layout){MESHLANE_FORMAT_U32}, count, 1);
    hits.distance = *output(c, count, 1), hits.barycentric = *output(c, count, 3);
    hits.position = *output(c, count, 3), hits.normal = *output(c, count, 3);
    return meshlane_bvh_raycast_batch(c->context, bvh, &rays, &hits);
}

/* Rays from one point, which walk in packets. */
static meshlane_status cast_a_picture(call *c, const meshlane_bvh *bvh) {
    enum { WIDTH = 36, PIXELS = WIDTH * 30 };
    float *r = malloc(PIXELS * 6 * sizeof *r);
    CHECK(r);
    for (int at = 0; at < PIXELS; at++) {
        const float direction[] = {(at % WIDTH - 18) / 64.0f, (at / WIDTH - 15) / 64.0f, -1};
        memcpy(r + 6 * at, c->work->ray.origin, sizeof direction);
        memcpy(r + 6 * at + 3, direction, sizeof direction);
    }
    const meshlane_rays rays = {sizeof rays, PIXELS, {{r, r + 1, r + 2}, 24}, {{r + 3, r + 4, r + 5}, 24}};
    meshlane_ray_hits hits = {sizeof hits};
    hits.distance = *output(c, PIXELS, 1), hits.normal = *output(c, PIXELS, 3);
    const meshlane_status status = meshlane_bvh_raycast_batch(c->context, bvh, &rays, &hits);
    free(r);
    return status;
}

static meshlane_status cast_at_a_loaded_copy(call *c, const meshlane_bvh *bvh) {
    size_t size = 0;
    meshlane_status status = meshlane_bvh_save(c->context, bvh, NULL, 0, &size);
    if (status != MESHLANE_ERROR_CAPACITY) return status;
    unsigned char *bytes = malloc(size);
    meshlane_bvh *copy = NULL;
    CHECK(bytes);
    status = meshlane_bvh_save(c->context, bvh, bytes, size, &size);
    if (!status) status = meshlane_bvh_load(c->context, bytes, size, &copy);
    if (!status) status = cast_a_picture(c, copy);
    /* Its checksum stands for its bytes. */
    for (int at = 12; !status && at < 16; at++) c->hash = mix(c->hash + bytes[at]);
    meshlane_bvh_destroy(copy);
    free(bytes);
    return status;
}

static meshlane_status ask_near_a_point(call *c, const meshlane_bvh *bvh) {
    const float *point = c->work->ray.origin, min[] = {-0.1f, -0.1f, -1}, max[] = {0.1f, 0.1f, 1};
    meshlane_bvh_closest closest = {sizeof closest};
    uint32_t inside = 0, *found = malloc(c->corners / 3 * sizeof *found + 1);
    size_t counts[2] = {0};
    CHECK(found);
    meshlane_status status = meshlane_bvh_closest_point(c->context, bvh, point, c->work->ray.max_distance, &closest);
    if (!status) status = meshlane_bvh_contains(c->context, bvh, point, &inside);
    if (!status)
        status = meshlane_bvh_triangles_in_sphere(c->context, bvh, point, 3.01f, found, c->corners / 3, counts);
    if (!status) {
        status = meshlane_bvh_triangles_in_box(c->context, bvh, min, max, c->work->matrices[0], found, c->corners / 3,
                                               counts + 1);
    }
    if (!status) memcpy(words(c, sizeof closest / 4), &closest, sizeof closest);
    c->hash = mix(mix(counts[0]) + counts[1]) + inside;
    for (size_t at = 0; !status && at < counts[1]; at++) c->hash = mix(c->hash + found[at]);
    free(found);
    return status;
}

/* Enough projectors for several jobs. */
static meshlane_status stamp_many(call *c, const meshlane_bvh *bvh) {
    meshlane_projector projectors[12];
    for (size_t at = 0; at < COUNT(projectors); at++) {
        projectors[at] = c->work->projectors[at % 2];
        projectors[at].position[0] += at / 16.0, projectors[at].size[1] /= 8;
    }
    const meshlane_decal_options options = {sizeof options, .bvh = c->work->switches[1] ? NULL : bvh};
    meshlane_decal_output out = {sizeof out, c->work->decal_capacity};
    out.position = *output(c, out.vertex_capacity, 3), out.uv = *output(c, out.vertex_capacity, 2);
    const meshlane_status status =
        meshlane_decal_batch(c->context, c->mesh, projectors, COUNT(projectors), &options, &out, NULL);
    c->hash = out.vertex_count;
    return status;
}

static meshlane_status rays_in_a_batch(call *c) { return with_a_tree(c, cast_many); }
static meshlane_status a_saved_tree(call *c) { return with_a_tree(c, cast_at_a_loaded_copy); }
static meshlane_status queries_near_a_point(call *c) { return with_a_tree(c, ask_near_a_point); }
static meshlane_status decals_in_jobs(call *c) { return with_a_tree(c, stamp_many); }

#define QUERY_KERNELS \
    KERNEL(rays_in_a_batch), KERNEL(a_saved_tree), KERNEL(queries_near_a_point), KERNEL(decals_in_jobs)
