/* Model files, by path and in memory. */
#include "check.h"

static const char OBJ[] = "mtllib paint.mtl\no roof\nv 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nv 9 9 9\nvt 0 0\n"
                          "g tiles\nusemtl red\nf 1/1 2/1 3/1 4/1\n";
static const char MTL[] = "newmtl red\nKd 1 0 0\nd 0.5\nmap_Kd tile.tga\n";

static const unsigned char TGA[] = {0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 40, 60, 200};

static void save(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void check_roof(meshlane_context *context, const meshlane_model *model) {
    meshlane_model_summary summary = {.struct_size = sizeof summary};
    CHECK_OK(context, meshlane_model_get_summary(context, model, &summary));
    CHECK(summary.triangle_count == 2 && summary.area == 6 && summary.has_bounds);
}

static void names_and_materials(meshlane_context *context, const meshlane_model *model) {
    char name[8];
    size_t length;
    CHECK_OK(context, meshlane_model_get_part_name(context, model, 0, name, sizeof name, NULL));
    CHECK(!strcmp(name, "roof"));
    CHECK_OK(context, meshlane_model_get_group_name(context, model, 0, 0, name, sizeof name, NULL));
    CHECK(!strcmp(name, "tiles"));
    CHECK_STATUS(context, meshlane_model_get_material_name(context, model, 0, 0, name, 3, &length),
                 MESHLANE_ERROR_CAPACITY, "");
    CHECK(length == 3);
    CHECK_STATUS(context, meshlane_model_get_part_name(context, model, 1, name, sizeof name, NULL),
                 MESHLANE_ERROR_INDEX_RANGE, "part 1");
    meshlane_model_material material = {.struct_size = sizeof material};
    CHECK_OK(context, meshlane_model_get_material(context, model, 0, 0, &material));
    CHECK(material.color[0] == 1 && material.color[1] == 0 && material.color[3] == 0.5f);
    CHECK(material.color_map.size == sizeof TGA && !memcmp(material.color_map.bytes, TGA, sizeof TGA));
    CHECK(!material.normal_map.bytes);
}

static void every_format(meshlane_context *context, meshlane_model *model) {
    const char *paths[] = {"a.OBJ", "a.stl", "text.stl", "a.gltf", "\xc3\xa9.glb", "a.json"};
    for (uint32_t format = MESHLANE_FILE_OBJ; format <= MESHLANE_FILE_JSON; format++) {
        const void *bytes;
        size_t size;
        meshlane_model *copy;
        CHECK_OK(context, meshlane_model_write_memory(context, model, format, &bytes, &size));
        CHECK_OK(context, meshlane_model_read_memory(context, bytes, size, format, NULL, &copy));
        check_roof(context, copy);
        meshlane_model_destroy(copy);
        CHECK_OK(context, meshlane_model_write(context, model, paths[format - 1], format));
        CHECK_OK(context, meshlane_model_read(context, paths[format - 1], &copy));
        check_roof(context, copy);
        meshlane_model_destroy(copy);
    }
}

static void geometries(meshlane_context *context, meshlane_model *model) {
    meshlane_geometry *part, *both;
    meshlane_model *pair;
    CHECK_OK(context, meshlane_model_get_part(context, model, 0, &part));
    meshlane_diagnostics found = {.struct_size = sizeof found};
    CHECK_OK(context, meshlane_geometry_diagnose(context, part, &found));
    CHECK(found.open_edges == 4 && found.unused_vertices == 1 && found.degenerate_triangles == 0);

    CHECK_OK(context, meshlane_model_create(context, &pair));
    CHECK_OK(context, meshlane_model_add(context, pair, "one", part));
    CHECK_OK(context, meshlane_model_add(context, pair, NULL, part));
    const uint16_t first[] = {0, 1, 2};
    CHECK_OK(context, meshlane_geometry_set_index(context, part, first, 2, 3));
    CHECK_OK(context, meshlane_model_set_part(context, pair, 1, part));
    CHECK_OK(context, meshlane_model_to_geometry(context, pair, &both));
    CHECK_OK(context, meshlane_geometry_write(context, both, "both.glb"));
    meshlane_geometry_destroy(both);
    CHECK_OK(context, meshlane_geometry_read(context, "both.glb", &both));
    meshlane_geometry_info info = {.struct_size = sizeof info};
    CHECK_OK(context, meshlane_geometry_get_info(context, both, &info));
    CHECK(info.triangle_count == 3 && info.group_count == 2);
    check_roof(context, model);
    meshlane_geometry_destroy(both);
    meshlane_geometry_destroy(part);
    meshlane_model_destroy(pair);
}

static void placements(meshlane_context *context) {
    meshlane_model *model;
    CHECK_OK(context, meshlane_model_read(context, "a.gltf", &model));
    meshlane_placement placement = {.struct_size = sizeof placement};
    CHECK_OK(context, meshlane_model_get_placement(context, model, 0, &placement));
    CHECK(placement.part == 0 && placement.matrix[0] == 1 && placement.matrix[12] == 0);
    CHECK_OK(context, meshlane_model_center(context, model));
    CHECK_OK(context, meshlane_model_get_placement(context, model, 0, &placement));
    CHECK(placement.matrix[12] == -4.5);
    meshlane_model_destroy(model);
}

static void check_first_warning(meshlane_context *context, const char *kind, size_t count, const char *words) {
    meshlane_warning warning = {.struct_size = sizeof warning};
    CHECK_OK(context, meshlane_context_get_warning(context, 0, &warning));
    CHECK(!strcmp(warning.kind, kind) && warning.count == count && strstr(warning.message, words));
}

static void a_geometry_has_its_warnings(meshlane_context *context) {
    static const char odd[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2\nf 1\nf 1 2 3\n";
    meshlane_geometry *geometry;
    save("odd.obj", odd, strlen(odd));
    CHECK_OK(context, meshlane_geometry_read(context, "odd.obj", &geometry));
    CHECK(meshlane_context_warning_count(context) == 1);
    check_first_warning(context, "ignored", 2, "too few corners");
    CHECK_OK(context, meshlane_geometry_write(context, geometry, "even.obj"));
    CHECK(meshlane_context_warning_count(context) == 0);
    meshlane_geometry_destroy(geometry);
}

static uint32_t read_from_pack(void *user, const char *path, const void **bytes, size_t *size) {
    static const char roof[] = "mtllib ../shared/paint.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    ++*(int *)user;
    *bytes = strstr(path, "roof.obj") ? (const void *)roof : strstr(path, "paint.mtl") ? (const void *)MTL : TGA;
    *size = *bytes == TGA ? sizeof TGA : strlen(*bytes);
    return 1;
}

static void a_host_has_its_own_files(meshlane_context *context) {
    int calls = 0;
    meshlane_model *model;
    meshlane_read_options options = {.struct_size = sizeof options, .read_file = read_from_pack, .user = &calls};
    CHECK_OK(context, meshlane_model_open(context, "pack/house/roof.obj", &options, &model));
    check_first_warning(context, "refused_file", 1, "paint.mtl");
    CHECK(calls == 1);
    meshlane_model_destroy(model);

    const char *allowed[] = {"pack/shared"};
    options.allowed_paths = allowed;
    options.allowed_path_count = 1;
    CHECK_OK(context, meshlane_model_open(context, "pack/house/roof.obj", &options, &model));
    meshlane_model_info info = {.struct_size = sizeof info};
    CHECK_OK(context, meshlane_model_get_info(context, model, &info));
    CHECK(calls == 4 && info.warning_count == 0 && info.dependency_count == 2);
    char path[64];
    CHECK_OK(context, meshlane_model_get_dependency(context, model, 1, path, sizeof path, NULL));
    CHECK(strstr(path, "shared") && strstr(path, "tile.tga"));
    meshlane_model_destroy(model);
}

static void a_rewrite_loses_nothing(meshlane_context *context) {
    meshlane_model *model;
    save("quad.obj", OBJ, strlen(OBJ));
    CHECK_OK(context, meshlane_model_read(context, "quad.obj", &model));
    CHECK_STATUS(context, meshlane_model_write(context, model, "quad.obj", 0), MESHLANE_ERROR_UNSUPPORTED, "corners");
    meshlane_model_destroy(model);
}

int main(void) {
    meshlane_context *context;
    meshlane_model *model;
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    save("paint.mtl", MTL, strlen(MTL));
    save("tile.tga", TGA, sizeof TGA);

    /* Without a folder no file is opened, so the material is missing. */
    char warning[200];
    meshlane_model_info info = {.struct_size = sizeof info};
    CHECK_OK(context, meshlane_model_read_memory(context, OBJ, strlen(OBJ), MESHLANE_FILE_OBJ, NULL, &model));
    CHECK_OK(context, meshlane_model_get_info(context, model, &info));
    CHECK(info.part_count == 1 && info.placement_count == 1 && info.warning_count == 1);
    CHECK_OK(context, meshlane_model_get_warning(context, model, 0, warning, sizeof warning, NULL));
    CHECK(strstr(warning, "paint.mtl"));
    meshlane_model_destroy(model);

    CHECK_OK(context, meshlane_model_read_memory(context, OBJ, strlen(OBJ), MESHLANE_FILE_OBJ, ".", &model));
    names_and_materials(context, model);
    every_format(context, model);
    geometries(context, model);
    placements(context);
    a_geometry_has_its_warnings(context);
    a_host_has_its_own_files(context);
    a_rewrite_loses_nothing(context);
    CHECK_STATUS(context, meshlane_model_write(context, model, "a.fbx", MESHLANE_FILE_BY_EXTENSION),
                 MESHLANE_ERROR_UNSUPPORTED, "FBX is read only");
    CHECK_STATUS(context, meshlane_model_write(context, model, "a.obj", 99), MESHLANE_ERROR_ARGUMENT, "format is 99");
    CHECK_STATUS(context, meshlane_model_write(context, NULL, "a.obj", 0), MESHLANE_ERROR_ARGUMENT, "model is NULL");
    meshlane_model_destroy(model);

    CHECK_STATUS(context, meshlane_model_read(context, "absent.obj", &model), MESHLANE_ERROR_IO, "absent.obj");
    CHECK(model == NULL);
    CHECK_STATUS(context, meshlane_model_read_memory(context, "v 1,5 0 0", 9, MESHLANE_FILE_OBJ, NULL, &model),
                 MESHLANE_ERROR_PARSE, "decimal comma");
    CHECK_STATUS(context, meshlane_model_read_memory(context, NULL, 9, MESHLANE_FILE_GLB, NULL, &model),
                 MESHLANE_ERROR_ARGUMENT, "bytes is NULL");
    meshlane_context_destroy(context);
    return 0;
}
