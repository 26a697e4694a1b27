//! What normals and tangents must be, in f64, each with the slack that its own input explains.
//!
//! A direction is a sum made unit. Its slack is a bound on the sum's rounding in f32 over the sum's length, so it is
//! about 1e-6 on ordinary input, and large only at a sliver or where the sum cancels.

use std::collections::{HashMap, HashSet};

use meshlane::glam::{DVec2, DVec3, Vec3};

use super::check::assert_each;
use crate::meshes::{TestMesh, Vertex, gap};
use crate::reference;

/// Several times the relative error of a few operations in f32.
const ROUNDING: f64 = 1e-6;

/// The error of meshoptimizer's arc cosine, in radians, with that of the cosine of a thin corner.
const PEERS_ANGLE_ERROR: f64 = 1.5e-3;

/// Every component may be off by this much.
const TOLERANCE: f32 = 2e-5;

/// Whose rule a result follows.
#[derive(Clone, Copy, PartialEq)]
pub enum Rival {
    Meshlane,
    Meshoptimizer,
}

/// An item for each vertex or corner, and how far each of its components may be off.
pub struct Expected<const N: usize> {
    items: Vec<[f32; N]>,
    slacks: Vec<[f32; N]>,
}

impl<const N: usize> Expected<N> {
    #[track_caller]
    pub fn check(&self, what: &str, items: &[[f32; N]]) {
        assert_each(what, items, &self.items, TOLERANCE, |at| {
            (0..N).all(|c| gap(&[items[at][c]], &[self.items[at][c]]) <= TOLERANCE + self.slacks[at][c])
        });
    }

    /// The share of items that may be off by a hundredth or more.
    #[cfg(test)]
    pub fn loose_share(&self) -> f64 {
        self.slacks.iter().filter(|slack| slack[0] >= 0.01).count() as f64 / self.slacks.len() as f64
    }
}

/// Whatever else a tangent of meshlane's is, it is of unit length and square to its normal.
#[track_caller]
pub fn assert_usable(tangents: &[[f32; 4]], normals: &[[f32; 3]]) {
    for (at, (&[x, y, z, w], &normal)) in tangents.iter().zip(normals).enumerate() {
        let tangent = Vec3::new(x, y, z);
        let is_usable = (tangent.length() - 1.0).abs() < TOLERANCE && tangent.dot(normal.into()).abs() < TOLERANCE;
        assert!(is_usable && w.abs() == 1.0, "tangent {at} is {tangent}, {w} for the normal {normal:?}");
    }
}

/// A sum, and a bound on its error.
#[derive(Clone, Copy, Default)]
struct Sum {
    value: DVec3,
    error: f64,
}

impl Sum {
    fn add(&mut self, value: DVec3, error: f64) {
        self.value += value;
        self.error += error;
    }

    fn direction(self) -> [f32; 3] {
        self.value.normalize_or_zero().as_vec3().into()
    }

    fn slack(self) -> f32 {
        if self.error == 0.0 { 0.0 } else { (2.0 * self.error / self.value.length()) as f32 }
    }
}

/// A corner, and the edges from it to the next corner and to the one before.
struct Wedge {
    edges: [DVec3; 2],
    uv_edges: [DVec2; 2],
    ends: [Vertex; 2],
    vertex_normal: DVec3,
}

impl Wedge {
    fn new(mesh: &TestMesh, corner: usize) -> Self {
        let vertex = |step: usize| mesh.vertices[mesh.indices[corner / 3 * 3 + (corner + step) % 3] as usize];
        let vector = |values: &[f32]| Vec3::from_slice(values).as_dvec3();
        let uv = |vertex: Vertex| DVec2::new(vertex[6].into(), vertex[7].into());
        let ends = [1, 2].map(vertex);
        Self {
            edges: ends.map(|end| vector(&end) - vector(&vertex(0))),
            uv_edges: ends.map(|end| uv(end) - uv(vertex(0))),
            ends,
            vertex_normal: vector(&vertex(0)[3..]),
        }
    }

    /// The triangle's normal times its doubled area. A kernel may start from any corner, so from the longest edges.
    fn cross(&self) -> Sum {
        let [forward, back] = self.edges;
        let mut lengths = [forward, back, forward - back].map(DVec3::length);
        lengths.sort_by(f64::total_cmp);
        Sum { value: forward.cross(back), error: ROUNDING * lengths[1] * lengths[2] }
    }

