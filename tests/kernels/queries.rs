//! The tree's queries, against searches of every triangle.

use meshlane::buffer::{Stream, StreamMut};
use meshlane::geometry::{Geometry, RaycastTarget, Raycaster};
use meshlane::glam::{DVec3, Mat4, Quat, Vec3};
use meshlane::kernel::{Bvh, RayHit, RayHits, RayOptions, Rays, UNUSED};
use meshlane::math::{BoundingBox, BoundingSphere, Ray, Side};
use meshlane::units::meters;
use meshlane::{Context, ErrorKind, Tier};
use proptest::prelude::*;

use super::layouts::{Laid, LaidMesh, Layout};
use super::meshes::{Random, TestMesh};
use super::run::{mesh_of, seeded};
use super::same_bits::tangle;

fn tree(mesh: &TestMesh, tier: Tier) -> Bvh {
    Bvh::new(&mut Context::new().with_max_tier(tier), &LaidMesh::new(Layout::Packed, mesh).mesh()).unwrap()
}

fn triangles(mesh: &TestMesh) -> Vec<[Vec3; 3]> {
    mesh.corner_positions().as_chunks::<3>().0.iter().map(|corners| corners.map(Vec3::from)).collect()
}

fn point(random: &mut Random) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.signed()))
}

fn cast_all(context: &mut Context, bvh: &Bvh, rays: &[Ray], options: &RayOptions) -> Vec<Option<(usize, f32, Vec3)>> {
    let [origins, directions] = [|ray: &Ray| ray.origin, |ray: &Ray| ray.direction]
        .map(|part| Laid::<3>::new(Layout::Planar, &rays.iter().map(|ray| part(ray).into()).collect::<Vec<_>>()));
    let mut numbers = vec![0u32; rays.len()];
    let mut distances = vec![9.0f32; rays.len()];
    let mut weights = Laid::<3>::blank(Layout::Interleaved, rays.len());
    let mut hits = RayHits::default();
    (hits.triangle, hits.distance) =
        (StreamMut::packed(&mut numbers, 1).ok(), StreamMut::packed(&mut distances, 1).ok());
    hits.barycentric = Some(weights.stream_mut());
    bvh.raycast_batch(context, &Rays::new(origins.stream(), directions.stream()), options, hits).unwrap();
    let all = numbers.into_iter().zip(distances).zip(weights.items());
    all.inspect(|&((number, distance), weights)| assert!(number != UNUSED || (distance, weights) == (0.0, [0.0; 3])))
        .map(|((number, distance), weights)| (number != UNUSED).then_some((number as usize, distance, weights.into())))
        .collect()
}

fn parts(hit: Option<RayHit>) -> Option<(usize, f32, Vec3)> {
    hit.map(|hit| (hit.triangle, hit.distance, hit.barycentric))
}

/// The squared distance, as the least over the edges and, where the point is over the face, the plane.
fn squared_distance(point: Vec3, corners: [Vec3; 3]) -> f64 {
    let corners = corners.map(|corner| corner.as_dvec3() - point.as_dvec3());
    let edges = [0, 1, 2].map(|from| (corners[from], corners[(from + 1) % 3] - corners[from]));
    let normal = edges[0].1.cross(edges[1].1);
    let to_edge = |(start, along): (DVec3, DVec3)| {
        (start + along * (-start.dot(along) / along.length_squared().max(1e-300)).clamp(0.0, 1.0)).length_squared()
    };
    match edges.iter().all(|(start, along)| start.cross(*along).dot(normal) > 0.0) {
        true => corners[0].dot(normal).powi(2) / normal.length_squared(),
        false => edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min),
    }
}

/// Whether anything is left of a triangle after clipping it to a centred box.
fn survives_clipping(corners: [DVec3; 3], half: DVec3) -> bool {
    let mut polygon = corners.to_vec();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let kept = edges.flat_map(|(&from, &to)| {
            let [start, end] = [from, to].map(|end| end[axis] * sign - half[axis]);
            [
                (start <= 0.0).then_some(from),
                ((start > 0.0) != (end > 0.0)).then(|| from.lerp(to, start / (start - end))),
            ]
        });
        polygon = kept.flatten().collect();
    }
    !polygon.is_empty()
}

