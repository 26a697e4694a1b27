//! The outline of one character, filled by the non-zero rule.

use std::collections::HashMap;

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{ContourDirection, IntOverlayOptions, Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

use super::contour::turning_corners;
use super::{Contours, Curve, MAX_GLYPH_RUNS, Path, Triangulation};
use crate::Result;
use crate::error::ensure;

/// Corners snap to a grid of at most this many steps from the origin, all of which an `f32` holds.
const GRID_STEPS: f64 = (1 << 24) as f64;

/// The most pairs of edges whose boxes overlap. Each may cross, and every crossing takes time and memory.
const MAX_CLOSE_PAIRS: usize = 1 << 18;

/// One character of a [`Font`](super::Font), in the font's units.
///
/// It covers every point that its contours wind around, so they may overlap, cross and run either way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Glyph {
    /// How far the pen moves on after it.
    pub advance: f64,
    /// Its contours, each closed by a line.
    pub contours: Vec<Path>,
}

impl Glyph {
    /// A glyph with these contours.
    pub fn new(advance: f64, contours: impl IntoIterator<Item = Path>) -> Self {
        Self { advance, contours: contours.into_iter().collect() }
    }

    /// Its separate pieces, in the order of the contours that bound them, scaled.
    pub(super) fn pieces(&self, curve_segments: u32, scale: f64) -> Result<Vec<Triangulation>> {
        let (loops, step) = self.on_grid(curve_segments)?;
        check_tangle(&loops)?;
        let options = IntOverlayOptions {
            output_direction: ContourDirection::Clockwise,
            // A straight corner must stay where another contour touches it.
            preserve_output_collinear: true,
            ..IntOverlayOptions::default()
        };
        let mut overlay = Overlay::new_custom(loops.iter().map(Vec::len).sum(), options, Default::default());
        overlay.add_source(&loops[..], ShapeType::Subject);
        let mut pieces = overlay.overlay(OverlayRule::Subject, FillRule::NonZero);

        let numbered = loops.iter().enumerate().rev();
        let source: HashMap<_, _> =
            numbered.flat_map(|(contour, corners)| corners.iter().map(move |p| ((p.x, p.y), contour))).collect();
        pieces.sort_by_cached_key(|piece| piece[0].iter().filter_map(|p| source.get(&(p.x, p.y)).copied()).min());
        pieces.iter().map(|piece| Ok(Triangulation::new(bounds_of(piece))?.placed(step * scale, DVec2::ZERO))).collect()
    }

    /// The sampled contours, and the size of a step of their grid.
    fn on_grid(&self, curve_segments: u32) -> Result<(Vec<Vec<IntPoint<i32>>>, f64)> {
        let drawn = self.contours.iter().map(Path::curves).filter(|curves| !curves.is_empty());
        let runs = drawn.clone().fold(0, |runs, curves| curves.runs(curve_segments).saturating_add(runs));
        ensure!(runs <= MAX_GLYPH_RUNS, Limit, "it is cut into {runs} straight runs; the limit is {MAX_GLYPH_RUNS}");
        let loops = drawn.map(|curves| Ok(turning_corners(&curves.flatten(curve_segments)?)));
        let loops = loops.collect::<Result<Vec<_>>>()?;
        let reach = loops.iter().flatten().fold(1e-30, |reach, point| point.abs().max_element().max(reach));
        // A power of two leaves whole font units where they are.
        let step = libm::ldexp(1.0, libm::frexp(reach).1) / GRID_STEPS;
        let snap = |point: &DVec2| IntPoint::new((point.x / step).round() as i32, (point.y / step).round() as i32);
        Ok((loops.iter().map(|corners| corners.iter().map(snap).collect()).collect(), step))
    }
}

/// Refuses a scribble, whose crossings grow with the square of its edges.
fn check_tangle(loops: &[Vec<IntPoint<i32>>]) -> Result<()> {
    let edges = loops.iter().flat_map(|corners| corners.iter().zip(corners.iter().cycle().skip(1)));
    let mut boxes: Vec<_> = edges.map(|(a, b)| [a.x.min(b.x), a.x.max(b.x), a.y.min(b.y), a.y.max(b.y)]).collect();
    if boxes.len() * boxes.len() / 2 <= MAX_CLOSE_PAIRS {
        return Ok(());
    }
    boxes.sort_unstable();
    let mut pairs = 0;
    for (at, &[_, right, bottom, top]) in boxes.iter().enumerate() {
        let beside = boxes[at + 1..].iter().take_while(|other| other[0] <= right);
        pairs += beside.filter(|other| other[2] <= top && other[3] >= bottom).count();
        ensure!(pairs <= MAX_CLOSE_PAIRS, Limit, "it is too tangled: over {MAX_CLOSE_PAIRS} pairs of edges may cross");
    }
    Ok(())
}

/// A piece's contours, without the straight corners that nothing touches.
fn bounds_of(piece: &[Vec<IntPoint<i32>>]) -> Contours {
    let mut uses = HashMap::new();
    piece.iter().flatten().for_each(|point| *uses.entry((point.x, point.y)).or_insert(0) += 1);
    let mut contours = Contours::default();
    for corners in piece {
        let point = |at: usize| DVec2::new(corners[at % corners.len()].x.into(), corners[at % corners.len()].y.into());
        let turns = |at| (point(at) - point(at + corners.len() - 1)).perp_dot(point(at + 1) - point(at)) != 0.0;
        contours
            .push((0..corners.len()).filter(|&at| turns(at) || uses[&(corners[at].x, corners[at].y)] > 1).map(point));
    }
    contours
}