    /// The directions in which u and v grow, and which way up the texture lies, or 0 if rounding may decide that.
    fn gradients(&self) -> ([Sum; 2], f64) {
        let [first, second] = self.uv_edges;
        let determinant = first.perp_dot(second);
        let reach = first.abs() + second.abs();
        let doubt = ROUNDING * reach.x * reach.y;
        let gradient = |axis: usize, sign: f64| {
            let value = (self.edges[0] * second[axis] - self.edges[1] * first[axis]) * sign / determinant;
            let error = ROUNDING * (self.edges[0].length() + self.edges[1].length()) * reach[axis];
            Sum { value, error: (error + value.length() * doubt) / determinant.abs() }
        };
        if determinant.abs() > doubt {
            ([gradient(1, 1.0), gradient(0, -1.0)], determinant.signum())
        } else {
            ([Sum { value: DVec3::ZERO, error: if doubt == 0.0 { 0.0 } else { f64::INFINITY } }; 2], 0.0)
        }
    }

    /// Whether the two share an edge, going by this many components of its far end.
    fn adjoins(&self, other: &Self, components: usize) -> bool {
        (0..2).any(|end| self.ends[end][..components] == other.ends[1 - end][..components])
    }
}

fn angle_between([forward, back]: [DVec3; 2]) -> f64 {
    forward.cross(back).length().atan2(forward.dot(back))
}

/// The members that a chain of joins leads to from `first`.
fn group_of(first: usize, len: usize, joins: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let mut group = vec![first];
    let mut next = 0;
    while let Some(&member) = group.get(next) {
        group.extend((0..len).filter(|other| !group.contains(other) && joins(member, *other)).collect::<Vec<_>>());
        next += 1;
    }
    group
}

pub fn vertex_normals(mesh: &TestMesh) -> Expected<3> {
    let mut sums = vec![Sum::default(); mesh.vertices.len()];
    for (corner, &vertex) in mesh.indices.iter().enumerate() {
        let cross = Wedge::new(mesh, corner).cross();
        sums[vertex as usize].add(cross.value, cross.error);
    }
    Expected { items: reference::vertex_normals(mesh), slacks: sums.iter().map(|sum| [sum.slack(); 3]).collect() }
}

pub fn vertex_tangents(mesh: &TestMesh) -> Expected<4> {
    let mut sums = vec![[Sum::default(); 2]; mesh.vertices.len()];
    for (corner, &vertex) in mesh.indices.iter().enumerate() {
        let gradients = Wedge::new(mesh, corner).gradients().0;
        sums[vertex as usize].iter_mut().zip(gradients).for_each(|(sum, term)| sum.add(term.value, term.error));
    }
    let slack = |([along_u, along_v], vertex): ([Sum; 2], &Vertex)| {
        let normal = Vec3::from_slice(&vertex[3..]).as_dvec3();
        // A file's normal may not be of unit length, and rivals differ in what they then leave of the sum along it.
        let lean = along_u.value.dot(normal).abs() * (normal.length_squared() - 1.0).abs();
        let flat = Sum { value: along_u.value.reject_from_normalized(normal), error: along_u.error + lean };
        // With no direction, any tangent is as good as another.
        let slack = if flat.value == DVec3::ZERO { f32::INFINITY } else { flat.slack() };
        let doubt = along_u.error * (along_v.value.length() + along_v.error) + along_v.error * along_u.value.length();
        let has_sign = normal.cross(along_u.value).dot(along_v.value).abs() > doubt;
        [slack, slack, slack, if has_sign || doubt == 0.0 { 0.0 } else { 2.0 }]
    };
    Expected {
        items: reference::vertex_tangents(mesh),
        slacks: sums.into_iter().zip(&mesh.vertices).map(slack).collect(),
    }
}

pub fn creased_normals(mesh: &TestMesh, crease_degrees: f32, rival: Rival) -> Expected<3> {
    let least_cosine = f64::from(crease_degrees).to_radians().cos();
    let mut expected =
        Expected { items: vec![[0.0; 3]; mesh.indices.len()], slacks: vec![[0.0; 3]; mesh.indices.len()] };
    let factors = polygon_factors(mesh);
    for corners in reference::fans(mesh) {
        let fan = CreasedFan::new(corners.iter().map(|&corner| Wedge::new(mesh, corner)).collect(), least_cosine);
        let factors = Vec::from_iter(corners.iter().map(|corner| factors[corner / 3]));
        for (member, corner) in corners.into_iter().enumerate() {
            let sum =
                if rival == Rival::Meshlane { fan.within_angle(member, &factors) } else { fan.across_edges(member) };
            expected.items[corner] = sum.direction();
            expected.slacks[corner] = [sum.slack(); 3];
        }
    }
    expected
}