#[test]
fn a_ray_at_a_tetrahedrons_corner_finds_it() {
    let corners = [[0.8, 0.1, 0.7], [0.4, -0.8, -0.2], [-0.3, 0.7, -0.9], [-0.6, -0.8, 0.5]];
    let mesh = mesh_of(&corners, &[0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2]);
    let hit = tree(&mesh, Tier::detect())
        .raycast_with(&Ray::new(Vec3::ZERO, corners[1].into()), &RayOptions::default().side(Side::Both));
    assert_eq!(hit.unwrap().map(|hit| hit.distance), Some(1.0));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn no_ray_leaves_a_closed_mesh_at_a_vertex_or_an_edge(seed: u64, exponent in -30..30i32, offset in 0..4i32) {
        let mut random = Random(seed);
        let scale = 10f32.powi(exponent);
        let context = &mut Context::new();
        let center = point(&mut random) * scale * if offset == 0 { 0.0 } else { 20f32.powi(offset) };
        let ball = meshlane::builder::Polyhedron::icosahedron().detail(2).build().unwrap();
        let turn = Quat::from_scaled_axis(point(&mut random) * 3.0);
        let values = ball.attribute("position").unwrap().to_packed();
        // Corners that differ by rounding are made one, so that the mesh is closed.
        let snapped = values.chunks(3).map(|at| (Vec3::from_slice(at) * 64.0 + 0.123).round() / 64.0);
        let positions: Vec<[f32; 3]> = snapped.map(|at| (turn * at * scale + center).into()).collect();
        let mesh = mesh_of(&positions, &ball.triangles().flatten().collect::<Vec<_>>());
        let targets = triangles(&mesh).into_iter().flat_map(|[a, b, _]| [a, a.midpoint(b), a.lerp(b, 0.3)]);
        let rays: Vec<_> = targets.map(|target| Ray::new(center, target - center)).collect();
        let bvh = tree(&mesh, context.tier());
        let options = RayOptions::default().side(Side::Back);
        prop_assert!(cast_all(context, &bvh, &rays, &options).iter().all(Option::is_some));
        prop_assert!(rays.iter().all(|ray| bvh.raycast_with(ray, &options).unwrap().is_some()));
        prop_assert!(bvh.contains(center).unwrap() && bvh.contains(positions[0].into()).unwrap());
        let mut geometry = Geometry::new();
        geometry.set_attribute("position", meshlane::buffer::Attribute::from_packed(mesh.corner_positions().as_flattened(), 3).unwrap());
        for ray in rays.iter().step_by(7) {
            prop_assert!(Raycaster::new(*ray).first_hit(context, &RaycastTarget::new(&geometry).side(Side::Back)).unwrap().is_some());
        }
    }

    #[test]
    fn rays_match_a_full_search_on_every_tier(seed: u64, count in 0..400usize, awkward in 0..6usize) {
        let mut random = Random(seed);
        let mesh = if awkward == 0 { TestMesh::ring(count * 4) } else { tangle(seed, 200, count, awkward - 1) };
        let all = triangles(&mesh);
        let ray = |number: usize| {
            let target = all.get(random.below(all.len() + 9)).map(|corners| corners[0]).filter(|target| target.length() < 9.0);
            let target = target.unwrap_or(Vec3::ZERO);
            let along = if number.is_multiple_of(4) { -Vec3::AXES[number % 3] } else { point(&mut random) };
            Ray::new(target - along, along * 0.5)
        };
        let rays: Vec<_> = (0..40).map(ray).collect();
        for (side, least, greatest) in [(Side::Front, 0.0, f32::INFINITY), (Side::Back, 0.0, 2.0), (Side::Both, 1.0, 3.0)] {
            let search = |ray: &Ray| {
                let hits = all.iter().enumerate().filter_map(|(number, &corners)| Some((number, ray.intersect_triangle(corners, side)?)));
                let within = hits.filter(|(_, hit)| (least..=greatest).contains(&hit.distance));
                within.min_by(|a, b| a.1.distance.partial_cmp(&b.1.distance).unwrap()).map(|(number, hit)| (number, hit.distance, hit.barycentric))
            };
            let expected = rays.iter().map(search).collect::<Vec<_>>();
            let mut any = None;
            let options = RayOptions::default().side(side).min_distance(least).max_distance(greatest);
            for tier in Tier::available() {
                let bvh = tree(&mesh, tier);
                let context = &mut Context::new().with_max_tier(tier);
                prop_assert_eq!(&cast_all(context, &bvh, &rays, &options), &expected);
                prop_assert_eq!(&rays.iter().map(|ray| parts(bvh.raycast_with(ray, &options).unwrap())).collect::<Vec<_>>(), &expected);
                let found = cast_all(context, &bvh, &rays, &options.any_hit(true));
                prop_assert!(found.iter().map(Option::is_some).eq(expected.iter().map(Option::is_some)));
                prop_assert_eq!(&rays.iter().map(|ray| parts(bvh.raycast_with(ray, &options.any_hit(true)).unwrap())).collect::<Vec<_>>(), &found);
                prop_assert_eq!(&found, &*any.get_or_insert(found.clone()));
            }
        }
    }

    #[test]
    fn closest_points_and_overlaps_match_a_full_search(seed: u64, count in 1..500usize, is_tangle: bool, tier in 0..4usize) {
        let mesh = if is_tangle { tangle(seed, 200, count, 0) } else { TestMesh::ring(count * 4) };
        let mut random = Random(seed);
        let all = triangles(&mesh);
        let bvh = tree(&mesh, Tier::available().nth(tier).unwrap_or(Tier::detect()));
        let mut list = vec![0; 2500];
        for _ in 0..6 {
            let center = point(&mut random) * 1.5;
            let radius = random.signed().abs() * 1.5;
            let distances: Vec<_> = all.iter().map(|&corners| squared_distance(center, corners).sqrt()).collect();
            let least = distances.iter().copied().fold(f64::INFINITY, f64::min);
            let closest = bvh.closest_point(center, meters(f32::INFINITY)).unwrap().unwrap();
            prop_assert!((distances[closest.triangle] - least).abs() < 1e-12 && (f64::from(closest.distance.value()) - least).abs() < 1e-6);
            let blended: Vec3 = (0..3).map(|side| all[closest.triangle][side] * closest.barycentric[side]).sum();
            prop_assert!(blended.abs_diff_eq(closest.point, 1e-6) && (f64::from(blended.distance(center)) - least).abs() < 1e-6);
            prop_assert_eq!(bvh.closest_point(center, meters(radius)).unwrap(), Some(closest).filter(|_| least <= radius.into()));

            let expected = |overlaps: &dyn Fn(usize) -> bool| (0..all.len()).filter(|&number| overlaps(number)).map(|number| number as u32).collect::<Vec<_>>();
            let found = bvh.triangles_in_sphere(&BoundingSphere { center, radius }, &mut list).unwrap();
            prop_assert_eq!(&list[..found], expected(&|number| distances[number] <= radius.into()));
            let half = point(&mut random).abs() * Vec3::new(1.0, 1.0, f32::from(u8::from(radius > 0.3)));
            let placed = Mat4::from_rotation_translation(Quat::from_scaled_axis(center), center);
            let found = bvh.triangles_in_box(&BoundingBox { min: -half, max: half }, &placed, &mut list).unwrap();
            let in_box = |number: usize| all[number].map(|corner| placed.as_dmat4().inverse().transform_point3(corner.into()));
            prop_assert_eq!(&list[..found], expected(&|number| survives_clipping(in_box(number), half.as_dvec3() + 1e-12)));
        }
    }
}

