/* handles COUNT [FIRST_SEED]: arbitrary sequences of calls on geometries, models, buffers and a store.
 * Between calls it uses every pointer that the headers say is still valid, and checks that no model has changed. */
#include "arrays.h"

enum { GEOMETRIES = 6, MODELS = 3, LOANS = 24, STEPS = 300 };

static meshlane_context *context;
static uint64_t state;
static size_t accepted, refused, loans_used;
static char progress[64];

/* Handles with one identity name one geometry. 0 is none. */
static struct handle {
    meshlane_geometry *geometry;
    uint32_t identity;
} handles[GEOMETRIES];
static uint32_t identities;
static meshlane_geometry_store *store;
static struct {
    uint64_t id;
    uint32_t identity;
} stored;
static meshlane_interleaved_buffer *buffer;
static struct model {
    meshlane_model *model;
    uint64_t hash;
} models[MODELS];
static struct loan {
    meshlane_stream_mut stream;
    size_t count;
    uint32_t identity;
    bool writable;
} loans[LOANS];

static size_t pick(size_t count) { return below(&state, count); }

static const char *any_name(void) {
    const char *names[] = {"position", "position", "normal", "uv", "tangent", "color"};
    return names[pick(COUNT(names))];
}

static bool succeeds(meshlane_status status) {
    CHECK(status != MESHLANE_ERROR_INTERNAL && (!status || *meshlane_context_error(context)));
    ++*(status ? &refused : &accepted);
    return !status;
}

static void end_loans(uint32_t identity) {
    for (struct loan *loan = loans; loan < loans + LOANS; loan++) loan->count *= loan->identity != identity;
}

static void end_loans_if_freed(uint32_t identity) {
    bool is_held = stored.identity == identity;
    for (size_t at = 0; at < GEOMETRIES; at++) is_held |= handles[at].identity == identity;
    if (!is_held) end_loans(identity);
}

static void replace(struct handle *handle, meshlane_geometry *geometry, uint32_t identity) {
    const struct handle old = *handle;
    *handle = (struct handle){geometry, geometry ? identity : 0};
    meshlane_geometry_destroy(old.geometry);
    end_loans_if_freed(old.identity);
}

static uint64_t hash_of(const meshlane_model *model) {
    meshlane_model_info info = {sizeof info};
    uint64_t hash = 0;
    if (model) CHECK_OK(context, meshlane_model_get_info(context, model, &info));
    for (size_t number = 0; number < info.part_count; number++) {
        meshlane_geometry *part;
        meshlane_attribute_info lent = {sizeof lent};
        CHECK_OK(context, meshlane_model_get_part(context, model, number, &part));
        meshlane_geometry_get_attribute(context, part, "position", &lent);
        for (size_t at = 0; at < lent.item_count; at++) {
            hash = mix(hash + ((const unsigned char *)lent.stream.component[0])[at * lent.stream.stride]);
        }
        meshlane_geometry_destroy(part);
    }
    return hash;
}

static meshlane_status make(const meshlane_geometry *from, meshlane_geometry **made) {
    const meshlane_geometry *parts[] = {from, handles[pick(GEOMETRIES)].geometry};
    const meshlane_sphere_options sphere = {sizeof sphere, 3 + pick(4), 2 + pick(3)};
    const meshlane_projector projector = {sizeof projector, {0, 0, 0.5}, {0}, {1, 1, 1}, NULL};
    const uint32_t vertices[] = {pick(9), pick(9), pick(30)};
    meshlane_model *model = models[pick(MODELS)].model;
    switch (pick(16)) {
    case 0: return meshlane_geometry_create(context, made);
    case 1: return meshlane_geometry_clone(context, from, made);
    case 2: return meshlane_geometry_merge(context, parts, 2, pick(2), made);
    case 3: return meshlane_geometry_weld(context, from, NULL, made);
    case 4: return meshlane_geometry_to_non_indexed(context, from, made);
    case 5: return meshlane_geometry_to_creased_normals(context, from, 1, NULL, made);
    case 6: return meshlane_geometry_edges(context, from, 0.1f, NULL, made);
    case 7: return meshlane_geometry_gather(context, from, vertices, 3, made);
    case 8: return meshlane_geometry_decal(context, from, &projector, NULL, made);
    case 9: return meshlane_model_to_geometry(context, model, made);
    case 10:
    case 11:
    case 12: return meshlane_model_get_part(context, model, pick(2), made);
    case 13: return meshlane_geometry_create_box(context, 1, 1, 1, NULL, made);
    default: return meshlane_geometry_create_sphere(context, 1, &sphere, made);
    }
}

