/* Worlds and skinned trees, as kernels.h runs them. It follows frames.h. */

/* A world's jobs share out rays and not triangles, and a ray at so wild a rig poses much of it. */
enum { WORLD_INSTANCES = 24, WORLD_CORNERS = 9000 };

/* Plain and posed instances of the mesh, which are then moved, removed and added one commit at a time. */
static meshlane_status fill_a_world(call *c, meshlane_world *world, const meshlane_bvh *const trees[2]) {
    const meshlane_pose pose = {sizeof pose, .matrices = c->work->matrices[0], JOINT_COUNT, c->work->morph_weights, 1};
    meshlane_status status = MESHLANE_OK;
    for (uint32_t step = 0; !status && step < 2 * WORLD_INSTANCES; step++) {
        float matrix[16];
        memcpy(matrix, c->work->matrices[step % JOINT_COUNT], sizeof matrix);
        matrix[12] += step % 12 < 2 ? 0 : 4.0f * step;
        const meshlane_instance instance = {sizeof instance, 1u << step % 3, trees[step % 2], matrix,
                                            step % 2 ? &pose : NULL};
        const bool is_new = step < WORLD_INSTANCES || step % 2;
        status = is_new ? meshlane_world_add(c->context, world, &instance, NULL)
                        : meshlane_world_set(c->context, world, step - WORLD_INSTANCES, &instance);
        if (!status && step == WORLD_INSTANCES + 6) status = meshlane_world_remove(c->context, world, 3);
        if (!status && step >= WORLD_INSTANCES) status = meshlane_world_commit(c->context, world);
    }
    return status;
}

static meshlane_status with_a_world(call *c, uint32_t skinning, meshlane_status (*query)(call *, meshlane_world *)) {
    const meshlane_deformer_options skin = rig(c, 0, skinning);
    meshlane_mesh mesh = *c->mesh;
    if (mesh.index_count > WORLD_CORNERS) mesh.index_count = WORLD_CORNERS;
    meshlane_bvh *trees[2] = {NULL};
    meshlane_world *world = NULL;
    meshlane_status status = meshlane_bvh_create(c->context, &mesh, trees);
    if (!status) status = meshlane_bvh_create_skinned(c->context, &mesh, &skin, trees + 1);
    if (!status) status = meshlane_world_create(c->context, &world);
    if (!status) status = fill_a_world(c, world, (const meshlane_bvh *[]){trees[0], trees[1]});
    meshlane_bvh_destroy(trees[0]);
    meshlane_bvh_destroy(trees[1]);
    if (!status) status = query(c, world);
    meshlane_world_destroy(world);
    return status;
}

static meshlane_status cast_in_a_world(call *c, meshlane_world *world, size_t most) {
    const size_t count = c->work->ray_count < most ? c->work->ray_count : most;
    const meshlane_rays rays = {sizeof rays,
                                count,
                                c->work->streams[TARGET],
                                c->mesh->normal,
                                .any_hit = c->work->switches[0],
                                .layers = c->work->switches[1] * 3};
    meshlane_ray_hits hits = {sizeof hits};
    hits.triangle = *output_as(c, (layout){MESHLANE_FORMAT_U32}, count, 1);
    hits.instance = *output_as(c, (layout){MESHLANE_FORMAT_U32}, count, 1);
    hits.distance = *output(c, count, 1);
    hits.position = *output(c, count, 3);
    hits.normal = *output(c, count, 3);
    return meshlane_world_raycast(c->context, world, &rays, &hits);
}

/* Enough for two jobs, and then too few for a batch to keep what it poses. */
static meshlane_status cast_many_in_a_world(call *c, meshlane_world *world) { return cast_in_a_world(c, world, 1100); }
static meshlane_status cast_few_in_a_world(call *c, meshlane_world *world) { return cast_in_a_world(c, world, 8); }

static meshlane_status stamp_a_world(call *c, meshlane_world *world) {
    meshlane_projector projector = c->work->projectors[0];
    projector.size[1] /= 16;
    const meshlane_decal_options options = {sizeof options, c->work->switches[0],
                                            .whole_triangles = c->work->switches[1]};
    meshlane_decal_output out = {sizeof out, c->work->decal_capacity};
    out.position = *output(c, out.vertex_capacity, 3);
    out.normal = *output(c, out.vertex_capacity, 3);
    out.instance = *output_as(c, (layout){MESHLANE_FORMAT_U32}, out.vertex_capacity, 1);
    out.joints = *output_as(c, (layout){MESHLANE_FORMAT_U16}, out.vertex_capacity, 4);
    out.weights = *output(c, out.vertex_capacity, 4);
    const meshlane_status status = meshlane_world_decal(c->context, world, &projector, &options, &out);
    c->hash = out.vertex_count;
    return status;
}

static meshlane_status rays_in_a_world(call *c) {
    return with_a_world(c, MESHLANE_SKINNING_LINEAR, cast_many_in_a_world);
}

static meshlane_status rays_at_dual_quaternions(call *c) {
    return with_a_world(c, MESHLANE_SKINNING_DUAL_QUATERNION, cast_few_in_a_world);
}

static meshlane_status decal_in_a_world(call *c) { return with_a_world(c, MESHLANE_SKINNING_LINEAR, stamp_a_world); }

#define WORLD_KERNELS KERNEL(rays_in_a_world), KERNEL(rays_at_dual_quaternions), KERNEL(decal_in_a_world)
