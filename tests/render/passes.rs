//! Render queues.

use meshlane::builder::Sphere;

use crate::support::*;

fn flat<'a>(_: &TextureMap, scene: &'a mut Scene) -> Option<View<'a>> {
    Some(View::new(scene, &flat_camera()))
}

fn deep<'a>(_: &TextureMap, scene: &'a mut Scene) -> Option<View<'a>> {
    Some(View::new(scene, &deep_camera()))
}

fn run<S>(renderer: &mut Validated, queue: &mut RenderQueue<S>, state: &mut S) -> Image {
    renderer.run(queue, state).unwrap();
    renderer.read_screen().unwrap()
}

fn read_floats<S>(renderer: &mut Validated, queue: &RenderQueue<S>, name: &str) -> Vec<f32> {
    renderer.read_output(queue, name).unwrap().as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect()
}

const TINT: &str = "
    @group(0) @binding(0) var<uniform> tint: vec4f;
    @group(0) @binding(1) var picture: texture_2d<f32>;
    @group(0) @binding(2) var nearest: sampler;
    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        return textureSample(picture, nearest, uv) * tint;
    }";

#[test]
fn a_full_screen_pass_runs_the_users_spirv_on_an_earlier_output() {
    let from_glsl = Shader::from_spirv(include_bytes!("tint.spv")).unwrap();
    let renderer = &mut Validated::with(|options| options.samples = 4);
    for shader in [from_glsl, Shader::from_wgsl(TINT).unwrap()] {
        let mut effect = RenderQueue::new();
        effect.push(Pass::full_screen(shader, |textures, _| {
            Some(ShaderInputs::new([textures.get("color")?]).with_parameters(&[0.5f32, 1.0, 0.0, 1.0]))
        }));
        let mut queue = RenderQueue::new();
        queue.push(Pass::scene(flat).with_output("color", OutputFormat::Srgb8).with_size(16, 8)).push_queue(effect);
        let image =
            run(renderer, &mut queue, &mut scene_of([Mesh::new(square(2.0), paint(WHITE).with_texture(quarters()))]));
        assert_quarters(&image, [encoded([0.5, 0.0, 0.0]), GREEN, BLACK, encoded([0.5, 1.0, 0.0])]);
        assert_eq!(queue.textures().size("color"), Some([16, 8]));
    }
}

#[test]
fn callbacks_run_in_order_and_none_skips_a_pass() {
    struct State {
        scene: Scene,
        skips: bool,
        calls: Vec<&'static str>,
    }
    let pass = Pass::scene(|_, state: &mut State| {
        state.calls.push("pre");
        (!state.skips).then(|| View::new(&state.scene, &flat_camera()))
    });
    let pass = pass.on_initialize(|_, state| state.calls.push("init")).on_postprocess(|textures, state| {
        state.calls.push(if textures.get("out").is_some() { "post" } else { "post without its output" });
    });
    let renderer = &mut Validated::new();
    let mut queue = RenderQueue::new();
    queue.push(pass.with_output("out", OutputFormat::Unorm8));
    let mut state = State { scene: Scene::new(), skips: false, calls: Vec::new() };
    for (skips, width) in [(false, 64), (true, 64), (false, 20)] {
        state.skips = skips;
        renderer.set_size(width, 10).unwrap();
        renderer.run(&mut queue, &mut state).unwrap();
        assert_eq!(queue.textures().size("out"), Some([width, 10]));
    }
    assert_eq!(state.calls, ["init", "pre", "post", "pre", "pre", "post"]);
}

#[test]
fn a_pass_writes_several_outputs_and_depth() {
    let renderer = &mut Validated::new();
    for samples in [1, 4] {
        let pass = Pass::scene(flat).with_output("color", OutputFormat::Srgb8).with_depth("depth");
        let pass = pass.with_output("normal", OutputFormat::Float32).with_output("position", OutputFormat::Float32);
        let mut queue = RenderQueue::new();
        queue.push(pass.with_size(2, 1).with_samples(samples));
        renderer.run(&mut queue, &mut scene_of([placed(square(2.0), paint(RED), [-1.0, 0.0, 2.5])])).unwrap();
        assert_eq!(renderer.read_output(&queue, "color").unwrap(), [RED, CLEAR].concat());
        for (name, expected) in
            [("normal", &[0.0, 0.0, 1.0, 1.0, 0.0][..]), ("position", &[-0.5, 0.0, -2.5, 1.0]), ("depth", &[0.75, 0.0])]
        {
            let found = read_floats(renderer, &queue, name);
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{name}: {found:?}");
        }
    }
}

