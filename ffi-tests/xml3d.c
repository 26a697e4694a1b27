/* An XML3D mesh from entries. */
#include "check.h"

int main(void) {
    const float p[] = {0, 0, 0, 1, 0, 0, 1, 2, 0, 0, 2, 3, 9, 9, 9}, red[] = {1, 0, 0};
    const int32_t index[] = {0, 1, 2, 3, 0, 2}, strips[] = {4, 2};
    const meshlane_stream position = {{p, p + 1, p + 2}, 12, MESHLANE_FORMAT_F32, 0};
    const meshlane_stream color = {{red, red + 1, red + 2}, 12, MESHLANE_FORMAT_F32, 0};
    const meshlane_stream indices = {{index}, 4, MESHLANE_FORMAT_I32, 0},
                          counts = {{strips}, 4, MESHLANE_FORMAT_I32, 0};
    meshlane_context *context;
    meshlane_entries *entries;
    meshlane_geometry *geometry;
    CHECK(meshlane_context_create(NULL, &context) == MESHLANE_OK);
    CHECK_OK(context, meshlane_entries_create(context, &entries));
    CHECK_STATUS(context, meshlane_geometry_create_from_entries(context, entries, NULL, &geometry),
                 MESHLANE_ERROR_ARGUMENT, "position");

    CHECK_OK(context, meshlane_entries_set_numbers(context, entries, "position", &position, 5));
    CHECK_OK(context, meshlane_entries_set_numbers(context, entries, "index", &indices, 6));
    CHECK_OK(context, meshlane_entries_set_numbers(context, entries, "vertexCount", &counts, 2));
    CHECK_OK(context, meshlane_entries_set_numbers(context, entries, "diffuseColor", &color, 1));
    CHECK_OK(context, meshlane_entries_set_string(context, entries, "type", "linestrips"));
    CHECK_OK(context, meshlane_geometry_create_from_entries(context, entries, "derived", &geometry));
    meshlane_geometry_info info = {.struct_size = sizeof info};
    CHECK_OK(context, meshlane_geometry_get_info(context, geometry, &info));
    CHECK(info.segment_count == 4 && info.attribute_count == 1);
    meshlane_geometry_destroy(geometry);

    float bounds[6];
    CHECK_OK(context, meshlane_entries_bounding_box(context, entries, bounds, bounds + 3));
    CHECK(bounds[0] == 0 && bounds[3] == 1 && bounds[4] == 2 && bounds[5] == 3);

    CHECK_OK(context, meshlane_entries_set_numbers(context, entries, "position", &position, 3));
    CHECK_STATUS(context, meshlane_geometry_create_from_entries(context, entries, "points", &geometry),
                 MESHLANE_ERROR_INDEX_RANGE, "value 3 is 3");
    meshlane_entries_destroy(entries);
    meshlane_context_destroy(context);
    return 0;
}
