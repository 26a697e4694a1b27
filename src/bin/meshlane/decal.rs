//! `meshlane decal`.

use std::path::PathBuf;

use meshlane::io::{FileFormat, Model};
use meshlane::kernel::{DecalOptions, Projector};
use meshlane::math::euler_xyz;
use meshlane::scene::{Color, Material, PolygonOffset};
use meshlane::units::{Angle, Length};
use meshlane::{Context, Result};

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
    /// Turn the box by Euler angles XYZ, such as 0,90deg,0; unturned, it looks along -z
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, default_value = "0,0,0",
          value_parser = |text: &str| values::triple(text, values::angle))]
    rotate: [Angle; 3],
    /// Leave out the triangles that turn further than this from the projector
    #[arg(long, value_name = "ANGLE", allow_hyphen_values = true, value_parser = values::angle)]
    max_angle: Option<Angle>,
    /// Write the model too, with the decal as a part that has its own material
    #[arg(long)]
    with_mesh: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { input, output, at, size: [width, height, depth], rotate: [x, y, z], max_angle, with_mesh } =
        arguments;
    let format = FileFormat::from_path(&output)?;
    let mut model = Model::read(&input)?;
    report::warn(model.warnings());

    let projector = Projector::new(at.into(), width, height, depth).orientation(euler_xyz(x, y, z).as_dquat());
    let options = max_angle.into_iter().fold(DecalOptions::default(), DecalOptions::max_angle);
    let decal = model.decal(&mut Context::new(), &projector, &options)?;
    let triangles = decal.triangle_count();
    if triangles == 0 {
        let (bounds, facing) = (report::bounds(&model.summary()?), max_angle.map_or("", |_| " that faces it"));
        report::warn(&[format!(
            "the decal is empty: the box holds no triangle{facing}; the model's bounds are {bounds}"
        )]);
    }
    if with_mesh {
        model.add("decal", decal, Some(&material()));
    } else {
        model = decal.into();
    }
    report::warn(&model.write_as(&output, format)?);
    report::print(&format!("{}: a decal of {triangles} triangles", output.display()))
}

fn material() -> Material {
    let mut material = Material::default();
    (material.name, material.color) = ("decal".into(), Color::hex(0xe8452c));
    material.polygon_offset = Some(PolygonOffset::DECAL);
    material
}
