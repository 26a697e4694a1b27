/* Rays and queries on a cube from -1 to 1. No query allocates. */
#include "check.h"

static int allocations;

static void *allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    char *memory = malloc(size + alignment + sizeof(void *));
    char *aligned = memory + sizeof(void *) + alignment - ((uintptr_t)memory + sizeof(void *)) % alignment;
    memcpy(aligned - sizeof(void *), &memory, sizeof memory);
    allocations++;
    return aligned;
}

static void deallocate(void *user, void *aligned, size_t size, size_t alignment) {
    void *memory;
    (void)user, (void)size, (void)alignment;
    memcpy(&memory, (char *)aligned - sizeof(void *), sizeof memory);
    free(memory);
}

int main(void) {
    static const uint16_t indices[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                       2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    float p[24];
    for (int at = 0; at < 24; at++) p[at] = at / 3 >> at % 3 & 1 ? 1.0f : -1.0f;
    meshlane_context_options hooks = {sizeof hooks, .allocate = allocate, .deallocate = deallocate};
    meshlane_mesh mesh = {sizeof mesh, 2, indices, 36, 8, {{p, p + 1, p + 2}, 12}};
    meshlane_context *context;
    meshlane_bvh *bvh;
    CHECK(meshlane_context_create(&hooks, &context) == MESHLANE_OK);
    CHECK_OK(context, meshlane_bvh_create(context, &mesh, &bvh));
    meshlane_context_release_scratch(context);
    allocations = 0;

    meshlane_bvh_ray ray = {sizeof ray, {0, 0, 1}, {0, 0, -1}, .min_distance = 1e-4f};
    meshlane_bvh_hit hit = {sizeof hit};
    CHECK_OK(context, meshlane_bvh_raycast(context, bvh, &ray, &hit));
    CHECK(hit.found && hit.distance == 2 && hit.triangle == 0 && hit.position[2] == -1 && hit.normal[2] == 1);

    const float from[] = {0, 0, 5, 0, 0, 5, 0, 0, 5}, along[] = {0, 0, -1, 0, 0, -1, 0, 0, 0}, limits[] = {9, 0, 9};
    uint32_t triangles[12];
    float distances[3];
    meshlane_rays rays = {
        sizeof rays, 3, {{from, from + 1, from + 2}, 12}, {{along, along + 1, along + 2}, 12}, {{limits}, 4}};
    meshlane_ray_hits hits = {sizeof hits, {{triangles}, 4, MESHLANE_FORMAT_U32}, {{distances}, 4}};
    CHECK_OK(context, meshlane_bvh_raycast_batch(context, bvh, &rays, &hits));
    CHECK(triangles[0] == 2 && distances[0] == 4 && distances[1] == 0);
    CHECK(triangles[1] == MESHLANE_UNUSED && triangles[2] == MESHLANE_UNUSED);

    meshlane_bvh_closest closest = {sizeof closest};
    CHECK_OK(context, meshlane_bvh_closest_point(context, bvh, from, 0, &closest));
    CHECK(closest.found && closest.distance == 4 && closest.point[2] == 1);
    uint32_t inside;
    CHECK_OK(context, meshlane_bvh_contains(context, bvh, from, &inside));
    CHECK(!inside && meshlane_bvh_contains(context, bvh, along + 6, &inside) == MESHLANE_OK && inside);

    size_t count;
    CHECK_STATUS(context, meshlane_bvh_triangles_in_sphere(context, bvh, from, 4.1f, triangles + 1, 1, &count),
                 MESHLANE_ERROR_CAPACITY, "2 triangles");
    CHECK(count == 2 && triangles[1] == MESHLANE_UNUSED);
    const float min[] = {-0.1f, -0.1f, 0}, max[] = {0.1f, 0.1f, 2};
    CHECK_OK(context, meshlane_bvh_triangles_in_box(context, bvh, min, max, NULL, triangles, 12, &count));
    CHECK(count == 2 && triangles[0] == 2 && triangles[1] == 3 && allocations == 0);

    /* From inside, a ray meets back faces. */
    meshlane_bvh_ray outward = {sizeof outward, {0.5f, 0, 0}, {0, 0, 1}, .side = MESHLANE_SIDE_FRONT};
    CHECK_OK(context, meshlane_bvh_raycast(context, bvh, &outward, &hit));
    CHECK(!hit.found && hit.normal[2] == 0);
    outward.side = MESHLANE_SIDE_DEFAULT;

    size_t size;
    char bytes[1024];
    CHECK_STATUS(context, meshlane_bvh_save(context, bvh, NULL, 0, &size), MESHLANE_ERROR_CAPACITY, "capacity is 0");
    CHECK_OK(context, meshlane_bvh_save(context, bvh, bytes + 1, size, &count));
    CHECK(count == size && size < sizeof bytes && allocations == 0);
    meshlane_bvh_destroy(bvh);
    CHECK_STATUS(context, meshlane_bvh_load(context, bytes + 1, size - 1, &bvh), MESHLANE_ERROR_PARSE, "cut short");
    CHECK(!bvh);
    CHECK_OK(context, meshlane_bvh_load(context, bytes + 1, size, &bvh));
    bytes[1 + 8] = 2;
    CHECK_OK(context, meshlane_bvh_raycast(context, bvh, &outward, &hit));
    CHECK(hit.found && hit.distance == 1 && hit.position[0] == 0.5f && hit.normal[2] == -1);
    meshlane_bvh_destroy(bvh);
    CHECK_STATUS(context, meshlane_bvh_load(context, bytes + 1, size, &bvh), MESHLANE_ERROR_UNSUPPORTED, "version 2");

    meshlane_context_destroy(context);
    return 0;
}