/// For each triangle, how many times its area it counts for, and by how much that is in doubt.
fn polygon_factors(mesh: &TestMesh) -> Vec<[f64; 2]> {
    let [exact, tight, loose] = [1.0, 0.95, 1.05].map(|leeway| reference::polygons(mesh, leeway));
    let faces = reference::doubled_faces(mesh);
    let mut is_doubtful = vec![false; faces.len()];
    let [tight, loose] = [tight, loose].map(HashSet::<_>::from_iter);
    let uncertain = exact.iter().filter(|polygon| !tight.contains(polygon)).chain(tight.symmetric_difference(&loose));
    uncertain.for_each(|polygon| is_doubtful[polygon.0] = true);
    // Two triangles of a polygon are within twice the angle, so no polygon leaves such a stretch. Where rounding decides
    // what one of them is, it may change the others.
    let mut start = 0;
    let stretches = faces.chunk_by(|&one, &other| reference::are_parallel(one, other, 4.4)).map(|stretch| {
        start += stretch.len();
        start - stretch.len()..start
    });
    let most =
        reference::polygon_factors(mesh, stretches.filter(|stretch| is_doubtful[stretch.clone()].contains(&true)));
    let factors = reference::polygon_factors(mesh, exact.into_iter().map(|polygon| polygon.1));
    factors.into_iter().zip(most).map(|(factor, most)| [factor, most - 1.0]).collect()
}

struct CreasedFan {
    wedges: Vec<Wedge>,
    /// Of unit length.
    normals: Vec<Sum>,
    least_cosine: f64,
    has_sides: bool,
}

impl CreasedFan {
    fn new(wedges: Vec<Wedge>, least_cosine: f64) -> Self {
        let unit =
            |cross: Sum| Sum { value: cross.value.normalize_or_zero(), error: cross.error / cross.value.length() };
        let normals: Vec<_> = wedges.iter().map(|wedge| unit(wedge.cross())).collect();
        let has_sides = normals.iter().any(|one| normals.iter().any(|other| one.value.dot(other.value) < -0.899));
        Self { wedges, normals, least_cosine, has_sides }
    }

    /// Whether two faces turn by less than the crease angle; `None` where rounding decides.
    fn is_gentle(&self, one: usize, other: usize) -> Option<bool> {
        let margin = self.normals[one].value.dot(self.normals[other].value) - self.least_cosine;
        (margin.abs() > 2.0 * ROUNDING + self.normals[one].error + self.normals[other].error).then_some(margin > 0.0)
    }

    /// meshlane adds the faces within the angle, by area times angle.
    fn within_angle(&self, own: usize, factors: &[[f64; 2]]) -> Sum {
        if self.normals[own].value == DVec3::ZERO {
            return Sum { value: DVec3::ZERO, error: f64::INFINITY };
        }
        let mut sum = Sum::default();
        for (other, wedge) in self.wedges.iter().enumerate() {
            let cross = wedge.cross();
            let [factor, doubt] = factors[other];
            let angle = angle_between(wedge.edges) * factor;
            let doubt = doubt * cross.value.length();
            let error = (cross.error * factor + doubt) * std::f64::consts::PI;
            // Among faces that are back to back, another face may be on another side.
            let may_be_apart = self.has_sides && other != own;
            match self.is_gentle(own, other) {
                Some(false) => {}
                Some(true) if !may_be_apart => sum.add(cross.value * angle, error),
                _ => sum.add(DVec3::ZERO, cross.value.length() * angle + error),
            }
        }
        sum
    }

