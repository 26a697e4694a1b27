//! What cannot be drawn is an error, after which the renderer still works.

use meshlane::buffer::Format;

use crate::support::*;

#[test]
fn bad_meshes_are_refused_by_name() {
    let renderer = &mut Validated::new();
    let mut refuses = |geometry: Geometry, material: Material, kind, words: &str| {
        let scene = scene_of([Node::from(Mesh::new(geometry, material)).named("culprit")]);
        let outcome = renderer.render(&scene, &flat_camera());
        assert_fails(outcome.clone(), kind, words);
        assert_fails(outcome, kind, "node \"culprit\" (1): ");
    };
    refuses(Geometry::new(), matte(), ErrorKind::Missing, "position");
    refuses(changed(square(1.0), |it| it.set_index(vec![0u16, 1, 4])), matte(), ErrorKind::IndexRange, "4");
    refuses(with(square(1.0), UV, floats(&[[0.0; 2]])), matte(), ErrorKind::Mismatch, "\"uv\" has 1 items");
    refuses(square(1.0).into_instanced(), matte(), ErrorKind::Missing, "instance count");
    refuses(with(square(1.0), OFFSET, per_instance(&[[0.0; 2]], 1)), matte(), ErrorKind::Mismatch, "2 components");
    let identities = floats(&[Mat4::IDENTITY.to_cols_array(); 2]);
    refuses(with(square(1.0), INSTANCE_MATRIX, identities), matte(), ErrorKind::Argument, "has no divisor");
    let offsets = floats(&[[0.0; 3]; 4]);
    refuses(with(square(1.0), OFFSET, offsets).into_instanced(), matte(), ErrorKind::Argument, "has no divisor");
    for name in [POSITION, NORMAL, UV, TANGENT] {
        refuses(with(square(1.0), name, per_instance(&[[0.0; 3]; 4], 1)), matte(), ErrorKind::Unsupported, name);
    }
    refuses(square(1.0), changed(matte(), |it| it.light_map = Some(quarters())), ErrorKind::Missing, "uv1");
    refuses(square(1.0), changed(matte(), |it| it.textures = vec![quarters(); 5]), ErrorKind::Limit, "5 textures");
    let wide = Texture::new(Image::new(1 << 17, 1, vec![0; 4 << 17]).unwrap());
    refuses(square(1.0), matte().with_texture(wide), ErrorKind::Limit, "the device's limit");
    assert_at(&renderer.picture_of(Mesh::new(square(1.0), paint(RED))), 0.0, 0.0, RED);
}

#[test]
fn an_attribute_past_the_devices_limit_is_refused() {
    // Lavapipe's limit is 128 MiB; most GPUs' is 4 GiB.
    let renderer = &mut Validated::with(|options| options.device_name = Some("llvmpipe".into()));
    let colors = Attribute::zeroed(9 << 20, 4, Format::F32).unwrap().per_instance(1).unwrap();
    let geometry = changed(with(square(1.0), COLOR, colors), |it| it.set_instance_count(Some(1)).unwrap());
    let scene = scene_of([Mesh::new(geometry, changed(matte(), |it| it.vertex_colors = true))]);
    assert_fails(
        renderer.render(&scene, &flat_camera()),
        ErrorKind::Limit,
        "attribute \"color\" takes 150994944 bytes",
    );
}

#[test]
fn exhausted_memory_is_an_error_that_collecting_mends() {
    let renderer = &mut Validated::with(|options| options.memory_limit = Some(3 << 20));
    let heavy = || {
        let texture = Texture::new(Image::new(512, 512, vec![255; 1 << 20]).unwrap());
        scene_of([Mesh::new(square(1.0), paint(RED).with_texture(texture))])
    };
    assert_at(&renderer.picture(&heavy()), 0.0, 0.0, RED);
    assert_fails(renderer.render(&heavy(), &flat_camera()), ErrorKind::OutOfMemory, "limit of 3145728");
    renderer.collect_resources(0);
    renderer.wait().unwrap();
    assert_at(&renderer.picture(&heavy()), 0.0, 0.0, RED);
}

#[test]
fn bad_sizes_cameras_and_devices_are_refused() {
    let renderer = &mut Validated::new();
    assert_fails(renderer.read_screen(), ErrorKind::Missing, "nothing has been drawn");
    assert_fails(renderer.set_size(0, 4), ErrorKind::Argument, "0 x 4");
    assert_fails(renderer.set_size(1 << 20, 4), ErrorKind::Limit, "the device's limit");
    let blind = Camera::perspective(degrees(60.0), meters(0.0), meters(1.0));
    assert_fails(renderer.render(&Scene::new(), &blind), ErrorKind::Argument, "near is 0");
    let lost = flat_camera().looking_at(Vec3::NAN, Vec3::ZERO);
    assert_fails(renderer.render(&Scene::new(), &lost), ErrorKind::Argument, "the camera's matrix");

    let open = |change: fn(&mut RendererOptions)| Renderer::with_options(4, 4, &changed(Default::default(), change));
    assert_fails(open(|it| it.samples = 3), ErrorKind::Argument, "samples is 3");
    assert_fails(open(|it| it.device_name = Some("abacus".into())), ErrorKind::Device, "its name lacks \"abacus\"");
}

#[test]
fn a_node_without_a_name_is_named_by_its_number_and_what_it_is_below() {
    let mut scene = scene_of([Node::default()]);
    let parent = scene.add(Node::new("hall\x1b[2J"));
    let culprit = scene.add_child(parent, Mesh::new(Geometry::new(), matte())).unwrap();
    let words = format!("node {culprit}, below \"hall\\u{{1b}}[2J\": ");
    assert_fails(Validated::new().render(&scene, &flat_camera()), ErrorKind::Missing, &words);
    assert_fails(scene.bounds(&Context::new()), ErrorKind::Missing, &words);
}
