//! `meshlane decal`.

use std::path::PathBuf;

use meshlane::io::{Animator, FileFormat, Model, read_image};
use meshlane::kernel::{DecalOptions, Projector};
use meshlane::math::euler_xyz;
use meshlane::scene::{Color, Material, PolygonOffset, Texture, Wrap};
use meshlane::units::{Angle, Duration, Length};
use meshlane::{Context, Error, ErrorKind, Result};

use crate::reading::Reading;
use crate::{report, values};

/// Cut the part of a model that lies in a box, with texture coordinates from the box
#[derive(clap::Args)]
pub struct Arguments {
    /// The model
    input: PathBuf,
    /// The decal: .obj, .stl, .ply, .gltf, .glb or .json
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The middle of the box, in world space
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true,
          value_parser = |text: &str| values::triple(text, values::length_in_meters))]
    at: [f64; 3],
    /// The box's width, height and depth; it projects along its depth
    #[arg(long, value_name = "W,H,D", allow_hyphen_values = true,
          value_parser = |text: &str| values::triple(text, values::length))]
    size: [Length; 3],
    /// The way that the painted surface faces, such as 0,1,0 for a floor [default: 0,0,1]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true,
          value_parser = |text: &str| values::triple(text, values::number))]
    facing: Option<[f64; 3]>,
    /// Turn the box about its own axes by Euler angles XYZ; 0,0,30deg spins the image
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, default_value = "0,0,0",
          value_parser = |text: &str| values::triple(text, values::angle))]
    rotate: [Angle; 3],
    /// Leave out the triangles that turn further than this from the projector; 180deg keeps all [default: 90deg]
    #[arg(long, value_name = "ANGLE", allow_hyphen_values = true, value_parser = values::angle)]
    max_angle: Option<Angle>,
    /// Do not cut the triangles that the box touches, so that they follow a skin exactly
    #[arg(long)]
    whole_triangles: bool,
    /// The picture for the decal's material
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
    /// Cut the model as this animation clip poses it [default with --time: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The time in the clip, such as 0.4s or 400ms. Past its end, the last pose holds [default: 0s]
    #[arg(long, value_parser = values::time, allow_hyphen_values = true)]
    time: Option<Duration>,
    /// Write the model too. The decal has its own material, and moves with the surface
    #[arg(long)]
    with_mesh: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: Arguments) -> Result<()> {
    FileFormat::from_path(&arguments.output)?;
    let material = arguments.material()?;
    let mut model = arguments.reading.read(&arguments.input)?;
    report::warn(model.warnings());

    let context = &mut Context::new();
    let pose = arguments.pose(&model)?;
    let projector = arguments.projector();
    let options = DecalOptions::default().whole_triangles(arguments.whole_triangles);
    let options = arguments.max_angle.into_iter().fold(options, DecalOptions::max_angle);
    let mut alone = None;
    let triangles = if arguments.with_mesh {
        model.add_decal(context, &pose, &projector, &options, &material)?
    } else {
        let material = arguments.image.is_some().then_some(&material);
        alone.insert(model.cut_decal(context, &pose, &projector, &options, material)?).parts()[0]
            .geometry()
            .triangle_count()
    };
    if triangles == 0 {
        let bounds = report::bounds(&model.summary()?);
        report::warn(&[format!(
            "the decal is empty: the box holds no triangle that faces it (see --facing); the model's bounds are {bounds}"
        )]);
    }
    report::warn(&alone.unwrap_or(model).write(&arguments.output)?);
    report::print(&format!("{}: a decal of {triangles} triangles", report::name(arguments.output.display())))
}

impl Arguments {
    fn projector(&self) -> Projector {
        let [width, height, depth] = self.size;
        let [x, y, z] = self.rotate;
        let projector = Projector::new(self.at.into(), width, height, depth).orientation(euler_xyz(x, y, z).as_dquat());
        self.facing.map_or(projector, |facing| projector.facing(facing.into()))
    }

    fn pose(&self, model: &Model) -> Result<Animator> {
        let clip = self.clip.as_deref().map(|name| model.find_clip(name)).transpose()?;
        if self.time.is_some() && model.clips().is_empty() {
            return Err(Error::new(ErrorKind::Missing, "--time needs an animation clip, and the model has none"));
        }
        let mut pose = Animator::new(model)?;
        if clip.is_some() || self.time.is_some() {
            pose.sample(clip.unwrap_or(0), self.time.unwrap_or(Duration::from_value(0.0)))?;
        }
        Ok(pose)
    }

    fn material(&self) -> Result<Material> {
        let mut material = Material::default();
        material.name = "decal".into();
        material.polygon_offset = Some(PolygonOffset::DECAL);
        let Some(path) = &self.image else {
            material.color = Color::hex(0xe8452c);
            return Ok(material);
        };
        let image = read_image(path)?;
        material.transparent = image.pixels().chunks(4).any(|pixel| pixel[3] < u8::MAX);
        Ok(material.with_texture(Texture::new(image).with_wrap(Wrap::Clamp)))
    }
}
