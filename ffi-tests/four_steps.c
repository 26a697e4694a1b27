/* Weld, normals, tangents and a decal, in an engine's own interleaved buffer.
 * It reads an OBJ of triangles written as `f v/vt v/vt v/vt`, or with no argument, a cube's. */
#include "check.h"

typedef struct {
    float position[3], uv[2], normal[3], tangent[4];
} vertex;

#define FIELD(at) {{(at), (at) + 1, (at) + 2}, sizeof(vertex)}
#define UV(vertices) {{(vertices)->uv, (vertices)->uv + 1}, sizeof(vertex)}

enum { MAX_VERTICES = 1 << 17 };
static vertex loose[MAX_VERTICES], welded[MAX_VERTICES], marked[MAX_VERTICES];
static uint32_t indices[MAX_VERTICES];

static FILE *cube(void) {
    const int faces[6][4] = {{2, 4, 8, 6}, {1, 5, 7, 3}, {3, 7, 8, 4}, {1, 2, 6, 5}, {5, 6, 8, 7}, {1, 3, 4, 2}};
    FILE *file = tmpfile();
    for (int i = 0; i < 8; i++) fprintf(file, "v %d %d %d\nvt %d %d\n", i & 1, i >> 1 & 1, i >> 2, i % 3, i * i);
    for (int i = 0; i < 12; i++) {
        const int a = faces[i / 2][0], b = faces[i / 2][1 + i % 2], c = faces[i / 2][2 + i % 2];
        fprintf(file, "f %d/%d %d/%d %d/%d\n", a, a, b, b, c, c);
    }
    rewind(file);
    return file;
}

static size_t read_corners(FILE *file) {
    static float points[MAX_VERTICES][3], uvs[MAX_VERTICES][2];
    unsigned point_count = 0, uv_count = 0, p[3], t[3];
    size_t count = 0;
    char line[256];
    CHECK(file);
    while (fgets(line, sizeof line, file)) {
        CHECK(point_count < MAX_VERTICES && uv_count < MAX_VERTICES && count + 3 <= MAX_VERTICES);
        point_count +=
            sscanf(line, "v %f %f %f", points[point_count], points[point_count] + 1, points[point_count] + 2) == 3;
        uv_count += sscanf(line, "vt %f %f", uvs[uv_count], uvs[uv_count] + 1) == 2;
        if (sscanf(line, "f %u/%u %u/%u %u/%u", p, t, p + 1, t + 1, p + 2, t + 2) != 6) continue;
        for (int side = 0; side < 3; side++, count++) {
            CHECK(p[side] - 1 < point_count && t[side] - 1 < uv_count);
            memcpy(loose[count].position, points[p[side] - 1], sizeof *points);
            memcpy(loose[count].uv, uvs[t[side] - 1], sizeof *uvs);
        }
    }
    fclose(file);
    return count;
}

static float dot(const float *a, const float *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

int main(int argc, char **argv) {
    size_t corners = read_corners(argc > 1 ? fopen(argv[1], "r") : cube());
    meshlane_stream keys[2] = {FIELD(loose->position), UV(loose)};
    meshlane_stream_mut positions = FIELD(welded->position), uvs = UV(welded), normals = FIELD(welded->normal);
    meshlane_stream_mut tangents = FIELD(welded->tangent);
    meshlane_mesh mesh = {sizeof mesh,           4,         indices, corners, 0, FIELD(welded->position),
                          FIELD(welded->normal), UV(welded)};
    meshlane_projector projector = {sizeof projector, {0}, {0, 0.2, 0, 0.98}, {0.3, 0.3, 0.3}};
    meshlane_decal_output decal = {sizeof decal,          MAX_VERTICES, 0, FIELD(marked->position),
                                   FIELD(marked->normal), UV(marked)};
    meshlane_context *context;
    CHECK_OK(NULL, meshlane_context_create(NULL, &context));

    CHECK_OK(context, meshlane_weld(context, keys, 2, corners, NULL, indices, &mesh.vertex_count));
    CHECK_OK(context, meshlane_remap_stream(context, indices, corners, mesh.vertex_count, &keys[0], &positions));
    CHECK_OK(context, meshlane_remap_stream(context, indices, corners, mesh.vertex_count, &keys[1], &uvs));
    CHECK_OK(context, meshlane_vertex_normals(context, &mesh, NULL, &normals));
    tangents.component[3] = welded->tangent + 3;
    CHECK_OK(context, meshlane_vertex_tangents(context, &mesh, NULL, &tangents));
    for (int axis = 0; axis < 3; axis++) projector.position[axis] = welded->position[axis];
    CHECK_OK(context, meshlane_decal(context, &mesh, &projector, &decal));
    meshlane_context_destroy(context);

    CHECK(argc > 1 ? mesh.vertex_count < corners : mesh.vertex_count == 8);
    for (size_t i = 0; i < corners; i++) {
        const vertex *corner = &welded[indices[i]];
        CHECK(dot(corner->position, corner->position) == dot(loose[i].position, loose[i].position));
        CHECK_NEAR(dot(corner->normal, corner->normal), 1, 1e-5);
        CHECK_NEAR(dot(corner->tangent, corner->tangent), 1, 1e-5);
        CHECK_NEAR(dot(corner->tangent, corner->normal), 0, 1e-3);
    }
    CHECK(decal.vertex_count > 0);
    for (size_t i = 0; i < decal.vertex_count * 2; i++) CHECK_NEAR(marked[i / 2].uv[i % 2], 0.5, 0.500001);
    printf("%zu corners welded to %zu vertices; the decal has %zu triangles\n", corners, mesh.vertex_count,
           decal.vertex_count / 3);
    return 0;
}
