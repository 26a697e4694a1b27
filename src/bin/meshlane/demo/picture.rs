//! The demo itself. `tools/demo` builds it too, so it uses nothing but the core and the renderer.

use std::f32::consts::PI;
use std::path::Path;
use std::time::{Duration, Instant};

use meshlane::buffer::{Stream, StreamMut};
use meshlane::builder::Lathe;
use meshlane::geometry::{Geometry, GeometryWeldOptions, NORMAL};
use meshlane::glam::{Vec2, dvec3, vec2};
use meshlane::kernel::{
    Bvh, CookOptions, DecalOptions, Pose, Projector, RayHits, RayOptions, Rays, TangentOptions, UNUSED,
};
use meshlane::render::Renderer;
use meshlane::scene::Image;
use meshlane::units::{degrees, meters};
use meshlane::{Context, Result};

use super::{field, print, sway};

const RAYS: usize = 4096;

/// Prints the kernels' times, and writes a picture of their results.
pub fn draw(output: &Path, size: [u32; 2], write_png: impl Fn(&Image) -> Result<()>) -> Result<()> {
    let (vase, decal) = run_kernels()?;
    let (scene, camera) = field::of(vase, decal)?;
    let mut renderer = Renderer::new(size[0], size[1])?;
    renderer.render(&scene, &camera)?;
    write_png(&renderer.read_screen()?)?;
    let draws = renderer.stats().draws;
    let device = renderer.device_name();
    // A terminal would obey control characters.
    let name = output.display().to_string().replace(char::is_control, "\u{fffd}");
    print(&format!("Wrote {name}: {} vases in {draws} draw calls on {device}", field::COUNT))
}

/// Makes a posed mesh that is ready to draw, and a decal on it, from separate triangles.
fn run_kernels() -> Result<(Geometry, Geometry)> {
    let soup = vase_soup()?;
    let context = &mut Context::new().single_threaded();
    let triangles = soup.triangle_count();
    print(&format!("A vase of {triangles} triangles, on one thread, SIMD tier {}", context.tier()))?;
    let report_each = |name: &str, time: Duration, (count, unit): (usize, &str), result: String| {
        let micros = time.as_secs_f64() * 1e6;
        let each = time.as_secs_f64() * 1e9 / count as f64;
        print(&format!("  {name:<9}{micros:>9.1} us {each:>7.2} ns/{unit:<8}   {result}"))
    };
    let report = |name: &str, time: Duration, result: String| report_each(name, time, (triangles, "triangle"), result);

    let (mut vase, time) = fastest(|| soup.weld(context, &GeometryWeldOptions::default().tolerance(0.0)))?;
    report("weld", time, format!("{} corners to {} vertices", soup.vertex_count(), vase.vertex_count()))?;
    let ((), time) = fastest(|| vase.compute_vertex_normals(context))?;
    report("normals", time, "joined across the texture seam".into())?;
    let ((), time) = fastest(|| vase.compute_tangents(context, &TangentOptions::default()))?;
    report("tangents", time, "for the normal map".into())?;
    let projector = Projector::new(dvec3(0.0, 0.5, 0.4), meters(0.4), meters(0.4), meters(0.4));
    let (mut decal, time) = fastest(|| vase.decal(context, &projector, &DecalOptions::default().detailed(true)))?;
    report("decal", time, format!("{} triangles cut out", decal.triangle_count()))?;

    print("Whole jobs, in one call each")?;
    let (mut vase, time) = fastest(|| soup.cook(context, &CookOptions::default()))?;
    report("cook", time, format!("{} vertices with creased normals and MikkTSpace tangents", vase.vertex_count()))?;
    let [of_vase, of_decal] = sway::deformers(context, &vase, &decal)?;
    let joints = sway::joint_matrices();
    let pose = Pose::default().matrices(&joints);
    let ((), time) = fastest(|| vase.deform(context, &of_vase, &pose))?;
    report("frame", time, "skinned, with new normals and tangents".into())?;
    decal.deform(context, &of_decal, &pose)?;
    let (hits, time) = cast_rays(context, &vase)?;
    report_each("rays", time, (RAYS, "ray"), format!("{hits} of {RAYS} hit the posed vase"))?;
    Ok((vase, decal))
}

/// Casts rays from a ring around the vase toward its axis, and returns how many hit and their time.
fn cast_rays(context: &mut Context, vase: &Geometry) -> Result<(usize, Duration)> {
    let mut origins = Vec::new();
    let mut directions = Vec::new();
    let mut triangles = vec![0_u32; RAYS];
    for ray in 0..RAYS {
        let Vec2 { x, y: z } = Vec2::from_angle(ray as f32 * 2.4);
        let height = ray as f32 / RAYS as f32 * 1.3;
        origins.extend([x, height, z]);
        directions.extend([-x, 0.0, -z]);
    }
    let tree = vase.with_mesh(|mesh| Bvh::new(context, mesh))?;
    let rays = Rays::new(Stream::packed(&origins, 3)?, Stream::packed(&directions, 3)?);
    let (_, time) = fastest(|| {
        let mut hits = RayHits::default();
        hits.triangle = Some(StreamMut::packed(&mut triangles, 1)?);
        tree.raycast_batch(context, &rays, &RayOptions::default(), hits)
    })?;
    Ok((triangles.iter().filter(|&&triangle| triangle != UNUSED).count(), time))
}

/// The result, and the least time of the calls that fit in a twentieth of a second.
fn fastest<T>(mut work: impl FnMut() -> Result<T>) -> Result<(T, Duration)> {
    let first = Instant::now();
    let mut best = Duration::MAX;
    loop {
        let start = Instant::now();
        let result = work()?;
        best = best.min(start.elapsed());
        if first.elapsed() > Duration::from_millis(50) {
            return Ok((result, best));
        }
    }
}

/// Triangles that share nothing and have no normals, with the texture's seam at the back.
fn vase_soup() -> Result<Geometry> {
    const STEPS: u32 = 60;
    let radius = |height: f32| {
        let belly = 0.27 * (PI * (height / 0.92).min(1.0).powf(1.15)).sin().max(0.0).powf(1.3);
        let lip = 2.2 * (height - 0.92).max(0.0).powi(2);
        0.135 + belly + lip
    };
    let wall = (0..=STEPS).map(|step| step as f32 / STEPS as f32 * 1.12).map(|height| vec2(radius(height), height));
    let rim = vec2(radius(1.12), 1.12);
    let inside = [(0.0, 0.02), (-0.02, 0.03), (-0.045, 0.015), (-0.1, -0.1), (-0.12, -0.3)];
    let points = wall.chain(inside.map(|step| rim + Vec2::from(step))).chain([vec2(0.0, 0.8)]).collect();
    let mut soup = Lathe::new().points(points).segments(80).phi_start(degrees(180.0)).build()?.to_non_indexed()?;
    soup.remove_attribute(NORMAL);
    Ok(soup)
}