#[test]
fn a_later_pass_can_keep_colour_and_depth() {
    let layer = |at: usize| Pass::scene(move |textures, scenes: &mut [Scene; 2]| flat(textures, &mut scenes[at]));
    let mut queue = RenderQueue::new();
    queue.push(layer(0)).push(layer(1).keeping_contents());
    let mut scenes =
        [placed(square(1.0), paint(RED), [-0.5, 0.5, 1.0]), placed(square(2.0), paint(BLUE), [0.0, 1.0, 0.0])]
            .map(|node| scene_of([node]));
    let image = run(&mut Validated::with(|options| options.samples = 4), &mut queue, &mut scenes);
    assert_quarters(&image, [RED, BLUE, CLEAR, CLEAR]);
}

#[test]
fn a_pass_can_keep_what_an_earlier_frame_drew_with_samples_that_were_not_stored() {
    let renderer = &mut Validated::with(|options| options.samples = 4);
    renderer.picture_of(placed(square(1.0), paint(RED), [-0.5, 0.5, 1.0]));
    let mut queue = RenderQueue::new();
    queue.push(Pass::scene(flat).keeping_contents());
    for (pixel, y, expected) in [(BLUE, 1.0, [RED, BLUE, CLEAR, CLEAR]), (GREEN, -1.0, [RED, BLUE, GREEN, GREEN])] {
        let mut scene = scene_of([placed(square(2.0), paint(pixel), [0.0, y, 0.0])]);
        assert_quarters(&run(renderer, &mut queue, &mut scene), expected);
    }
}

#[test]
fn a_cube_map_shows_what_lies_in_each_direction() {
    // Off the middle of each face, so that a turned or mirrored face would show.
    let directions: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z].map(|axis| {
        axis * 2.0 + Vec3::from([axis.y, axis.z, axis.x]) * 1.3 + Vec3::from([axis.z, axis.x, axis.y]) * 0.6
    });
    let colors = [RED, GREEN, BLUE, WHITE, [255, 255, 0, 255], [0, 255, 255, 255]];
    let ball = Sphere::new().radius(meters(0.4)).build().unwrap();
    let mut scene = scene_of((0..6).map(|at| placed(ball.clone(), paint(colors[at]), directions[at].into())));
    let mut queue = RenderQueue::new();
    for face in CubeFace::ALL {
        let camera = face.camera(Vec3::ZERO, meters(0.1), meters(10.0));
        let pass = Pass::scene(move |_, scene: &mut Scene| Some(View::new(scene, &camera)));
        queue.push(pass.with_cube_output("sky", OutputFormat::Srgb8, face).with_size(32, 32));
    }
    let look_up = Shader::from_wgsl(
        "@group(0) @binding(0) var<uniform> directions: array<vec4f, 6>;
        @group(0) @binding(1) var sky: texture_cube<f32>;
        @group(0) @binding(2) var smoothly: sampler;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return textureSampleLevel(sky, smoothly, directions[u32(uv.x * 6.0)].xyz, 0.0);
        }",
    );
    let parameters = directions.map(|it| it.extend(0.0).to_array());
    queue.push(Pass::full_screen(look_up.unwrap(), move |textures, _| {
        Some(ShaderInputs::new([textures.get("sky")?]).with_parameters(parameters.as_flattened()))
    }));
    let image = run(&mut Validated::new(), &mut queue, &mut scene);
    assert_eq!([0, 1, 2, 3, 4, 5].map(|face| at(&image, (face as f32 - 2.5) / 3.0, 0.0)), colors);
}