static meshlane_status change(meshlane_geometry *geometry) {
    const float mirror[16] = {-1, [5] = 1, [10] = 1, [15] = 1};
    const uint16_t indices[] = {0, 1, 2, pick(9), pick(9), pick(40)};
    meshlane_attribute_info lent = {sizeof lent};
    /* Its own arrays, or another's, as the input. */
    meshlane_geometry_get_attribute(context, pick(4) ? geometry : handles[pick(GEOMETRIES)].geometry, any_name(),
                                    &lent);
    switch (pick(13)) {
    case 0: return meshlane_geometry_set_attribute(context, geometry, any_name(), &lent.stream, lent.item_count, NULL);
    case 1: return meshlane_geometry_remove_attribute(context, geometry, any_name());
    case 2: return meshlane_geometry_set_index(context, geometry, indices, 2, pick(7));
    case 3: return meshlane_geometry_set_primitive(context, geometry, pick(2) * pick(7));
    case 4: return meshlane_geometry_add_group(context, geometry, pick(9), pick(2) ? SIZE_MAX : pick(9), pick(3));
    case 5: return meshlane_geometry_compute_vertex_normals(context, geometry);
    case 6: return meshlane_geometry_compute_tangents(context, geometry, NULL);
    case 7: return meshlane_geometry_compute_mikktspace_tangents(context, geometry, NULL);
    case 8: return meshlane_geometry_transform(context, geometry, mirror);
    case 9: return meshlane_geometry_center(context, geometry, NULL);
    case 10: return meshlane_geometry_add_morph_target(context, geometry, "a", &lent.stream, NULL, lent.item_count);
    case 11: return meshlane_geometry_set_morph_relative(context, geometry, pick(2));
    default:
        return meshlane_geometry_set_interleaved_attribute(context, geometry, any_name(), buffer, 3, pick(5), NULL);
    }
}

static void borrow(const struct handle *from) {
    struct loan loan = {.identity = from->identity, .writable = pick(2)};
    meshlane_attribute_info lent = {sizeof lent};
    if (loan.writable) {
        if (!succeeds(meshlane_geometry_edit_attribute(context, from->geometry, any_name(), &loan.stream, &loan.count)))
            return;
    } else {
        if (!succeeds(pick(4) ? meshlane_geometry_get_attribute(context, from->geometry, any_name(), &lent)
                              : meshlane_geometry_get_morph_attribute(context, from->geometry, 0, "position", &lent)))
            return;
        memcpy(&loan.stream, &lent.stream, sizeof loan.stream);
        loan.count = lent.item_count;
    }
    loans[pick(LOANS)] = loan;
}

static void use_loans(void) {
    for (const struct loan *loan = loans; loan < loans + LOANS; loan++) {
        if (!loan->count) continue;
        volatile unsigned char *byte = (void *)component_at(&loan->stream, pick(loan->count), 0);
        const unsigned char value = *byte;
        if (loan->writable) *byte = value + 1;
        loans_used++;
    }
}

