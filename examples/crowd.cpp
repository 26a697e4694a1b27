// A level, 100 characters that blend from idle to run, and shots that leave decals on walls and on bodies. It prints
// each stage's time, and writes crowd.png. It takes a character's file and a level's, or else builds its own.
//     c++ -std=c++17 -O2 crowd.cpp $(pkg-config --cflags --libs meshlane) -o crowd && ./crowd [CHARACTER [LEVEL]]
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <meshlane.hpp>
#include <string>
#include <vector>

using namespace meshlane;
using std::to_string;
using Vec3 = std::array<float, 3>;
constexpr int CROWD = 100, FRAMES = 8, SHOTS = 40, WIDTH = 880, HEIGHT = 440;
constexpr float TURN = 6.2831853f;
static Context context = make_context();

static void check(meshlane_status status) {
    if (status) std::fprintf(stderr, "error: %s\n", meshlane_context_error(context)), std::exit(1);
}

static std::array<float, 16> placed(Vec3 at, Vec3 scale) {
    return {scale[0], 0, 0, 0, 0, scale[1], 0, 0, 0, 0, scale[2], 0, at[0], at[1], at[2], 1};
}

// What an artist's glTF file would hold: six limbs of two joints each, and two clips that swing them.
static void build_character(Model &model) {
    const float limbs[][6] = {{0, .85f, 1.55f, .2f, 0, .2f},        {0, 1.52f, 1.82f, .12f, 0, -.2f},
                              {.11f, .98f, 0, .09f, .8f, 1.1f},     {-.11f, .98f, 0, .09f, -.8f, 1.1f},
                              {.25f, 1.5f, .8f, .06f, -.8f, -1.4f}, {-.25f, 1.5f, .8f, .06f, .8f, -1.4f}};
    const char *children[] = {"1,4,6", "2,8,10", "3", "", "5", "", "7", "", "9", "", "11", ""};
    std::string data, accessors, nodes, clips, channels;
    auto add = [&, count = 0](const auto &items, const char *type, int component = 5126) mutable {
        accessors += R"(,{"bufferView":0,"byteOffset":)" + to_string(data.size()) + R"(,"componentType":)" +
                     to_string(component) + R"(,"count":)" + to_string(items.size()) + R"(,"type":")" + type + "\"}";
        data.append(reinterpret_cast<const char *>(items.data()), items.size() * sizeof items[0]);
        return to_string(count++);
    };
    std::vector<Vec3> positions, pivots;
    std::vector<std::array<uint8_t, 4>> joints;
    std::vector<std::array<float, 4>> weights;
    std::vector<std::array<float, 16>> unbind;
    for (uint8_t joint = 0; joint < 12; joint++) {
        const auto [x, from, to, radius, swing, bend] = limbs[joint / 2];
        pivots.push_back({x, joint % 2 ? (from + to) / 2 : from, 0});
        unbind.push_back(placed({-x, -pivots[joint][1], 0}, {1, 1, 1}));
        const std::string number = to_string(joint);
        channels += R"(,{"sampler":)" + number + R"(,"target":{"path":"rotation","node":)" + number + "}}";
        const Vec3 parent = joint ? pivots[joint % 2 ? joint - 1 : joint != 4 && joint != 6] : Vec3{};
        nodes += R"(,{"translation":[)" + to_string(x - parent[0]) + "," + to_string(pivots[joint][1] - parent[1]) +
                 R"(,0],"children":[)" + children[joint] + "]}";
        for (int corner = 0; joint % 2 == 0 && corner < 12 * 10 * 6; corner++) {
            const float along = .5f - std::cos((corner / 60 + (0x34 >> corner % 6 & 1)) * TURN / 24) / 2;
            const float around = (corner / 6 % 10 + (0x16 >> corner % 6 & 1)) % 10 * (to > from ? TURN : -TURN) / 10;
            const float width = radius * std::sqrt(std::max(0.f, 1 - std::pow(2 * along - 1, 4.f)));
            const float lower = std::clamp(along * 4 - 1.5f, 0.f, 1.f);
            positions.push_back({x + width * std::sin(around), from + (to - from) * along, width * std::cos(around)});
            joints.push_back({joint, uint8_t(joint + 1)}), weights.push_back({1 - lower, lower});
        }
    }
    add(positions, "VEC3"), add(joints, "VEC4", 5121), add(weights, "VEC4"), add(unbind, "MAT4");
    for (const auto &[name, effort] : {std::pair{"idle", .05f}, {"run", 1.f}}) {
        std::string samplers, times = add(std::vector{0.f, .2f, .4f, .6f, .8f}, "SCALAR");
        for (int joint = 0; joint < 12; joint++) {
            const auto [x, from, to, radius, swing, bend] = limbs[joint / 2];
            std::vector<std::array<float, 4>> turns;
            for (float wave : {0, 1, 0, -1, 0}) {
                const float angle = effort * (joint % 2 ? bend + swing * wave / 2 : swing * wave);
                turns.push_back({std::sin(angle / 2), 0, 0, std::cos(angle / 2)});
            }
            samplers += R"(,{"input":)" + times + R"(,"output":)" + add(turns, "VEC4") + "}";
        }
        clips += R"(,{"name":")" + std::string(name) + R"(","samplers":[)" + samplers.substr(1) + R"(],"channels":[)" +
                 channels.substr(1) + "]}";
    }
    const std::string size = R"([{"buffer":0,"byteLength":)" + to_string(data.size()) + "}]";
    std::string json = R"({"buffers":)" + size + R"(,"bufferViews":)" + size + R"(,"accessors":[)" +
                       accessors.substr(1) + R"(],"animations":[)" + clips.substr(1) + R"(],"nodes":[)" +
                       nodes.substr(1) + R"(,
        {"mesh":0,"skin":0}],"asset":{"version":"2.0"},"scenes":[{"nodes":[0,12]}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":2},"material":0}]}],
        "skins":[{"joints":[0,1,2,3,4,5,6,7,8,9,10,11],"inverseBindMatrices":3}],
        "materials":[{"pbrMetallicRoughness":{"baseColorFactor":[0.1,0.4,0.8,1],"metallicFactor":0}}]})";
    json.append(-json.size() % 4, ' ');
    auto word = [](uint32_t value) { return std::string(reinterpret_cast<char *>(&value), 4); };
    json = word(json.size()) + "JSON" + json + word(data.size()) + std::string("BIN", 4) + data;
    const std::string glb = "glTF" + word(2) + word(12 + json.size()) + json;
    auto smooth = defaults<meshlane_model_cook_options>();
    smooth.crease_angle = TURN / 4;
    check(meshlane_model_read_memory(context, glb.data(), glb.size(), MESHLANE_FILE_GLB, nullptr, model.out()));
    check(meshlane_model_cook(context, model, &smooth));
}

