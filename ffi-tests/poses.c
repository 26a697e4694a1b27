/* Blending clips, and changing a joint. */
#include "check.h"

/* The buffer is the floats 0, 1; 0, 0, 0, 4, 0, 0. One clip moves the hip by those, and the other the hand. */
static const char MODEL[] =
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],"
    "'nodes':[{'name':'hip','children':[1]},{'name':'hand','mesh':0,'skin':0}],"
    "'skins':[{'joints':[0,1]}],'meshes':[{'primitives':[{'attributes':{'POSITION':1},'mode':0}]}],"
    "'buffers':[{'byteLength':32,'uri':'data:application/octet-stream;base64,"
    "AAAAAAAAgD8AAAAAAAAAAAAAAAAAAIBAAAAAAAAAAAA='}],'bufferViews':[{'buffer':0,'byteLength':32}],"
    "'accessors':[{'bufferView':0,'componentType':5126,'type':'SCALAR','count':2},"
    "{'bufferView':0,'byteOffset':8,'componentType':5126,'type':'VEC3','count':2}],'animations':["
    "{'samplers':[{'input':0,'output':1}],'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}]},"
    "{'samplers':[{'input':0,'output':1}],'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]}]}";

static void skeletons_and_clips_can_be_read(meshlane_context *context, const meshlane_model *model) {
    meshlane_skeleton_info skeleton = {sizeof skeleton};
    meshlane_joint joint = {sizeof joint};
    meshlane_clip_info clip = {sizeof clip};
    char name[8];
    CHECK_OK(context, meshlane_model_get_skeleton(context, model, 0, &skeleton));
    CHECK_OK(context, meshlane_model_get_joint(context, model, 0, 1, &joint));
    CHECK_OK(context, meshlane_model_get_joint_name(context, model, 0, 1, name, sizeof name, NULL));
    CHECK_OK(context, meshlane_model_get_clip(context, model, 1, &clip));
    CHECK(skeleton.joint_count == 2 && joint.parent == 0 && joint.inverse_bind_matrix[15] == 1);
    CHECK(strcmp(name, "hand") == 0 && clip.duration == 1);
    CHECK_STATUS(context, meshlane_model_get_joint(context, model, 0, 2, &joint), MESHLANE_ERROR_INDEX_RANGE, "2");
}

static void a_part_becomes_a_tree(meshlane_context *context) {
    const char text[] = "v 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3\n";
    const meshlane_bvh_ray ray = {.struct_size = sizeof ray, .origin = {0.25f, 0.25f, 3}, .direction = {0, 0, -1}};
    meshlane_bvh_hit hit = {sizeof hit};
    meshlane_model *model;
    meshlane_bvh *tree;
    CHECK_OK(context, meshlane_model_read_memory(context, text, strlen(text), MESHLANE_FILE_OBJ, NULL, &model));
    CHECK_OK(context, meshlane_model_create_bvh(context, model, 0, &tree));
    meshlane_model_destroy(model);
    CHECK_OK(context, meshlane_bvh_raycast(context, tree, &ray, &hit));
    CHECK(hit.found && hit.distance == 2);
    meshlane_bvh_destroy(tree);
}

int main(void) {
    char text[sizeof MODEL];
    for (size_t at = 0; at < sizeof MODEL; at++) text[at] = MODEL[at] == '\'' ? '"' : MODEL[at];
    meshlane_context *context;
    meshlane_model *model;
    meshlane_animator *animator;
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    CHECK_OK(context, meshlane_model_read_memory(context, text, strlen(text), MESHLANE_FILE_GLTF, NULL, &model));
    CHECK_OK(context, meshlane_animator_create(context, model, &animator));
    skeletons_and_clips_can_be_read(context, model);
    a_part_becomes_a_tree(context);
    meshlane_model_destroy(model);

    size_t hand;
    meshlane_local_pose pose = {sizeof pose};
    CHECK_OK(context, meshlane_animator_find_joint(context, animator, "hand", &hand));
    CHECK_OK(context, meshlane_animator_get_local_pose(context, animator, &pose));
    CHECK(hand == 1 && pose.joint_count == 2 && pose.rotation[3][hand] == 1 && pose.morph_weight_count == 0);
    const float *x = pose.translation[0];

    meshlane_layer layers[] = {{0, 1, 0.25f}, {1, 2.5f, 0.75f, MESHLANE_LAYER_LOOP}};
    CHECK_OK(context, meshlane_animator_blend(context, animator, layers, 2));
    CHECK(x[0] == 1 && x[hand] == 1.5f);

    /* On top of its own pose, the hip's clip reaches only the hand, which it does not move. */
    float mask[2] = {0};
    CHECK_OK(context, meshlane_animator_mask_branch(context, animator, mask, 2, hand, 1));
    meshlane_layer on_top[] = {
        {.weight = 1, .pose = &pose}, {0, 1, 1, MESHLANE_LAYER_OVERRIDE, mask}, {1, 1, 0.5f, MESHLANE_LAYER_ADDITIVE}};
    CHECK_OK(context, meshlane_animator_blend(context, animator, on_top, 3));
    CHECK(x[0] == 1 && x[hand] == 3.5f);

    double world[16];
    meshlane_part_pose part = {sizeof part};
    pose.scale[0][0] = 2;
    CHECK_OK(context, meshlane_animator_update(context, animator));
    CHECK_OK(context, meshlane_animator_joint_to_world(context, animator, hand, world));
    CHECK_OK(context, meshlane_animator_get_pose(context, animator, 0, &part));
    CHECK(world[12] == 8 && part.matrix[12] == 8);

    layers[1].flags = MESHLANE_LAYER_OVERRIDE | MESHLANE_LAYER_ADDITIVE;
    CHECK_STATUS(context, meshlane_animator_blend(context, animator, layers, 2), MESHLANE_ERROR_ARGUMENT,
                 "layers[1]: flags");
    CHECK_STATUS(context, meshlane_animator_blend(context, animator, NULL, 2), MESHLANE_ERROR_ARGUMENT,
                 "layers is NULL");
    CHECK(x[hand] == 3.5f);
    pose.rotation[1][hand] = NAN;
    CHECK_STATUS(context, meshlane_animator_update(context, animator), MESHLANE_ERROR_ARGUMENT, "joint 1");

    meshlane_animator_destroy(animator);
    meshlane_context_destroy(context);
    return 0;
}
