//! What rays and points truly meet, from exact signs and a plain tree in f64, and the checks of results against that.

use std::ops::Range;

use meshlane::glam::{DVec3, Vec3};

use super::scenes::Ray;
use crate::meshes::TestMesh;

type Triangle = [DVec3; 3];

/// Why a result is wrong.
pub type Verdict = Result<(), String>;

pub struct Oracle {
    triangles: Vec<Triangle>,
    /// Each node has half of its parent's part of this.
    order: Vec<usize>,
    /// Node n's children are 2n and 2n + 1.
    boxes: Vec<[DVec3; 2]>,
    /// How far f32 arithmetic may misplace a point of this mesh.
    rounding: f64,
}

fn parts(ray: &Ray) -> [DVec3; 2] {
    [&ray[..3], &ray[3..]].map(|part| Vec3::from_slice(part).as_dvec3())
}

fn halves(range: Range<usize>) -> [Range<usize>; 2] {
    let middle = range.start.midpoint(range.end);
    [range.start..middle, middle..range.end]
}

fn edges([a, b, c]: Triangle) -> [[DVec3; 2]; 3] {
    [[b, c], [c, a], [a, b]]
}

/// How far along the ray it meets a triangle, edges included.
fn crossing(ray: &Ray, triangle: Triangle) -> Option<f64> {
    let [origin, direction] = parts(ray);
    let volume = |vectors: [DVec3; 3]| {
        let [a, b, c] = vectors.map(|DVec3 { x, y, z }| robust::Coord3D { x, y, z });
        robust::orient3d(a, b, c, robust::Coord3D { x: 0.0, y: 0.0, z: 0.0 })
    };
    let corners = triangle.map(|corner| corner - origin);
    let volumes = DVec3::from(edges(corners).map(|[from, to]| volume([from, to, direction])));
    let is_inside = (volumes.min_element() < 0.0) != (volumes.max_element() > 0.0);
    is_inside.then(|| volume(corners) / volumes.element_sum()).filter(|&distance| distance >= 0.0)
}

/// How near a segment comes to the origin.
fn gap_to_segment([from, to]: [DVec3; 2]) -> f64 {
    from.lerp(to, (-from.dot(to - from) / from.distance_squared(to).max(1e-300)).clamp(0.0, 1.0)).length()
}

fn gap_to_triangle(point: DVec3, triangle: Triangle) -> f64 {
    let corners = triangle.map(|corner| corner - point);
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    match edges(corners).iter().all(|[from, to]| from.cross(to - from).dot(normal) > 0.0) {
        true => corners[0].dot(normal).abs() / normal.length(),
        false => edges(corners).map(gap_to_segment).into_iter().fold(f64::INFINITY, f64::min),
    }
}