static void build_level(Scene &scene) {
    Geometry cube;
    meshlane_node node;
    check(meshlane_geometry_create_box(context, 1, 1, 1, nullptr, cube.out()));
    for (const auto &box : {placed({0, -.5f, 0}, {23, 1, 26}), placed({0, 2, -12}, {23, 4, 1}),
                            placed({-11, 2, 0}, {1, 4, 23}), placed({11, 2, 0}, {1, 4, 23})}) {
        check(meshlane_scene_add_node(context, scene, 0, box.data(), &node));
        check(meshlane_scene_set_mesh(context, scene, node, cube, nullptr));
    }
}

static meshlane_node add_sun_and_paint(Scene &scene) {
    const float slanted[16] = {1, 0, 0, 0, 0, 1, 0, 0, -.7f, 1.2f, .8f, 0, 0, 0, 0, 1}, soft[] = {.45f, .45f, .45f};
    auto light = defaults<meshlane_light>();
    meshlane_node node;
    for (uint32_t kind : {MESHLANE_LIGHT_ENVIRONMENT, MESHLANE_LIGHT_DIRECTIONAL}) {
        light.kind = kind, light.radiance = soft, light.casts_shadow = kind == MESHLANE_LIGHT_DIRECTIONAL;
        check(meshlane_scene_add_node(context, scene, 0, light.casts_shadow ? slanted : nullptr, &node));
        check(meshlane_scene_set_light(context, scene, node, &light));
    }
    check(meshlane_scene_set_background(context, scene, Vec3{.25f, .45f, .75f}.data()));
    std::vector<uint8_t> pixels;
    for (int at = 0; at < 64 * 64; at++) {
        const float x = at % 64 - 31.5f, y = at / 64 - 31.5f, edge = 25 + 4 * std::sin(7 * std::atan2(y, x));
        pixels.insert(pixels.end(), {255, 110, 20, uint8_t(255 * std::clamp(edge - std::hypot(x, y), 0.f, 1.f))});
    }
    Texture splat;
    Material paint;
    auto look = defaults<meshlane_material_options>();
    check(meshlane_texture_create(context, pixels.data(), 64, 64, nullptr, splat.out()));
    look.textures[0] = splat;
    check(meshlane_material_create(context, &look, paint.out()));
    check(meshlane_scene_add_decal_ring(context, scene, 0, paint, 100000, &node));
    return node;
}

