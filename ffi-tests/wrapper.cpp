// meshlane.hpp: its handles, and streams of every kind of member.
#include <vector>

#include "system.h"
#include "meshlane.hpp"

struct Vec3 {
    float x, y, z;
};

struct Vertex {
    Vec3 position;
    float normal[3];
    std::array<float, 2> uv;
    float tangent[4];
    uint8_t color[4];
    int16_t id;
    float matrix[4][4];
};

static int live_blocks = 0;

static meshlane::Context counting_context() {
    auto options = meshlane::defaults<meshlane_context_options>();
    options.allocate = [](void *, size_t size, size_t) { return live_blocks++, allocate_aligned(size, 64); };
    options.deallocate = [](void *, void *memory, size_t, size_t) { live_blocks--, free_aligned(memory); };
    return meshlane::make_context(&options);
}

static void handles_free_what_they_own() {
    {
        meshlane::Context first = counting_context(), second = counting_context();
        CHECK(first && live_blocks == 2);
        second = std::move(first);
        CHECK(!first && second && live_blocks == 1);
        CHECK(meshlane_context_create(nullptr, second.out()) == MESHLANE_OK);
        CHECK(live_blocks == 0);
        first = meshlane::Context(counting_context().release());
        CHECK(live_blocks == 1);

        meshlane::Geometry box;
        CHECK_OK(second, meshlane_geometry_create_box(second, 1, 1, 1, nullptr, box.out()));
        CHECK_OK(second, meshlane_geometry_clone(second, box, box.out()));
        CHECK(meshlane_geometry_has_attribute(box, "uv"));
    }
    CHECK(live_blocks == 0);
    const meshlane_context_options unsized{};
    const meshlane::Context failed = meshlane::make_context(&unsized);
    CHECK(!failed && strstr(meshlane_context_error(failed), "struct_size"));
}

static void streams_describe_their_members() {
    const std::vector<Vertex> vertices(2);
    const meshlane_stream id = meshlane::stream(vertices, &Vertex::id);
    CHECK(id.format == MESHLANE_FORMAT_I16 && id.component_count == 1 && id.stride == sizeof(Vertex));
    CHECK(id.component[0] == &vertices[0].id && !id.component[1]);
    CHECK(meshlane::stream(vertices, &Vertex::color).format == MESHLANE_FORMAT_U8);
    const meshlane_stream color = meshlane::stream<MESHLANE_FORMAT_UNORM8>(vertices, &Vertex::color);
    CHECK(color.format == MESHLANE_FORMAT_UNORM8 && color.component[3] == &vertices[0].color[3]);
    CHECK(meshlane::stream(vertices, &Vertex::matrix).component_count == 16);
    const uint32_t numbers[5] = {};
    CHECK(meshlane::stream(numbers).format == MESHLANE_FORMAT_U32 && meshlane::stream(numbers).stride == 4);
}

static void kernels_run_on_vectors() {
    const meshlane::Context context = meshlane::make_context();
    std::vector<Vertex> vertices(3);
    vertices[1].position.x = vertices[1].uv[0] = vertices[2].position.y = vertices[2].uv[1] = 1;
    const std::vector<uint16_t> indices = {1, 2, 0};
    meshlane_mesh mesh = meshlane::mesh(vertices, &Vertex::position, indices);
    CHECK_OK(context, meshlane::vertex_normals(context, mesh, meshlane::stream_mut(vertices, &Vertex::normal)));
    mesh.normal = meshlane::stream(vertices, &Vertex::normal);
    mesh.uv = meshlane::stream(vertices, &Vertex::uv);
    CHECK_OK(context, meshlane::vertex_tangents(context, mesh, meshlane::stream_mut(vertices, &Vertex::tangent)));
    CHECK(vertices[2].normal[2] == 1 && vertices[2].tangent[0] == 1 && vertices[2].tangent[3] == 1);

    std::vector<std::array<float, 4>> tangents(3);
    std::vector<Vec3> flat(3), creased(3);
    CHECK_OK(context, meshlane::mikktspace_tangents(context, mesh, meshlane::stream_mut(tangents)));
    CHECK_OK(context, meshlane::flat_normals(context, mesh, meshlane::stream_mut(flat)));
    CHECK_OK(context, meshlane::creased_normals(context, mesh, 1, meshlane::stream_mut(creased)));
    CHECK(tangents[2][0] == 1 && flat[2].z == 1 && creased[2].z == 1);

    std::vector<uint32_t> cooked(3);
    auto output = meshlane::defaults<meshlane_cook_output>();
    output.vertex_capacity = flat.size();
    output.position = meshlane::stream_mut(flat);
    CHECK_OK(context, meshlane::cook(context, mesh, cooked, output));
    CHECK(output.vertex_count == 3 && cooked[2] == 2 && flat[0].x == 1);

    CHECK_OK(context, meshlane::convert_stream(context, meshlane::stream(tangents), 3, meshlane::stream_mut(cooked),
                                               MESHLANE_ENCODING_SNORM_10_10_10_2));
    CHECK(cooked[2] == 0x400001ff);

    std::vector<Vertex> none;
    mesh = meshlane::mesh(none, &Vertex::position);
    CHECK_OK(context, meshlane::vertex_normals(context, mesh, meshlane::stream_mut(none, &Vertex::normal)));
}

static const std::vector<Vec3> square = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0}};

