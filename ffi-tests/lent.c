/* Pointers that a geometry lends, while models share it. */
#include "check.h"

static meshlane_context *context;

static const float *lent_x(const meshlane_geometry *geometry) {
    meshlane_attribute_info info = {sizeof info};
    CHECK_OK(context, meshlane_geometry_get_attribute(context, geometry, "position", &info));
    return info.stream.component[0];
}

static float *editable(meshlane_geometry *geometry, const char *name) {
    meshlane_stream_mut stream;
    CHECK_OK(context, meshlane_geometry_edit_attribute(context, geometry, name, &stream, NULL));
    return stream.component[0];
}

static float first_x(const meshlane_model *model) {
    meshlane_geometry *part;
    CHECK_OK(context, meshlane_model_get_part(context, model, 0, &part));
    const float x = *lent_x(part);
    meshlane_geometry_destroy(part);
    return x;
}

static meshlane_model *model_of(const meshlane_geometry *geometry) {
    meshlane_model *model;
    CHECK_OK(context, meshlane_model_create(context, &model));
    CHECK_OK(context, meshlane_model_add(context, model, NULL, geometry));
    return model;
}

/* Large enough that the system takes freed arrays back at once. */
static meshlane_geometry *plane(void) {
    const meshlane_plane_options options = {sizeof options, 200, 200};
    meshlane_geometry *geometry;
    CHECK_OK(context, meshlane_geometry_create_plane(context, 2, 2, &options, &geometry));
    return geometry;
}

static void a_stream_outlives_the_model(int by_a_failed_change) {
    meshlane_geometry *geometry = plane(), *part;
    meshlane_model *model = model_of(geometry);
    meshlane_geometry_destroy(geometry);
    CHECK_OK(context, meshlane_model_get_part(context, model, 0, &part));
    const float *x = lent_x(part);
    if (by_a_failed_change) CHECK(meshlane_geometry_set_primitive(context, part, 99) == MESHLANE_ERROR_ARGUMENT);
    if (!by_a_failed_change) *editable(part, "normal") = 1;
    meshlane_model_destroy(model);
    CHECK(x[0] == -1 && x[200] == 1);
    meshlane_geometry_destroy(part);
}

static void a_model_keeps_what_it_was_given(void) {
    meshlane_geometry *geometry = plane();
    float *x = editable(geometry, "position");
    meshlane_model *model = model_of(geometry);
    *x = 5;
    CHECK(first_x(model) == -1 && *lent_x(geometry) == 5);
    CHECK_OK(context, meshlane_model_set_part(context, model, 0, geometry));
    *x = 6;
    CHECK(first_x(model) == 5 && editable(geometry, "position") == x);
    meshlane_model_destroy(model), meshlane_geometry_destroy(geometry);
}

static void a_shared_buffer_does_not_reach_into_a_model(void) {
    const float values[9] = {3};
    meshlane_interleaved_buffer *buffer;
    meshlane_geometry *twins[2];
    CHECK_OK(context, meshlane_interleaved_buffer_create(context, values, MESHLANE_FORMAT_F32, 9, 3, &buffer));
    for (int at = 0; at < 2; at++) {
        CHECK_OK(context, meshlane_geometry_create(context, &twins[at]));
        CHECK_OK(context,
                 meshlane_geometry_set_interleaved_attribute(context, twins[at], "position", buffer, 3, 0, NULL));
    }
    meshlane_model *model = model_of(twins[0]);
    *editable(twins[1], "position") = 4;
    CHECK(first_x(model) == 3 && *lent_x(twins[0]) == 4);
    meshlane_model_destroy(model), meshlane_interleaved_buffer_destroy(buffer);
    meshlane_geometry_destroy(twins[0]), meshlane_geometry_destroy(twins[1]);
}

int main(void) {
    CHECK_OK(NULL, meshlane_context_create(NULL, &context));
    a_stream_outlives_the_model(0);
    a_stream_outlives_the_model(1);
    a_model_keeps_what_it_was_given();
    a_shared_buffer_does_not_reach_into_a_model();
    meshlane_context_destroy(context);
    return 0;
}
