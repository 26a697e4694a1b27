//! What `meshlane build` can make, and the parameters of each.

use std::path::PathBuf;

use meshlane::builder::*;
use meshlane::curve::{CatmullRom, Path, QuadraticBezier, Shape};
use meshlane::geometry::{EdgeOptions, Geometry, POSITION};
use meshlane::glam::{DVec2, DVec3, Vec3, dvec2, dvec3};
use meshlane::io::{Model, read_font};
use meshlane::units::{Length, degrees, meters};
use meshlane::{Context, Error, ErrorKind, Result};

use super::settings::{Settings, Value};

/// The work, put off until every word has been understood.
type Build = Box<dyn FnOnce() -> Result<Model>>;

type Kind = (&'static str, fn(&mut Settings) -> Build);

/// The builder, with each of these fields read from the setting of its name.
macro_rules! read {
    ($settings:ident, $builder:expr; $($field:ident)+) => {{
        let mut builder = $builder;
        $(builder.$field = $settings.or(stringify!($field), builder.$field);)+
        builder
    }};
}

/// A kind whose parameters are all fields.
macro_rules! plain {
    ($builder:expr; $($field:ident)+) => {
        |settings| {
            let builder = read!(settings, $builder; $($field)+);
            at_origin(move || builder.build())
        }
    };
}

#[rustfmt::skip]
pub const KINDS: [Kind; 26] = [
    ("box", plain!(Cuboid::new(); width height depth width_segments height_segments depth_segments)),
    ("cube", cube),
    ("rounded_box", plain!(RoundedBox::new(); width height depth segments radius)),
    ("plane", plain!(Plane::new(); width height width_segments height_segments)),
    ("circle", plain!(Circle::new(); radius segments theta_start theta_length)),
    ("ring", plain!(Ring::new(); inner_radius outer_radius theta_segments phi_segments theta_start theta_length)),
    ("sphere", plain!(Sphere::new(); radius width_segments height_segments phi_start phi_length theta_start theta_length)),
    ("cylinder", plain!(Cylinder::new(); radius_top radius_bottom height radial_segments height_segments open_ended theta_start theta_length)),
    ("cone", plain!(Cone::new(); radius height radial_segments height_segments open_ended theta_start theta_length)),
    ("capsule", plain!(Capsule::new(); radius height cap_segments radial_segments height_segments)),
    ("torus", plain!(Torus::new(); radius tube radial_segments tubular_segments arc)),
    ("torus_knot", plain!(TorusKnot::new(); radius tube tubular_segments radial_segments p q)),
    ("tetrahedron", plain!(Polyhedron::tetrahedron(); radius detail)),
    ("octahedron", plain!(Polyhedron::octahedron(); radius detail)),
    ("icosahedron", plain!(Polyhedron::icosahedron(); radius detail)),
    ("dodecahedron", plain!(Polyhedron::dodecahedron(); radius detail)),
    ("polyhedron", polyhedron),
    ("lathe", lathe),
    ("tube", tube),
    ("parametric", parametric),
    ("shape", shape),
    ("extrude", extrude),
    ("text", text),
    ("convex", convex),
    ("edges", edges),
    ("wireframe", wireframe),
];

fn rounded(points: Vec<DVec3>) -> Vec<Vec3> {
    points.iter().map(|point| point.as_vec3()).collect()
}

fn cube(settings: &mut Settings) -> Build {
    let cube = Cuboid::cube(settings.or("size", meters(1.0)));
    at_origin(move || cube.build())
}

fn polyhedron(settings: &mut Settings) -> Build {
    let vertices = rounded(settings.required("vertices"));
    let indices = settings.required::<Vec<u32>>("indices");
    let solid = read!(settings, Polyhedron::new(&vertices, &indices); radius detail);
    at_origin(move || solid.build())
}

fn lathe(settings: &mut Settings) -> Build {
    let points = settings.optional::<Vec<DVec2>>("points");
    let mut lathe = read!(settings, Lathe::new(); segments phi_start phi_length);
    lathe.points = points.map_or(lathe.points, |points| points.iter().map(|point| point.as_vec2()).collect());
    at_origin(move || lathe.build())
}

fn tube(settings: &mut Settings) -> Build {
    let path = settings.optional::<Vec<DVec3>>("path");
    let points = settings.optional("points").map(rounded);
    if path.is_some() && points.is_some() {
        settings.refuse("give path for a smooth curve or points for straight segments, not both");
    }
    let mut tube = read!(settings, Tube::new(); radius radial_segments closed);
    tube.tubular_segments = settings.optional("tubular_segments");
    at_origin(move || match (path, points) {
        (Some(path), _) => tube.build(&CatmullRom::new(path)?.closed(tube.closed)),
        (_, Some(points)) => tube.build_through(&points),
        _ => tube.build(&QuadraticBezier(dvec3(-1.0, -1.0, 0.0), dvec3(-1.0, 1.0, 0.0), dvec3(1.0, 1.0, 0.0))),
    })
}

struct Formula(fn(f64, f64) -> DVec3);

impl Value for Formula {
    const FORM: &str = "klein|plane|mobius|mobius3d";

    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self(match text {
            "klein" => surfaces::klein,
            "plane" => surfaces::plane,
            "mobius" => surfaces::mobius,
            "mobius3d" => surfaces::mobius3d,
            _ => return Err(format!("{text:?} is not one of {}", Self::FORM)),
        }))
    }
}