static void change_a_model(struct model *own, const meshlane_geometry *geometry) {
    const uint32_t formats[] = {MESHLANE_FILE_OBJ, MESHLANE_FILE_STL, MESHLANE_FILE_GLB, MESHLANE_FILE_JSON};
    const uint32_t format = formats[pick(COUNT(formats))];
    meshlane_model *old = own->model;
    const void *bytes;
    size_t size;
    switch (pick(6)) {
    case 0: succeeds(meshlane_model_create(context, &own->model)); break;
    case 1: succeeds(meshlane_model_set_part(context, old, pick(2), geometry)); break;
    case 2: succeeds(meshlane_model_center(context, old)); break;
    case 3:
        if (!succeeds(meshlane_model_write_memory(context, old, format, &bytes, &size))) break;
        /* Whatever it writes, it reads. */
        CHECK_OK(context, meshlane_model_read_memory(context, bytes, size, format, NULL, &own->model));
        break;
    default: succeeds(meshlane_model_add(context, old, NULL, geometry));
    }
    if (own->model != old) meshlane_model_destroy(old);
    own->hash = hash_of(own->model);
}

static void step(void) {
    struct handle *one = &handles[pick(GEOMETRIES)], *other = &handles[pick(GEOMETRIES)];
    const uint32_t was_stored = stored.identity;
    meshlane_geometry *made;
    const size_t action = pick(20);
    if (action < 6) {
        if (succeeds(make(one->geometry, &made))) replace(other, made, ++identities);
    } else if (action < 9) {
        if (succeeds(change(one->geometry))) end_loans(one->identity);
    } else if (action < 13) {
        borrow(one);
    } else if (action < 17) {
        change_a_model(&models[pick(MODELS)], one->geometry);
    } else if (action == 17) {
        meshlane_geometry_store_remove(context, store, stored.id);
        stored.identity =
            succeeds(meshlane_geometry_store_add(context, store, one->geometry, &stored.id)) ? one->identity : 0;
        end_loans_if_freed(was_stored);
    } else if (action == 18) {
        if (succeeds(meshlane_geometry_store_get(context, store, stored.id, &made))) replace(one, made, was_stored);
    } else {
        replace(one, NULL, 0);
        meshlane_context_release_scratch(context);
    }
    use_loans();
    const struct model *watched = &models[pick(MODELS)];
    CHECK(hash_of(watched->model) == watched->hash);
}

static void name_the_seed(void) { fputs(progress, stderr); }
void __sanitizer_set_death_callback(void (*callback)(void));

int main(int argc, char **argv) {
    CHECK(argc > 1 && atexit(name_the_seed) == 0);
    __sanitizer_set_death_callback(name_the_seed);
    const unsigned long long count = strtoull(argv[1], NULL, 10), first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    CHECK_OK(NULL, meshlane_context_create(NULL, &context));
    for (unsigned long long seed = first; seed < first + count; seed++) {
        snprintf(progress, sizeof progress, "with seed %llu\n", seed);
        state = mix(seed);
        float values[24 * 6];
        for (size_t at = 0; at < COUNT(values); at++) values[at] = (float)pick(5);
        CHECK_OK(context,
                 meshlane_interleaved_buffer_create(context, values, MESHLANE_FORMAT_F32, COUNT(values), 6, &buffer));
        CHECK_OK(context, meshlane_geometry_store_create(context, &store));
        for (size_t at = 0; at < STEPS; at++) step();
        meshlane_geometry_store_destroy(store), meshlane_interleaved_buffer_destroy(buffer);
        stored.identity = 0;
        for (size_t at = 0; at < MODELS; at++) meshlane_model_destroy(models[at].model), models[at] = (struct model){0};
        for (size_t at = 0; at < GEOMETRIES; at++) replace(&handles[at], NULL, 0);
        memset(loans, 0, sizeof loans);
    }
    meshlane_context_destroy(context);
    *progress = 0;
    CHECK(2 * accepted > refused && loans_used > accepted);
    printf("%zu calls on handles succeeded and %zu were refused, with %zu uses of lent pointers\n", accepted, refused,
           loans_used);
    return 0;
}
