//! Sharing a model's triangles out among its parts, so that each is left with the same error.
//!
//! Halving each part again and again shows what its triangles are worth. The error at which the counts add up to the
//! budget then gives each part its share.

use std::sync::Arc;

use super::contacts::{Anchors, anchors};
use super::deviation::Deviation;
use crate::buffer::arrays::{collected, push, try_collected};
use crate::geometry::Geometry;
use crate::model::{Model, influences};
use crate::optimize::{Goal, Halving, Level, Problem, SMALL_SHELL, Simplified, share_of};
use crate::units::{Length, meters};
use crate::warning::{WarningKind, Warnings};
use crate::{Context, Result};

/// How often shares are dealt again when parts stop short of theirs, and an error is tried again when it is too large.
const ROUNDS: usize = 5;

/// A part that has triangles.
struct Piece {
    part: usize,
    problem: Problem,
    deviation: Deviation,
    triangles: usize,
    anchors: Anchors,
    /// The parts that it is a coarser level of.
    level_of: Option<Arc<[usize]>>,
    /// Their errors are in metres.
    halvings: Vec<Halving>,
}

impl Piece {
    /// The triangles that it needs for an error in metres.
    fn needs(&self, error: f64) -> usize {
        self.at_error(error, |halving| halving.triangles)
    }

    fn at_error(&self, error: f64, count: fn(&Halving) -> usize) -> usize {
        let next = self.halvings.partition_point(|halving| halving.error <= error).max(1);
        let finer = &self.halvings[next - 1];
        let more = count(finer);
        let Some(coarser) = self.halvings.get(next) else { return more };
        let along = (error - finer.error) / (coarser.error - finer.error);
        ((more as f64 * libm::pow(count(coarser).max(1) as f64 / more as f64, along)).ceil() as usize).min(more)
    }

    fn halve(&mut self) -> Result<()> {
        // Even a flat mesh's error rises a little, so that it is not reduced further than it has to be.
        let rise = 1e-7 * f64::from(self.problem.size());
        self.halvings = self.problem.halvings()?;
        for (halving, nth) in self.halvings.iter_mut().zip(0..) {
            halving.error = (halving.error + rise * f64::from(nth)) * self.anchors.scale;
        }
        Ok(())
    }

    /// `limit` is in metres, and is the simplifier's own estimate.
    fn reduced(
        &self,
        geometry: &Geometry,
        triangles: usize,
        limit: f64,
        moves_seams: bool,
    ) -> Result<Simplified<Level>> {
        let max_error = (limit / (self.anchors.scale * f64::from(self.problem.size()))).min(f32::MAX.into()) as f32;
        let triangles = triangles.max(SMALL_SHELL);
        geometry.level(&self.problem, &Goal { max_error, moves_seams, keeps_shells: true, ..Goal::of(triangles) })
    }

    fn error_of(&self, context: &mut Context, geometry: &Geometry, level: &Level) -> Result<f64> {
        if level.index.len() == 3 * self.triangles {
            return Ok(0.0);
        }
        Ok(f64::from(self.deviation.of(context, geometry, &level.index)?) * self.anchors.scale)
    }
}

pub(super) struct Budget {
    pieces: Vec<Piece>,
}

impl Budget {
    /// One for the model, and one for the coarser levels of detail that its file has.
    pub fn new(context: &mut Context, model: &Model) -> Result<[Self; 2]> {
        let mut full_parts = collected(model.parts.iter().map(|_| None))?;
        model.unshown()?.into_iter().for_each(|it| full_parts[it.part] = it.level_of);
        let mut budgets = [Vec::new(), Vec::new()];
        for (part, anchors) in anchors(context, model)?.into_iter().enumerate() {
            let geometry = &model.parts[part].geometry;
            let triangles = geometry.triangle_count();
            if triangles > 0 {
                let problem = geometry.problem(context, &anchors.locked)?;
                let deviation = Deviation::new(geometry)?;
                let level_of = full_parts[part].take();
                let pieces = &mut budgets[usize::from(level_of.is_some())];
                push(pieces, Piece { part, problem, deviation, triangles, anchors, level_of, halvings: Vec::new() })?;
            }
        }
        Ok(budgets.map(|pieces| Self { pieces }))
    }