fn parametric(settings: &mut Settings) -> Build {
    // three.js's default, which is none of its named functions.
    let wave = Formula(|u, v| dvec3(u, v, libm::cos(u) * libm::sin(v)));
    let Formula(function) = settings.or("func", wave);
    let grid = read!(settings, Parametric::new(); slices stacks);
    at_origin(move || grid.build(function))
}

fn outline(settings: &mut Settings, default: &[DVec2]) -> Shape {
    let shape = Shape::new(Path::polygon(settings.or("points", default.to_vec())));
    settings.repeated::<Vec<DVec2>>("hole").into_iter().map(Path::polygon).fold(shape, Shape::with_hole)
}

fn shape(settings: &mut Settings) -> Build {
    let shape = outline(settings, &[dvec2(0.0, 0.5), dvec2(-0.5, -0.5), dvec2(0.5, -0.5)]);
    let filling = read!(settings, ShapeGeometry::new(); curve_segments);
    at_origin(move || filling.build(shape))
}

fn extrude(settings: &mut Settings) -> Build {
    let shape = outline(settings, &[dvec2(0.5, 0.5), dvec2(-0.5, 0.5), dvec2(-0.5, -0.5), dvec2(0.5, -0.5)]);
    let mut solid = read!(settings, Extrude::new(); depth curve_segments bevel_enabled bevel_thickness);
    solid.steps = settings.optional("steps");
    // In three.js the default size follows the thickness.
    solid.bevel_size = meters((solid.bevel_thickness.value() - 0.1).max(0.0));
    let solid = read!(settings, solid; bevel_size bevel_offset bevel_segments);
    let path = settings.optional::<Vec<DVec3>>("extrude_path");
    at_origin(move || match path {
        Some(path) => solid.build_along(shape, &CatmullRom::new(path)?),
        None => solid.build(shape),
    })
}

fn text(settings: &mut Settings) -> Build {
    let words = settings.required::<String>("text");
    let font = settings.required::<PathBuf>("font");
    let text = read!(settings, Text::new();
        size depth steps curve_segments bevel_enabled bevel_thickness bevel_size bevel_offset bevel_segments);
    let build = if settings.or("flat", false) { Text::build_flat } else { Text::build };
    at_origin(move || build(&text, &words, &read_font(font)?))
}

fn at_origin(build: impl FnOnce() -> Result<Geometry> + 'static) -> Build {
    Box::new(move || build().map(Model::from))
}

/// Makes something of a file's whole scene, which stays where it is, however far from the origin.
fn from_file(path: PathBuf, build: impl FnOnce(&Geometry) -> Result<Geometry> + 'static) -> Build {
    Box::new(move || {
        let mut model = Model::read(&path)?;
        model.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
        let offset = model.has_rounded_positions().then(|| model.center()).transpose()?;
        let geometry = build(&model.to_geometry().map_err(|error| error.within(path.display()))?.0)?;
        let Some(offset) = offset else { return Ok(geometry.into()) };
        let mut built = Model::default();
        built.add_at("", geometry, None, -offset);
        Ok(built)
    })
}

fn convex(settings: &mut Settings) -> Build {
    let points = settings.optional("points").map(rounded);
    let file = settings.optional::<PathBuf>("geometry");
    if points.is_some() == file.is_some() {
        settings.refuse("give either points or geometry");
    }
    let max_vertices = settings.optional::<u32>("max_vertices");
    let finished = move |hull: ConvexHull| match max_vertices {
        Some(most) => hull.reduced(most as usize)?.to_geometry(),
        None => hull.to_geometry(),
    };
    let Some(file) = file else { return at_origin(move || finished(ConvexHull::new(&points.unwrap_or_default())?)) };
    from_file(file, move |geometry| {
        let positions =
            geometry.attribute(POSITION).ok_or_else(|| Error::new(ErrorKind::Missing, "the file has no points"))?;
        finished(ConvexHull::from_stream(positions.view().stream())?)
    })
}

fn surface_to_weld(settings: &mut Settings) -> (PathBuf, EdgeOptions) {
    let file = settings.required("geometry");
    (
        file,
        settings
            .optional::<Length>("weld_distance")
            .into_iter()
            .fold(EdgeOptions::default(), EdgeOptions::weld_distance),
    )
}

fn edges(settings: &mut Settings) -> Build {
    let (file, options) = surface_to_weld(settings);
    let options = options.threshold(settings.or("threshold_angle", degrees(1.0)));
    from_file(file, move |geometry| geometry.edges(&mut Context::new(), &options))
}

fn wireframe(settings: &mut Settings) -> Build {
    let (file, options) = surface_to_weld(settings);
    from_file(file, move |geometry| geometry.wireframe(&mut Context::new(), &options))
}