impl Oracle {
    pub fn new(mesh: &TestMesh) -> Self {
        let corners = mesh.corner_positions();
        let triangles: Vec<Triangle> =
            corners.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| Vec3::from(at).into())).collect();
        let largest = corners.as_flattened().iter().fold(0.0, |largest, value| value.abs().max(largest));
        let mut oracle = Self {
            order: (0..triangles.len()).collect(),
            boxes: vec![[DVec3::ZERO; 2]; triangles.len().next_power_of_two().max(2)],
            triangles,
            rounding: f64::from(largest) * 4e-6,
        };
        oracle.divide(1, 0..oracle.order.len());
        oracle
    }

    fn divide(&mut self, node: usize, range: Range<usize>) {
        let corners = self.order[range.clone()].iter().flat_map(|&triangle| self.triangles[triangle]);
        let [min, max] = corners.fold([DVec3::MAX, DVec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        self.boxes[node] = [min - self.rounding, max + self.rounding];
        if range.len() > 4 {
            let axis = (max - min).max_position();
            let key = |triangle: &usize| self.triangles[*triangle].iter().map(|at| at[axis]).sum::<f64>();
            self.order[range.clone()].select_nth_unstable_by(range.len() / 2, |a, b| key(a).total_cmp(&key(b)));
            halves(range).into_iter().zip(2 * node..).for_each(|(half, child)| self.divide(child, half));
        }
    }

    /// The triangles in the boxes that pass a test.
    fn within(&self, is_near: impl Fn([DVec3; 2]) -> bool) -> impl Iterator<Item = Triangle> {
        let mut waiting = vec![(1, 0..self.order.len())];
        let next_leaf = move || loop {
            let (node, range) = waiting.pop()?;
            if is_near(self.boxes[node]) {
                if range.len() <= 4 {
                    return Some(range);
                }
                waiting.extend((2 * node..).zip(halves(range)));
            }
        };
        std::iter::from_fn(next_leaf).flatten().map(|at| self.triangles[self.order[at]])
    }

    fn along(&self, ray: &Ray) -> impl Iterator<Item = Triangle> {
        let [origin, direction] = parts(ray);
        let inverse = direction.recip().clamp(DVec3::splat(-1e100), DVec3::splat(1e100));
        self.within(move |corners| {
            let [a, b] = corners.map(|corner| (corner - origin) * inverse);
            a.min(b).max_element().max(0.0) <= a.max(b).min_element()
        })
    }

    /// The distance from a point to the mesh, if it is at most `reach`.
    fn gap(&self, point: DVec3, reach: f64) -> Option<f64> {
        let near = self.within(|[min, max]| point.clamp(min, max).distance(point) <= reach);
        near.map(|triangle| gap_to_triangle(point, triangle)).reduce(f64::min).filter(|&gap| gap <= reach)
    }

    pub fn nearest(&self, ray: &Ray) -> Option<f64> {
        self.along(ray).filter_map(|triangle| crossing(ray, triangle)).reduce(f64::min)
    }

    /// Our hit must be exact, with no excuse. `nearest` is the truth, or none where any hit will do.
    pub fn check_hit(&self, ray: &Ray, nearest: Option<f64>, triangle: u32, distance: f32, weights: Vec3) -> Verdict {
        let &corners = self.triangles.get(triangle as usize).ok_or(format!("there is no triangle {triangle}"))?;
        let truth = crossing(ray, corners).ok_or(format!("the ray misses triangle {triangle}"))?;
        let is_close = |truth: f64| (f64::from(distance) - truth).abs() <= truth * 2e-7 + self.rounding * 1e-3;
        let [origin, direction] = parts(ray);
        let point: DVec3 = (0..3).map(|corner| corners[corner] * f64::from(weights[corner])).sum();
        if !is_close(truth) || !nearest.is_none_or(is_close) {
            Err(format!("the distance is {distance}; the triangle is at {truth}, and the nearest at {nearest:?}"))
        } else if point.distance(origin + direction * truth) <= self.rounding {
            Ok(())
        } else {
            Err(format!("the weights {weights} name another point"))
        }
    }

    fn grazes_an_edge(&self, ray: &Ray, triangle: Triangle) -> bool {
        let [origin, direction] = parts(ray);
        let flattened = triangle.map(|corner| (corner - origin).reject_from(direction));
        edges(flattened).into_iter().any(|edge| gap_to_segment(edge) <= self.rounding)
    }

    /// Whether the ray meets each triangle before `end` within rounding of an edge, or of where it starts or ends.
    fn may_slip_through(&self, ray: &Ray, end: f64) -> bool {
        let [origin, direction] = parts(ray);
        let mut crossed = self.along(ray).filter(|&triangle| crossing(ray, triangle).is_some_and(|at| at < end));
        crossed.all(|triangle| {
            let touches = |at: f64| self.may_touch(origin + direction * at, triangle);
            self.grazes_an_edge(ray, triangle) || touches(0.0) || (end.is_finite() && touches(end))
        })
    }

    /// A peer works in f32 and is not watertight, so its distance, 0 for a miss, may differ where rounding explains it.
    pub fn check_peer(&self, ray: &Ray, nearest: Option<f64>, distance: f32) -> Verdict {
        let [origin, direction] = parts(ray);
        let distance = f64::from(distance);
        let is_right = match nearest {
            Some(truth) if (distance - truth).abs() <= self.rounding => true,
            _ if distance == 0.0 => nearest.is_none() || self.may_slip_through(ray, f64::INFINITY),
            _ if distance > 0.0 => {
                self.may_slip_through(ray, distance) && self.may_hit_at(origin + direction * distance)
            }
            _ => false,
        };
        is_right.then_some(()).ok_or(format!("the distance is {distance}, and not {nearest:?}"))
    }

    /// Whether a point is on a triangle, to within how far f32 can tilt that triangle's plane: much, for a sliver.
    fn may_touch(&self, point: DVec3, [a, b, c]: Triangle) -> bool {
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let width = (b - a).cross(c - a).length() / longest;
        let tilt = (longest / width * f64::from(f32::EPSILON)).min(0.05);
        gap_to_triangle(point, [a, b, c]) <= self.rounding + tilt * longest
    }

    fn may_hit_at(&self, point: DVec3) -> bool {
        self.within(|[min, max]| point.clamp(min, max) == point).any(|triangle| self.may_touch(point, triangle))
    }

    /// The same for a peer that says only whether it hit: 1 or 0.
    pub fn check_peer_any(&self, ray: &Ray, nearest: Option<f64>, hit: f32) -> Verdict {
        let is_right = match nearest {
            Some(_) => hit == 1.0 || (hit == 0.0 && self.may_slip_through(ray, f64::INFINITY)),
            None if hit == 1.0 => {
                self.along(ray).any(|triangle| self.grazes_an_edge(ray, triangle))
                    || self.gap(parts(ray)[0], self.rounding).is_some()
            }
            None => hit == 0.0,
        };
        is_right.then_some(()).ok_or(format!("the answer is {hit}, and the nearest hit {nearest:?}"))
    }

    /// The distance from the ray's origin to the mesh. A peer's may be greater by as much as f32 misplaces a point of the
    /// closest triangle, which grows with the square of its thinness.
    pub fn check_closest(&self, ray: &Ray, distance: f32, is_peer: bool) -> Verdict {
        let point = parts(ray)[0];
        let distance = f64::from(distance);
        let truth = self.gap(point, distance + self.rounding);
        let explains = |[a, b, c]: Triangle| {
            let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
            let thinness = longest * longest / (b - a).cross(c - a).length();
            let error = ((longest + distance) * thinness * thinness * f64::from(f32::EPSILON)).min(longest);
            let gap = gap_to_triangle(point, [a, b, c]);
            Some(gap) == truth && distance - gap <= error
        };
        let mut near = self.within(|[min, max]| point.clamp(min, max).distance(point) <= distance);
        let is_right = truth.is_some_and(|truth| truth >= distance - self.rounding) || (is_peer && near.any(explains));
        is_right.then_some(()).ok_or(format!("the distance is {distance}, and not {truth:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One triangle at each of two heights, and a ray down through both.
    fn scene() -> (Oracle, Ray) {
        let layer = |z: f32| [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|[x, y]| [x, y, z, 0.0, 0.0, 1.0, 0.0, 0.0]);
        let mesh = TestMesh { vertices: [layer(0.0), layer(1.0)].concat(), indices: (0..6).collect() };
        (Oracle::new(&mesh), [0.25, 0.5, 3.0, 0.0, 0.0, -1.0])
    }

    #[test]
    fn a_spoiled_hit_is_rejected() {
        let (oracle, ray) = scene();
        let weights = Vec3::new(0.25, 0.25, 0.5);
        let check =
            |triangle, distance, weights| oracle.check_hit(&ray, oracle.nearest(&ray), triangle, distance, weights);
        assert_eq!(check(1, 2.0, weights), Ok(()));
        for (triangle, distance) in [(0, 3.0), (0, 2.0), (1, 2.00001), (1, f32::NAN), (u32::MAX, 2.0)] {
            assert!(check(triangle, distance, weights).is_err(), "{triangle} at {distance}");
        }
        assert!(check(1, 2.0, Vec3::new(0.25, 0.5, 0.25)).is_err() && check(1, 2.0, Vec3::NAN).is_err());
        assert!(oracle.check_hit(&ray, None, 0, 3.0, weights).is_ok());
        assert!(oracle.check_hit(&[0.9, 0.9, 3.0, 0.0, 0.0, -1.0], None, 0, 3.0, weights).is_err());
    }

    #[test]
    fn a_peer_is_excused_only_at_an_edge() {
        let (oracle, ray) = scene();
        let at_edge = [0.5, 0.5, 3.0, 0.0, 0.0, -1.0];
        let beside = [0.9, 0.9, 3.0, 0.0, 0.0, -1.0];
        let passes = |ray: Ray, distance| oracle.check_peer(&ray, oracle.nearest(&ray), distance).is_ok();
        assert!(passes(ray, 2.0) && passes(at_edge, 0.0) && passes(at_edge, 3.0) && passes(beside, 0.0));
        assert!([0.0, 1.9, 2.001, 3.0, f32::NAN].iter().all(|&distance| !passes(ray, distance)));
        assert!(!passes(at_edge, 2.5) && !passes(beside, 2.0));
        let passes = |ray: Ray, hit| oracle.check_peer_any(&ray, oracle.nearest(&ray), hit).is_ok();
        assert!(passes(ray, 1.0) && passes(at_edge, 0.0) && passes(beside, 0.0));
        assert!(!passes(ray, 0.0) && !passes(ray, f32::NAN) && !passes(beside, 1.0));
    }

    #[test]
    fn a_spoiled_closest_point_is_rejected() {
        let (oracle, ray) = scene();
        for is_peer in [false, true] {
            assert_eq!(oracle.check_closest(&ray, 2.0, is_peer), Ok(()));
            assert!([1.999, 2.001, 3.0, f32::NAN].iter().all(|&gap| oracle.check_closest(&ray, gap, is_peer).is_err()));
        }
    }
}
