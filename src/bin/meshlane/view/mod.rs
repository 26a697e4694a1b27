//! `meshlane view`.

mod decals;
mod look;
mod playback;

use std::path::PathBuf;

use meshlane::geometry::{RaycastHit, Raycaster};
use meshlane::glam::DVec3;
use meshlane::io::Model;
use meshlane::render::Pick;
use meshlane::scene::{Camera, NodeId, Scene};
use meshlane::units::{Duration, degrees};
use meshlane::window::{Button, Event, Key, Orbit, Window};
use meshlane::{Context, Result};

use self::decals::Decals;
use self::look::{Look, OwnMaterials};
use self::playback::Playback;
use crate::reading::Reading;
use crate::report::print;
use crate::{framing, stage};

const CONTROLS: &str = "\
Controls:
  drag, arrows    orbit
  right-drag      pan (also shift-drag)
  wheel           zoom
  click           pick a mesh, and print what is there
  shift-click     stamp a decal
  backspace       remove the last decal
  W, N, L         wireframe, normals, lights
  space           spin
  P, C            pause the animation, play the next clip
  R               go back to the first view
  Q, escape       quit";

const DEGREES_A_SECOND: f32 = 90.0;

/// Look at a model in a window, and play its animation
#[derive(clap::Args)]
#[command(after_help = CONTROLS)]
pub struct Arguments {
    /// The model
    input: PathBuf,
    /// The window's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = stage::size)]
    size: [u32; 2],
    /// The animation clip to play [default: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

struct Viewer {
    window: Window,
    scene: Scene,
    lights: NodeId,
    orbit: Orbit,
    first_orbit: Orbit,
    spins: bool,
    look: Look,
    own_materials: OwnMaterials,
    decals: Decals,
    playback: Playback,
    context: Context,
    /// What was added to the model's own coordinates.
    offset: DVec3,
}

pub fn run(Arguments { input, size, clip, reading }: Arguments) -> Result<()> {
    let load = |model: Model| {
        let (mut scene, player) = stage::scene_of(&model)?;
        let mut playback = Playback::new(&model, player, clip.as_deref())?;
        let at_rest = framing::drawn_bounds(&scene)?;
        playback.advance(&mut scene, Duration::from_value(0.0))?;
        framing::drawn_bounds(&scene).map(|posed| (scene, posed.union(&at_rest), playback))
    };
    let mut model = reading.read(&input)?;
    let in_file = |error: meshlane::Error| error.within(input.display());
    let offset = stage::bring_near(&mut model).map_err(in_file)?;
    let (mut scene, bounds, playback) = load(model).map_err(in_file)?;
    for (id, mesh) in (0..).zip(scene.nodes_mut().filter_map(|node| node.mesh.as_mut())) {
        mesh.pick_id = Some(id);
    }
    let camera = Camera::framing(&bounds, stage::DIRECTION, stage::field_of_view(), size[0] as f32 / size[1] as f32)?;
    let orbit = Orbit::new(camera, bounds.center());
    let context = Context::new();
    let mut viewer = Viewer {
        window: Window::open(&format!("{} - meshlane", input.display()), size[0], size[1])?,
        lights: stage::add_lights(&mut scene, &camera)?,
        own_materials: OwnMaterials::of(&scene),
        decals: Decals::new(&context, &mut scene)?,
        scene,
        orbit,
        first_orbit: orbit,
        spins: false,
        look: Look::default(),
        playback,
        context,
        offset,
    };
    stage::warn_of_skipped_devices(viewer.window.renderer());
    eprintln!("{CONTROLS}");
    viewer.playback.announce()?;
    viewer.draw()?;
    while viewer.window.is_open() {
        viewer.step()?;
    }
    Ok(())
}

impl Viewer {
    /// Right and up, each -1 to 1.
    fn turning(&self) -> [f32; 2] {
        let held = |key| f32::from(self.window.is_key_down(key));
        let spin = if self.spins { 0.4 } else { 0.0 };
        [held(Key::Right) - held(Key::Left) + spin, held(Key::Up) - held(Key::Down)]
    }