#[test]
fn exact_contact_counts_and_a_tie_goes_to_the_first_triangle() {
    let corners = [[0.0, 0.0], [21.0, 0.0], [21.0, 21.0], [0.0, 21.0]];
    let vertices = corners.map(|[x, y]| [x, y, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]).to_vec();
    let bvh = tree(&TestMesh { vertices, indices: vec![0, 1, 2, 0, 2, 3] }, Tier::detect());
    let mut random = Random(2);
    for (x, y, radius) in (0..22 * 22 * 2).map(|at| ((at % 22) as f32, (at / 22 % 22) as f32, (at / 484) as f32)) {
        let touched = bvh.triangles_in_sphere(&BoundingSphere { center: Vec3::new(x, y, radius), radius }, &mut []);
        assert_eq!(touched.unwrap(), if x == y { 2 } else { 1 }, "{x}, {y}, {radius}");
    }
    for _ in 0..500 {
        let along = 21.0 * random.signed().abs();
        let closest = bvh.closest_point(Vec3::new(along, along, random.signed()), meters(9.0)).unwrap().unwrap();
        assert_eq!(closest.triangle, 0);
    }
}

#[test]
fn a_point_is_inside_where_the_surface_wraps_it() {
    let mesh = TestMesh::ring(600);
    let mut random = Random(1);
    let bvh = tree(&mesh, Tier::detect());
    let all = triangles(&mesh);
    let wraps = |point: Vec3| {
        let solid_angles = all.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| (corner - point).as_dvec3().normalize());
            2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        });
        solid_angles.sum::<f64>().abs() > 6.0
    };
    let points: Vec<_> = (0..200).map(|_| point(&mut random) * Vec3::new(1.5, 1.5, 0.5)).collect();
    assert!(points.iter().all(|&point| bvh.contains(point).unwrap() == wraps(point)));
    assert!((40..160).contains(&points.iter().filter(|&&point| wraps(point)).count()));
}