#[test]
fn deferred_shading_matches_forward_with_256_point_lights() {
    let shiny = changed(Material::default().with_texture(quarters()), |it| it.specular = Color::linear(0.3, 0.2, 0.1));
    let glass = changed(paint(GREEN), |it| it.opacity = 0.4);
    let mut scene = scene_of([
        placed(square(2.4), shiny.clone(), [0.0, 0.0, -0.4]),
        placed(Sphere::new().radius(meters(0.3)).build().unwrap(), shiny, [0.3, 0.2, -0.2]),
        placed(square(0.4), changed(Material::basic(color(RED)), |it| it.emissive = color(BLUE)), [-0.6, 0.6, -0.1]),
        placed(square(0.9), glass, [0.0, -0.2, -0.2]),
        Light::ambient(Color::WHITE, 0.05).into(),
    ]);
    scene.background = Some(Color::hex(0x203040));
    let lamps: Vec<NodeId> = (0..256)
        .map(|at| {
            let mut lamp = Light::point(color([RED, GREEN, BLUE][at % 3]), 0.25);
            lamp.falloff.range = Some(meters(0.3));
            scene.add(Node::from(lamp).at(vec3((at % 16) as f32 * 0.14 - 1.05, (at / 16) as f32 * 0.14 - 1.05, -0.25)))
        })
        .collect();
    let renderer = &mut Validated::new();
    let mut queue = RenderQueue::deferred(deep);
    let forward = renderer.picture_from(&scene, &deep_camera());
    let deferred = run(renderer, &mut queue, &mut scene);
    assert!(pixels(&forward).collect::<std::collections::HashSet<_>>().len() > 300);
    assert_eq!(differing(&forward, &deferred), 0);
    scene.remove(lamps[255]).unwrap();
    assert!(differing(&run(renderer, &mut queue, &mut scene), &deferred) > 10);
}

#[test]
fn bad_shaders_and_passes_are_errors() {
    let spirv = include_bytes!("tint.spv");
    assert_fails(Shader::from_spirv(b"void main() {}"), ErrorKind::Parse, "not SPIR-V");
    for length in (4..spirv.len() - 4).step_by(4) {
        assert!(Shader::from_spirv(&spirv[..length]).is_err(), "cut at {length}");
    }
    assert_fails(Shader::from_wgsl("\n\nfn ("), ErrorKind::Parse, "line 3");
    assert_fails(Shader::from_wgsl(""), ErrorKind::Mismatch, "0 fragment entry points");
    assert_fails(Shader::from_wgsl(&TINT.replace("group(0)", "group(1)")), ErrorKind::Mismatch, "set 1, binding 0");

    let renderer = &mut Validated::new();
    let mut run = |pass: Pass<Scene>| renderer.run(RenderQueue::new().push(pass), &mut Scene::new());
    let tint = |textures: Vec<Texture>, parameters: usize| {
        let inputs = ShaderInputs::new(textures).with_parameters(&vec![1f32; parameters]);
        Pass::full_screen(Shader::from_wgsl(TINT).unwrap(), move |_, _| Some(inputs.clone()))
    };
    let to = |pass: Pass<Scene>, name: &str| pass.with_output(name, OutputFormat::Srgb8);
    assert_fails(run(tint(vec![], 4)), ErrorKind::Missing, "pass 0: the shader reads texture 0");
    assert_fails(run(tint(vec![quarters()], 3)), ErrorKind::Mismatch, "16 bytes of parameters");
    assert_fails(run(tint(vec![Texture::from_output("a")], 4)), ErrorKind::Missing, "named \"a\"");
    assert_fails(run(to(tint(vec![Texture::from_output("a")], 4), "a")), ErrorKind::Argument, "also draws");
    assert_fails(run(to(to(tint(vec![quarters()], 4), "a"), "b")), ErrorKind::Mismatch, "the pass has 2");
    assert_fails(run(to(to(Pass::scene(flat), "a"), "a")), ErrorKind::Argument, "twice");
    let face = Pass::scene(flat).with_cube_output("sky", OutputFormat::Srgb8, CubeFace::PositiveX);
    assert_fails(run(face.with_size(4, 2)), ErrorKind::Argument, "square");
    run(tint(vec![quarters()], 4)).unwrap();
    assert_quarters(&renderer.read_screen().unwrap(), [RED, GREEN, BLUE, WHITE]);
}