    fn step(&mut self) -> Result<()> {
        let turning = self.turning();
        let is_still = turning == [0.0; 2] && !self.playback.is_playing();
        let events = if is_still { self.window.wait_events()? } else { self.window.poll_events()? };
        let step = degrees(DEGREES_A_SECOND * self.window.timer().delta().value());
        self.orbit.rotate(step.scaled(turning[0]), step.scaled(turning[1]));

        let look = self.look;
        events.iter().try_for_each(|event| self.handle(event))?;
        if self.look != look {
            self.own_materials.apply(&mut self.scene, &self.look)?;
        }
        let only_hovers = events.iter().all(|event| matches!(event, Event::PointerMove(_)));
        if (is_still && only_hovers) || self.window.is_hidden() || !self.window.is_open() {
            return Ok(());
        }
        self.playback.advance(&mut self.scene, self.window.timer().delta())?;
        self.draw()
    }

    fn draw(&mut self) -> Result<()> {
        let camera = self.orbit.camera();
        self.scene.node_mut(self.lights)?.matrix = camera.matrix;
        self.window.renderer().render(&self.scene, &camera)?;
        self.window.present()
    }

    fn handle(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::KeyDown(Key::Character('w')) => self.look.wireframe ^= true,
            Event::KeyDown(Key::Character('n')) => self.look.normals ^= true,
            Event::KeyDown(Key::Character('l')) => self.look.unlit ^= true,
            Event::KeyDown(Key::Character(' ')) => self.spins ^= true,
            Event::KeyDown(Key::Character('p')) => self.playback.is_paused ^= true,
            Event::KeyDown(Key::Character('c')) => self.playback.next_clip()?,
            Event::KeyDown(Key::Character('r')) => self.orbit = self.first_orbit,
            Event::KeyDown(Key::Character('q') | Key::Escape) => self.window.close(),
            Event::KeyDown(Key::Backspace) => self.decals.remove_last(&mut self.scene)?,
            Event::Click { button: Button::Left, pixel, modifiers } if modifiers.shift => self.stamp(pixel)?,
            Event::Click { button: Button::Left, pixel, .. } => self.select(pixel)?,
            _ => drop(self.orbit.handle(event, self.window.size())),
        }
        Ok(())
    }

    /// The GPU names the mesh, and a ray finds the place on it, unless that is a line or a point.
    fn under(&mut self, pixel: [u32; 2]) -> Result<Option<(Pick, Option<RaycastHit>)>> {
        let scene = &self.scene;
        let camera = self.orbit.camera();
        // A resize may have come after the click.
        let size @ [width, height] = self.window.size();
        let pixel = [pixel[0].min(width - 1), pixel[1].min(height - 1)];
        let Some(pick) = self.window.renderer().pick(scene, &camera, pixel)? else { return Ok(None) };
        let caster = Raycaster::new(camera.ray(pixel, size)?);
        let world = scene.world_matrix(pick.node)?;
        let surface = scene.node(pick.node)?.mesh.as_ref().filter(|mesh| mesh.geometry.triangle_count() > 0);
        let hit = surface.map(|mesh| mesh.raycast(&mut self.context, &caster, world)).transpose()?;
        Ok(Some((pick, hit.flatten())))
    }

    /// In the model's own coordinates.
    fn place_of(&self, hit: &RaycastHit) -> String {
        if self.offset == DVec3::ZERO {
            hit.point.to_string()
        } else {
            format!("{:.3}", hit.point.as_dvec3() - self.offset)
        }
    }

    fn select(&mut self, pixel: [u32; 2]) -> Result<()> {
        let found = self.under(pixel)?;
        self.look.selected = found.map(|(pick, _)| pick.node);
        print(&match found {
            None => "picked nothing".into(),
            Some((Pick { id, node, instance, .. }, hit)) => {
                let place =
                    hit.map_or(String::new(), |hit| format!(", triangle {} at {}", hit.primitive, self.place_of(&hit)));
                format!("picked mesh {id} {:?}, instance {instance}{place}", self.scene.node(node)?.name)
            }
        })
    }

    fn stamp(&mut self, pixel: [u32; 2]) -> Result<()> {
        let Some((_, Some(hit))) = self.under(pixel)? else { return Ok(()) };
        match self.decals.add(&mut self.context, &mut self.scene, &hit, &self.orbit.camera()) {
            Ok(triangles) => print(&format!("stamped a decal of {triangles} triangles at {}", self.place_of(&hit)))?,
            Err(error) => eprintln!("warning: no decal fits there: {error}"),
        }
        Ok(())
    }
}