#[test]
fn a_bad_ray_is_an_error_alone_and_a_miss_in_a_batch() {
    let bvh = tree(&TestMesh::ring(300), Tier::detect());
    let options = RayOptions::default();
    let rays = [Ray::new(Vec3::ZERO, Vec3::ZERO), Ray::new(Vec3::NAN, Vec3::X), Ray::new(Vec3::ZERO, Vec3::X)];
    assert!(rays[..2].iter().all(|ray| bvh.raycast_with(ray, &options).unwrap_err().kind() == ErrorKind::Argument));
    assert!(cast_all(&mut Context::new(), &bvh, &rays, &options).iter().map(Option::is_some).eq([false, false, true]));
    let mut hits = RayHits::default();
    let mut bytes = [0u8];
    hits.triangle = StreamMut::packed(&mut bytes, 1).ok();
    let ray = Stream::packed(&[1.0f32; 3], 3).unwrap();
    assert!(
        bvh.raycast_batch(&mut Context::new(), &Rays::new(ray, ray), &options, hits)
            .unwrap_err()
            .to_string()
            .contains("use U32")
    );
}

#[test]
fn triangles_that_no_plane_parts_or_that_double_in_size_stay_within_the_depth() {
    let growing = (0..120).flat_map(|step| {
        [[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [1.0, 0.0, 1.0]].map(|at| (Vec3::from(at) * 2f32.powi(step - 60)).into())
    });
    let mesh = mesh_of(&growing.collect::<Vec<_>>(), &(0..360).chain([0, 1, 2].repeat(3000)).collect::<Vec<_>>());
    let bvh = tree(&mesh, Tier::detect());
    let ray = Ray::new(Vec3::ZERO, Vec3::new(1.0, 0.2, 0.2));
    assert_eq!(cast_all(&mut Context::new(), &bvh, &[ray], &RayOptions::default().side(Side::Both))[0].unwrap().0, 0);
    assert_eq!(bvh.triangles_in_sphere(&BoundingSphere { center: Vec3::ZERO, radius: 1e30 }, &mut []).unwrap(), 3120);
}

#[cfg(feature = "rayon")]
#[test]
fn threads_change_no_hit() {
    let mesh = TestMesh::ring(40_000);
    let mut random = Random(5);
    let rays: Vec<_> = (0..1600).map(|_| Ray::new(point(&mut random), point(&mut random))).collect();
    let run = |context: &mut Context| {
        let bvh = Bvh::new(context, &LaidMesh::new(Layout::Planar, &mesh).mesh()).unwrap();
        [false, true].map(|any_hit| cast_all(context, &bvh, &rays, &RayOptions::default().any_hit(any_hit)))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert!(pool.install(|| run(&mut Context::new())) == run(&mut Context::new().single_threaded()));
}