    /// Reduces each of these levels as far as its full parts were reduced to `levels`, so that it stays coarser.
    pub fn follow(&self, model: &Model, levels: &mut [Option<Level>]) -> Result<()> {
        for piece in &self.pieces {
            let reduced = piece.level_of.iter().flat_map(|parts| parts.iter()).filter_map(|&part| {
                Some([model.parts[part].geometry.triangle_count(), levels[part].as_ref()?.index.len() / 3])
            });
            let [before, left] = reduced.fold([0; 2], |sums, counts| [sums[0] + counts[0], sums[1] + counts[1]]);
            if left < before {
                let share = share_of(piece.triangles, left as f32 / before as f32);
                let level = piece.reduced(&model.parts[piece.part].geometry, share, f64::INFINITY, true)?;
                levels[piece.part] = Some(level.result);
            }
        }
        Ok(())
    }

    /// For each part that has triangles, fewer of them; and the largest distance that a surface moved.
    pub fn spend(
        &mut self,
        context: &mut Context,
        model: &Model,
        ratio: Option<f32>,
        limit: Option<Length>,
        warnings: &mut Warnings,
    ) -> Result<(Vec<Option<Level>>, Length)> {
        let geometry = |piece: &Piece| &*model.parts[piece.part].geometry;
        let shares = match ratio {
            Some(ratio) => collected(self.at_ratio(model, ratio)?.into_iter().map(Some))?,
            None => collected(self.pieces.iter().map(|_| None))?,
        };
        let mut levels = collected(model.parts.iter().map(|_| None))?;
        let mut largest = 0.0_f64;
        let mut left = 0;
        for (piece, share) in self.pieces.iter().zip(shares) {
            let (level, error) = match (share, limit) {
                (Some(share), None) => {
                    piece.error_of(context, geometry(piece), &share.result).map(|error| (share, error))?
                }
                (share, limit) => {
                    let least = share.map_or(0, |share| share.result.index.len() / 3);
                    within(context, piece, geometry(piece), least, limit.map_or(0.0, Length::value).into())?
                }
            };
            let what = "meshes whose texture seams had to move to reach the ratio";
            warnings.count(WarningKind::Approximated, usize::from(level.forced), what);
            largest = largest.max(error);
            left += level.result.index.len() / 3;
            levels[piece.part] = Some(level.result);
        }
        if let (Some(ratio), None) = (ratio, limit) {
            let excess = left.saturating_sub(share_of(self.pieces.iter().map(|piece| piece.triangles).sum(), ratio));
            let what = format!("triangles over the ratio of {ratio}, kept so that no hole or crack opens");
            warnings.count(WarningKind::TargetMissed, excess, &what);
        }
        Ok((levels, meters(largest as f32)))
    }

    /// The most triangles at a ratio, counting each part `weight` times. However many must stay, the rest get a quarter
    /// of their share.
    fn allowance(&self, ratio: f32, weight: impl Fn(&Piece) -> usize) -> usize {
        let all = self.pieces.iter().map(|piece| weight(piece) * piece.triangles).sum();
        let fixed: usize = self.pieces.iter().map(|piece| weight(piece) * piece.needs(f64::INFINITY)).sum();
        share_of(all, ratio).max(fixed + share_of(all - fixed, ratio) / 4)
    }

