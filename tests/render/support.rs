//! A validated renderer, small scenes, and assertions on pixels.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

pub use meshlane::buffer::Attribute;
use meshlane::builder::Plane;
pub use meshlane::geometry::*;
pub use meshlane::glam::{Mat4, Vec2, Vec3, vec2, vec3};
pub use meshlane::math::*;
pub use meshlane::render::*;
pub use meshlane::scene::*;
pub use meshlane::units::{degrees, meters};
pub use meshlane::{Context, ErrorKind};

pub const SIDE: u32 = 64;
pub const CLEAR: [u8; 4] = [0; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

struct Messages(Arc<Mutex<Vec<String>>>);

impl Drop for Messages {
    fn drop(&mut self) {
        let messages = self.0.lock().unwrap().join("\n");
        if std::thread::panicking() {
            eprintln!("{messages}");
        } else {
            assert!(messages.is_empty(), "the validation layer spoke:\n{messages}");
        }
    }
}

/// Fails its test if the layer says anything, up to and including the renderer's destruction.
pub struct Validated {
    renderer: Renderer,
    _messages: Messages,
}

impl Validated {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    /// One sample a pixel, unless `change` says otherwise.
    pub fn with(change: impl FnOnce(&mut RendererOptions)) -> Self {
        let messages = Arc::new(Mutex::new(Vec::new()));
        let mut options = RendererOptions::default();
        let heard = messages.clone();
        options.validation = Some(Arc::new(move |message| heard.lock().unwrap().push(message.to_owned())));
        options.samples = 1;
        change(&mut options);
        Self { renderer: Renderer::with_options(SIDE, SIDE, &options).unwrap(), _messages: Messages(messages) }
    }

    pub fn picture_from(&mut self, scene: &Scene, camera: &Camera) -> Image {
        self.render(scene, camera).unwrap();
        self.read_screen().unwrap()
    }

    /// Through [`flat_camera`].
    pub fn picture(&mut self, scene: &Scene) -> Image {
        self.picture_from(scene, &flat_camera())
    }

    pub fn picture_of(&mut self, node: impl Into<Node>) -> Image {
        self.picture(&scene_of([node]))
    }
}

impl Deref for Validated {
    type Target = Renderer;

    fn deref(&self) -> &Renderer {
        &self.renderer
    }
}

impl DerefMut for Validated {
    fn deref_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }
}

/// Sees x and y from -1 to 1, from z = 5.
pub fn flat_camera() -> Camera {
    let one = meters(1.0);
    Camera::orthographic(-one, one, one, -one, meters(0.0), meters(10.0)).looking_at(Vec3::Z * 5.0, Vec3::ZERO)
}

/// Sees x and y from -1 to 1 where z is 0, from z = 1.
pub fn deep_camera() -> Camera {
    Camera::perspective(degrees(90.0), meters(0.1), meters(100.0)).looking_at(Vec3::Z, Vec3::ZERO)
}

pub fn scene_of(nodes: impl IntoIterator<Item = impl Into<Node>>) -> Scene {
    let mut scene = Scene::new();
    for node in nodes {
        scene.add(node);
    }
    scene
}

pub fn floats<const N: usize>(items: &[[f32; N]]) -> Attribute {
    Attribute::from_packed(items.as_flattened(), N).unwrap()
}

pub fn per_instance<const N: usize>(items: &[[f32; N]], divisor: u32) -> Attribute {
    floats(items).per_instance(divisor).unwrap()
}

pub fn drawing(primitive: Primitive, positions: &[[f32; 3]]) -> Geometry {
    let mut geometry = Geometry::new();
    geometry.set_primitive(primitive);
    with(geometry, POSITION, floats(positions))
}

pub fn with(mut geometry: Geometry, name: &str, attribute: Attribute) -> Geometry {
    geometry.set_attribute(name, attribute);
    geometry
}

/// Faces +z, with normals and texture coordinates.
pub fn square(side: f32) -> Geometry {
    Plane::new().width(meters(side)).height(meters(side)).build().unwrap()
}

pub fn color([r, g, b, _]: [u8; 4]) -> Color {
    Color::hex(u32::from_be_bytes([0, r, g, b]))
}

pub fn paint(pixel: [u8; 4]) -> Material {
    Material::unlit(color(pixel))
}

/// A Phong material without highlights.
pub fn matte() -> Material {
    changed(Material::default(), |it| it.specular = Color::BLACK)
}

pub fn changed<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

pub fn placed(geometry: impl Into<Arc<Geometry>>, material: impl Into<Materials>, position: [f32; 3]) -> Node {
    Node::from(Mesh::new(geometry, material)).at(position.into())
}

pub fn sun(from: Vec3) -> Node {
    Node::from(Light::directional(Color::WHITE, 1.0)).looking_at(from, Vec3::ZERO)
}

pub fn solid(pixel: [u8; 4]) -> Texture {
    Texture::new(Image::new(1, 1, pixel.to_vec()).unwrap())
}

/// Red and green above, blue and white below.
pub fn quarters() -> Texture {
    Texture::new(Image::new(2, 2, [RED, GREEN, BLUE, WHITE].concat()).unwrap()).with_filter(Filter::Nearest)
}

/// The opaque pixel of a linear colour, by the sRGB standard's formula.
pub fn encoded(linear: [f32; 3]) -> [u8; 4] {
    let curve = |c: f32| if c <= 0.0031308 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    let [r, g, b] = linear.map(|c| (curve(c) * 255.0).round() as u8);
    [r, g, b, 255]
}

pub fn grey(linear: f32) -> [u8; 4] {
    encoded([linear; 3])
}

/// The pixel at a place where both axes run from -1 to 1, with y up.
pub fn at(image: &Image, x: f32, y: f32) -> [u8; 4] {
    let column = (x + 1.0) / 2.0 * image.width() as f32;
    let row = (1.0 - y) / 2.0 * image.height() as f32;
    image.pixel(column as u32, row as u32).unwrap()
}

fn is_near(a: [u8; 4], b: [u8; 4]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2)
}

#[track_caller]
pub fn assert_at(image: &Image, x: f32, y: f32, expected: [u8; 4]) {
    let found = at(image, x, y);
    assert!(is_near(found, expected), "({x}, {y}) is {found:?}, not {expected:?}");
}

/// Top left, top right, bottom left, bottom right.
#[track_caller]
pub fn assert_quarters(image: &Image, expected: [[u8; 4]; 4]) {
    for ((x, y), expected) in [(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)].into_iter().zip(expected) {
        assert_at(image, x, y, expected);
    }
}

pub fn pixels(image: &Image) -> impl Iterator<Item = [u8; 4]> {
    image.pixels().as_chunks().0.iter().copied()
}

pub fn count(image: &Image, pixel: [u8; 4]) -> usize {
    pixels(image).filter(|&found| is_near(found, pixel)).count()
}

pub fn differing(a: &Image, b: &Image) -> usize {
    assert_eq!((a.width(), a.height()), (b.width(), b.height()));
    pixels(a).zip(pixels(b)).filter(|&(a, b)| !is_near(a, b)).count()
}

#[track_caller]
pub fn assert_fails<T>(outcome: meshlane::Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = outcome else { panic!("it did not fail with {words:?}") };
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}