static meshlane_mesh loose_square() {
    auto mesh = meshlane::defaults<meshlane_mesh>();
    mesh.vertex_count = square.size();
    mesh.position = meshlane::stream(square);
    return mesh;
}

static void a_weld_takes_spans_and_too_little_room_is_named() {
    const meshlane::Context context = meshlane::make_context();
    const meshlane_mesh mesh = loose_square();
    std::vector<uint32_t> remap(6);
    size_t count = 0;
    CHECK_OK(context, meshlane::weld(context, {&mesh.position, 1}, remap, count));
    std::vector<Vec3> welded(count);
    std::array<uint16_t, 6> indices{};
    CHECK_OK(context, meshlane::remap_stream(context, remap, count, mesh.position, meshlane::stream_mut(welded)));
    CHECK_OK(context, meshlane::remap_indices(context, remap, mesh, indices));
    CHECK(count == 4 && indices[5] == 3 && welded[3].y == 1);

    uint32_t few[3];
    auto output = meshlane::defaults<meshlane_cook_output>();
    CHECK_STATUS(context, meshlane::cook(context, mesh, few, output), MESHLANE_ERROR_CAPACITY,
                 "meshlane::cook: indices has room for 3 items; it needs 6");
    CHECK_STATUS(context, meshlane::remap_indices(context, remap, mesh, few), MESHLANE_ERROR_CAPACITY, "output");
#ifdef MESHLANE_HAS_OPTIMIZE
    meshlane_simplify_result result;
    const auto options = meshlane::defaults<meshlane_simplify_options>();
    CHECK_STATUS(context, meshlane::order_triangles(context, mesh, few), MESHLANE_ERROR_CAPACITY, "order_triangles");
    CHECK_STATUS(context, meshlane::simplify(context, mesh, options, few, result), MESHLANE_ERROR_CAPACITY, "simplify");
#endif
}

static void a_character_is_posed_saved_shot_and_marked() {
    const meshlane::Context context = meshlane::make_context();
    const meshlane_mesh mesh = loose_square();
    const std::array<uint8_t, 6> joints{};
    const std::vector<float> weights(6, 1);
    auto skin = meshlane::defaults<meshlane_deformer_options>();
    skin.joints = meshlane::stream(joints);
    skin.weights = meshlane::stream(weights);
    const std::vector<std::array<float, 16>> matrices = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 2, 1}};
    const meshlane_pose pose = meshlane::pose(matrices);

    meshlane::Deformer deformer;
    std::vector<Vec3> posed(6);
    auto frame = meshlane::defaults<meshlane_skin_output>();
    frame.position = meshlane::stream_mut(posed);
    CHECK_OK(context, meshlane::deformer_create(context, mesh, skin, deformer));
    CHECK_OK(context, meshlane::deformer_run(context, deformer, pose, frame));
    CHECK(posed[5].z == 2);

    meshlane::Bvh tree;
    std::vector<uint8_t> bytes;
    size_t size = 0;
    CHECK_OK(context, meshlane::bvh_create_skinned(context, mesh, skin, tree));
    CHECK(meshlane::bvh_save(context, tree, bytes, size) == MESHLANE_ERROR_CAPACITY);
    bytes.resize(size);
    CHECK_OK(context, meshlane::bvh_save(context, tree, bytes, size));
    CHECK_OK(context, meshlane::bvh_load(context, bytes, tree));
    meshlane_bvh_closest closest;
    CHECK_OK(context, meshlane::bvh_closest_point(context, tree, {0.5f, 0.25f, 3}, 9, closest));
    CHECK(closest.found && closest.distance == 3);

    meshlane::World world;
    uint32_t id = 9;
    CHECK_OK(context, meshlane::world_create(context, world));
    CHECK_OK(context, meshlane::world_add(context, world, meshlane::instance(tree, nullptr, &pose), id));
    CHECK_OK(context, meshlane::world_commit(context, world));
    const Vec3 origins[] = {{0.25f, 0.25f, 5}}, directions[] = {{0, 0, -1}};
    float distances[1];
    auto rays = meshlane::defaults<meshlane_rays>();
    rays.count = 1;
    rays.origin = meshlane::stream(origins);
    rays.direction = meshlane::stream(directions);
    auto hits = meshlane::defaults<meshlane_ray_hits>();
    hits.distance = meshlane::stream_mut(distances);
    CHECK_OK(context, meshlane::world_raycast(context, world, rays, hits));
    CHECK(id == 0 && distances[0] == 3);

    auto box = meshlane::defaults<meshlane_projector>();
    box.position[0] = box.position[1] = 0.25;
    box.position[2] = 2;
    box.size[0] = box.size[1] = box.size[2] = 0.25;
    auto mark = meshlane::defaults<meshlane_decal_output>();
    mark.vertex_capacity = posed.size();
    mark.position = meshlane::stream_mut(posed);
    CHECK_OK(context, meshlane::world_decal(context, world, box, mark));
    CHECK(mark.vertex_count == 6);
    CHECK_OK(context, meshlane::decal(context, mesh, box, mark));
    CHECK(mark.vertex_count == 0);
}

int main() {
    handles_free_what_they_own();
    streams_describe_their_members();
    kernels_run_on_vectors();
    a_weld_takes_spans_and_too_little_room_is_named();
    a_character_is_posed_saved_shot_and_marked();
}
