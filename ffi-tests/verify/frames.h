/* The deformer, and carrying attributes, as kernels.h runs them. */

static meshlane_deformer_options rig(const call *c, uint32_t normals, uint32_t skinning) {
    meshlane_deformer_options options = {sizeof options, c->work->streams[JOINTS], c->work->streams[WEIGHTS]};
    options.normals = normals, options.skinning = skinning;
    options.morph_positions = &c->work->streams[TARGET], options.morph_count = 1, options.morph_relative = 1;
    if (normals == MESHLANE_DEFORMER_NORMALS_SKINNED) {
        options.morph_normals = options.morph_positions;
        options.more_joints = options.joints, options.more_weights = options.weights;
    }
    return options;
}

static meshlane_skin_output frame_output(call *c) {
    meshlane_skin_output out = {sizeof out};
    out.position = *output(c, c->vertices, 3), out.normal = *output(c, c->vertices, 3);
    out.tangent = *output(c, c->vertices, 4);
    return out;
}

/* One frame, or a batch of that and the rest pose. */
static meshlane_status deform(call *c, uint32_t normals, uint32_t skinning, bool batch) {
    const meshlane_deformer_options options = rig(c, normals, skinning);
    meshlane_pose pose = {sizeof pose, .matrices = c->work->matrices[0], JOINT_COUNT, c->work->morph_weights, 1};
    if (c->work->switches[0]) pose.position = c->work->streams[NORMAL];
    meshlane_skin_output outputs[2] = {frame_output(c)};
    if (batch) outputs[1] = frame_output(c);
    else outputs[0].bounds = words(c, 6);
    meshlane_deformer *deformer = NULL;
    meshlane_status status = meshlane_deformer_create(c->context, c->mesh, &options, &deformer);
    const meshlane_deform_job jobs[] = {{deformer, &pose, outputs}, {deformer, NULL, outputs + 1}};
    if (!status) {
        status = batch ? meshlane_deformer_run_batch(c->context, jobs, 2)
                       : meshlane_deformer_run(c->context, deformer, &pose, outputs);
    }
    meshlane_deformer_destroy(deformer);
    return status;
}

static meshlane_status frame(call *c) { return deform(c, 0, MESHLANE_SKINNING_LINEAR, false); }
static meshlane_status frames_in_a_batch(call *c) { return deform(c, 0, MESHLANE_SKINNING_LINEAR, true); }

static meshlane_status frame_with_skinned_normals(call *c) {
    return deform(c, MESHLANE_DEFORMER_NORMALS_SKINNED, MESHLANE_SKINNING_LINEAR, false);
}

static meshlane_status frame_with_recomputed_normals(call *c) {
    return deform(c, MESHLANE_DEFORMER_NORMALS_RECOMPUTED, MESHLANE_SKINNING_DUAL_QUATERNION, false);
}

/* The remap's numbers stand for triangles, and weights for barycentric ones. */
static meshlane_surface_points some_points(const call *c) {
    const size_t count = c->vertices < 500 ? c->vertices : 500;
    const meshlane_stream triangle = {{c->work->remap}, sizeof(uint32_t), MESHLANE_FORMAT_U32};
    return (meshlane_surface_points){sizeof(meshlane_surface_points), count, triangle, c->work->streams[WEIGHTS]};
}

static meshlane_status carry_attribute(call *c) {
    const meshlane_surface_points points = some_points(c);
    return meshlane_carry_attribute(c->context, c->mesh, &points, &c->work->streams[TANGENT],
                                    output(c, points.count, 4));
}

static meshlane_status carry_skin(call *c) {
    const meshlane_surface_points points = some_points(c);
    const meshlane_deformer_options options = rig(c, 0, 0);
    const meshlane_stream_mut *joints = output(c, points.count, 4);
    return meshlane_carry_skin(c->context, c->mesh, &points, &options, joints, output(c, points.count, 4));
}

#define FRAME_KERNELS                                                             \
    KERNEL(frame), KERNEL(frames_in_a_batch), KERNEL(frame_with_skinned_normals), \
        KERNEL(frame_with_recomputed_normals), KERNEL(carry_attribute), KERNEL(carry_skin)