    fn at_ratio(&mut self, model: &Model, ratio: f32) -> Result<Vec<Simplified<Level>>> {
        let reduced =
            |piece: &Piece, triangles, limit| piece.reduced(&model.parts[piece.part].geometry, triangles, limit, true);
        // One part with triangles to spare, such as a scan, seldom needs more than one try.
        if let [only] = &self.pieces[..]
            && let share = share_of(only.triangles, ratio)
            && only.anchors.fixed_triangles <= share
        {
            let level = reduced(only, share, f64::INFINITY)?;
            if level.result.index.len() <= 3 * share {
                return Ok(vec![level]);
            }
        }
        self.pieces.iter_mut().filter(|piece| piece.halvings.is_empty()).try_for_each(Piece::halve)?;
        // The ratio holds for the triangles that are stored, and for those that are drawn.
        let weights: [fn(&Piece) -> usize; 2] = [|_| 1, |piece| piece.anchors.placements];
        let allowances = weights.map(|weight| self.allowance(ratio, weight));
        let fit = |counts: &dyn Fn(usize) -> usize| {
            let total = |weight: fn(&Piece) -> usize| {
                self.pieces.iter().enumerate().map(|(at, piece)| weight(piece) * counts(at)).sum::<usize>()
            };
            total(weights[0]) <= allowances[0] && total(weights[1]) <= allowances[1]
        };
        let coarsest =
            self.pieces.iter().filter_map(|piece| piece.halvings.last()).fold(0.0, |most, last| last.error.max(most));
        // What each has kept over its share, because the error grew faster than its halvings showed.
        let mut excess = collected(self.pieces.iter().map(|_| 0))?;
        let mut levels = Vec::new();
        for round in 0..ROUNDS {
            let error = least_that(coarsest, |error| fit(&|at| self.pieces[at].needs(error) + excess[at]));
            let limit = if round + 1 == ROUNDS { f64::INFINITY } else { error * f64::from(4 << round) };
            let goal = |piece: &Piece| piece.at_error(error, |halving| halving.goal);
            levels = try_collected(self.pieces.iter().map(|piece| reduced(piece, goal(piece), limit)))?;
            if fit(&|at| levels[at].result.index.len() / 3) || error >= coarsest && round > 0 {
                break;
            }
            for ((piece, level), excess) in self.pieces.iter().zip(&levels).zip(&mut excess) {
                *excess = (level.result.index.len() / 3).saturating_sub(piece.needs(error)).max(*excess);
            }
        }
        Ok(levels)
    }
}

/// The least error up to `most` at which the triangles fit, or else `most`.
fn least_that(most: f64, fits: impl Fn(f64) -> bool) -> f64 {
    let mut low = 0.0;
    let mut high = most;
    for _ in 0..48 {
        let middle = f64::midpoint(low, high);
        *(if fits(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

/// The fewest triangles, down to `least`, whose measured error is at most `limit` metres; and that error.
fn within(
    context: &mut Context,
    piece: &Piece,
    geometry: &Geometry,
    least: usize,
    limit: f64,
) -> Result<(Simplified<Level>, f64)> {
    let mut best = (piece.reduced(geometry, piece.triangles, 0.0, false)?, 0.0);
    // The simplifier's estimate is a mean that counts shading too, so it can be above or below the distance.
    let mut estimate = limit;
    // Only the estimate knows where a skin bends, so a straight limb's small distance must not raise it.
    let most = if influences::sets(geometry).next().is_some() { 4.0 * limit } else { f64::INFINITY };
    let mut passed = 0.0;
    let mut failed = f64::INFINITY;
    for _ in 0..ROUNDS {
        let level = piece.reduced(geometry, least, estimate, false)?;
        let error = piece.error_of(context, geometry, &level.result)?;
        let count = level.result.index.len() / 3;
        *(if error <= limit { &mut passed } else { &mut failed }) = estimate;
        if error <= limit && 3 * count < best.0.result.index.len() {
            best = (level, error);
        }
        if error <= limit && (error >= 0.7 * limit || count <= least.max(SMALL_SHELL) || estimate >= most) {
            break;
        }
        estimate *= (0.85 * limit / error).clamp(0.1, 3.0);
        if !(passed..failed).contains(&estimate) {
            estimate = f64::midpoint(passed, failed);
        }
        estimate = estimate.min(most);
    }
    Ok(best)
}