    /// meshoptimizer adds the faces that gentle edges lead to, by angle times the lengths of the corner's edges.
    fn across_edges(&self, own: usize) -> Sum {
        let group = |doubtful: bool| {
            group_of(own, self.wedges.len(), |one, other| {
                self.wedges[one].adjoins(&self.wedges[other], 3) && self.is_gentle(one, other).unwrap_or(doubtful)
            })
        };
        let certain = group(false);
        let mut sum = Sum::default();
        for member in group(true) {
            let [forward, back] = self.wedges[member].edges;
            let scale = forward.length() * back.length();
            let weight = scale * angle_between([forward, back]);
            let error = scale * PEERS_ANGLE_ERROR + weight * self.normals[member].error.min(2.0);
            match certain.contains(&member) {
                true => sum.add(self.normals[member].value * weight, error),
                false => sum.add(DVec3::ZERO, weight + error),
            }
        }
        sum
    }
}

/// mikktspace.c's tangents.
pub fn mikktspace_tangents(mesh: &TestMesh, rival: Rival) -> Expected<4> {
    let mut items = reference::mikktspace_tangents(&mesh.with_a_lone_last_triangle());
    items.truncate(mesh.indices.len());
    let mut fans = HashMap::<_, Vec<usize>>::new();
    for (corner, &vertex) in mesh.indices.iter().enumerate() {
        fans.entry(mesh.vertices[vertex as usize].map(|value| (value + 0.0).to_bits())).or_default().push(corner);
    }
    let mut slacks = vec![[0.0; 4]; items.len()];
    for corners in fans.into_values() {
        let wedges: Vec<_> = corners.iter().map(|&corner| Wedge::new(mesh, corner)).collect();
        let shares: Vec<_> = wedges.iter().map(|wedge| tangent_share(wedge, rival)).collect();
        let is_defined = rival == Rival::Meshlane || is_regular(&wedges, &shares);
        let joins =
            |one: usize, other: usize| wedges[one].adjoins(&wedges[other], 8) && shares[one].1 * shares[other].1 >= 0.0;
        let mut sums = vec![None; wedges.len()];
        for (member, corner) in corners.into_iter().enumerate() {
            let sum = sums[member].unwrap_or_else(|| {
                let group = group_of(member, wedges.len(), joins);
                let mut sum = Sum::default();
                group.iter().for_each(|&other| sum.add(shares[other].0.value, shares[other].0.error));
                group.iter().for_each(|&other| sums[other] = Some(sum));
                sum
            });
            // Where mikktspace.c gives no tangent that is square to the normal, a rival may give any that is.
            let raw = Vec3::from_slice(&items[corner]).as_dvec3();
            let lean = if raw == DVec3::ZERO { f64::INFINITY } else { raw.dot(wedges[member].vertex_normal).abs() };
            let slack = sum.slack() + 2.0 * lean as f32;
            slacks[corner] = if is_defined { [slack, slack, slack, 0.0] } else { [2.0; 4] };
        }
    }
    Expected { items, slacks }
}

/// What a corner adds to its group's tangent, and which way up it lies. meshlane rounds as mikktspace.c does until
/// the sum.
fn tangent_share(wedge: &Wedge, rival: Rival) -> (Sum, f64) {
    let ([along_u, _], orientation) = wedge.gradients();
    let flat = along_u.value.reject_from_normalized(wedge.vertex_normal);
    let angle = angle_between(wedge.edges.map(|edge| edge.reject_from_normalized(wedge.vertex_normal)));
    let error = match rival {
        Rival::Meshlane => 10.0 * ROUNDING,
        Rival::Meshoptimizer => PEERS_ANGLE_ERROR + angle * f64::from(Sum { value: flat, ..along_u }.slack()),
    };
    (Sum { value: flat.normalize_or_zero() * angle, error }, orientation)
}

/// meshoptimizer groups corners in its own way where a triangle has no direction, an edge has more than two faces, or
/// two directions are opposite.
fn is_regular(wedges: &[Wedge], shares: &[(Sum, f64)]) -> bool {
    let directions = |wedge: &Wedge| {
        wedge.gradients().0.map(|along| along.value.reject_from_normalized(wedge.vertex_normal).normalize_or_zero())
    };
    let directions: Vec<_> = wedges.iter().map(directions).collect();
    let clash = |one: usize, other: usize| {
        let [own, theirs] = [one, other].map(|member| directions[member]);
        let opposes = |which: usize| shares[one].1 == shares[other].1 && own[which].dot(theirs[which]) < -0.9999;
        (0..2).any(|which| wedges[one].ends[which] == wedges[other].ends[which] || opposes(which))
    };
    (0..wedges.len()).all(|one| shares[one].0.value != DVec3::ZERO && (0..one).all(|other| !clash(one, other)))
}