int main(int argc, char **argv) {
    Model character, level;
    Scene scene;
    Renderer renderer;
    Animator animators[CROWD];
    meshlane_node bodies[CROWD], ground;
    auto size = defaults<meshlane_model_summary>();
    size_t idle = 0, run = 0;
    check(meshlane_renderer_create(context, WIDTH, HEIGHT, nullptr, renderer.out()));
    check(meshlane_scene_create(context, scene.out()));
    argc > 1 ? check(meshlane_model_read(context, argv[1], character.out())) : build_character(character);
    if (argc > 2) check(meshlane_model_read(context, argv[2], level.out()));
    level ? check(meshlane_scene_add_model(context, scene, 0, nullptr, level, &ground)) : build_level(scene);
    meshlane_model_find_clip(context, character, "idle", &idle); // Without one, the first clip stands in.
    char name[256];
    for (size_t at = 0; !meshlane_model_get_clip_name(context, character, at, name, sizeof name, nullptr); at++)
        if (std::string(name).find("run") == 0 || std::string(name).find("Run") == 0) run = at;
    check(meshlane_model_get_summary(context, character, &size));
    const float scale = 1.8f / std::max(size.max[1] - size.min[1], size.max[2] - size.min[2]);
    for (int at = 0; at < CROWD; at++) {
        const auto place = placed({at % 10 * 1.8f + at / 10 % 2 - 8.6f, 0, 5 - at / 10 * 1.5f}, {scale, scale, scale});
        check(meshlane_scene_add_model(context, scene, 0, place.data(), character, &bodies[at]));
        check(meshlane_animator_create(context, character, animators[at].out()));
    }
    const meshlane_node ring = add_sun_and_paint(scene);
    auto camera = defaults<meshlane_camera>();
    camera.eye[0] = 6, camera.eye[1] = 4.2f, camera.eye[2] = 11, camera.target[0] = 1, camera.field_of_view = .7f;
    std::vector<Vec3> muzzles(SHOTS, {2, 3, 12}), aims(SHOTS), points(SHOTS), normals(SHOTS);
    std::vector<uint32_t> struck(SHOTS);
    auto rays = defaults<meshlane_rays>();
    auto hits = defaults<meshlane_ray_hits>();
    rays.count = SHOTS, rays.origin = stream(muzzles), rays.direction = stream(aims);
    hits.instance = stream_mut(struck), hits.position = stream_mut(points), hits.normal = stream_mut(normals);
    for (int frame = 0; frame < FRAMES; frame++) {
        auto lap = [last = std::chrono::steady_clock::now()](const char *stage) mutable {
            const auto start = std::exchange(last, std::chrono::steady_clock::now());
            std::printf("%s %.2f ms, ", stage, std::chrono::duration<double, std::milli>(last - start).count());
        };
        for (int at = 0; at < CROWD; at++) {
            const float time = frame * .1f + at * .37f, haste = std::clamp((frame + 3 - at / 10) / 6.f, 0.f, 1.f);
            const meshlane_layer layers[] = {{idle, time, 1 - haste, MESHLANE_LAYER_LOOP, nullptr, nullptr},
                                             {run, time, haste, MESHLANE_LAYER_LOOP, nullptr, nullptr}};
            check(meshlane_animator_blend(context, animators[at], layers, 2));
            check(meshlane_scene_set_model_pose(context, scene, bodies[at], animators[at]));
        }
        lap("poses");
        const meshlane_world *world;
        check(meshlane_scene_get_world(context, scene, &world)), lap("world");
        for (Vec3 &aim : aims) aim = {std::rand() % 1400 / 1e3f - .7f, std::rand() % 300 / 1e3f - .28f, -1};
        check(meshlane_world_raycast(context, world, &rays, &hits)), lap("rays");
        std::vector<meshlane_projector> boxes;
        for (int shot = 0; shot < SHOTS; shot++) {
            auto box = defaults<meshlane_projector>();
            for (int axis : {0, 1, 2})
                box.position[axis] = points[shot][axis], box.facing[axis] = normals[shot][axis], box.size[axis] = .4;
            if (struck[shot] != MESHLANE_UNUSED) boxes.push_back(box);
        }
        check(meshlane_scene_stamp_decals(context, scene, ring, boxes.data(), boxes.size(), nullptr, nullptr));
        lap("decals");
        auto stats = defaults<meshlane_renderer_stats>();
        check(meshlane_renderer_render(context, renderer, scene, &camera)), lap("record");
        check(meshlane_renderer_wait(context, renderer)), lap("GPU");
        check(meshlane_renderer_get_stats(context, renderer, &stats));
        std::printf("%d draws, %d KB uploaded\n", int(stats.draws), int(stats.uploaded_bytes / 1000));
    }
    std::vector<uint8_t> pixels(WIDTH * HEIGHT * 4);
    check(meshlane_renderer_read_screen(context, renderer, pixels.data(), pixels.size()));
    check(meshlane_write_png(context, "crowd.png", pixels.data(), WIDTH, HEIGHT));
}
