//! Finding the positions that differ only by an exporter's rounding.
//!
//! Points join within a small share of the mesh's size, so its scale does not matter. But none moves by more than an
//! eighth of the height of a triangle that it is in, so no triangle collapses or turns over.

use glam::Vec3;

use super::alike::{firsts, numbered};
use super::{Geometry, POSITION, Primitive};
use crate::buffer::Stream;
use crate::buffer::arrays::{collected, push, repeated};
use crate::kernel::{self, WeldOptions, WeldRule};
use crate::{Context, Result};

/// Of the longest side of the mesh's box. It covers six printed digits on each axis.
const SHARE_OF_SIZE: f32 = 2e-5;
/// Of the farthest coordinate: a few steps of an f32.
const SHARE_OF_COORDINATE: f32 = 4.0 * f32::EPSILON;
const SHARE_OF_HEIGHT: f32 = 0.125;
/// Detail that is finer than the reach is searched again, with an eighth of it.
const ROUNDS: usize = 5;

/// A mesh's distinct positions, and which of them are one but for rounding.
pub(super) struct Points {
    /// For each vertex, the first vertex at the position that it takes.
    pub leaders: Vec<u32>,
    /// Whether any vertex takes another position than its own.
    pub any_moved: bool,
    /// The most that rounding is taken to come to.
    pub reach: f32,
}

impl Geometry {
    pub(super) fn points_within_rounding(&self, context: &mut Context) -> Result<Points> {
        let view = self.required(POSITION)?.try_view()?;
        let (mut point_of, count) = numbered(context, &[view.stream()])?;
        let vertices = firsts(&point_of, count)?;
        let positions = collected(vertices.iter().map(|&vertex| view.stream().vec3(vertex as usize)))?;
        let reach = self.rounding_reach(&positions);
        let mut leaders = collected(0..count as u32)?;
        let mut pending = collected((0..count as u32).filter(|&point| positions[point as usize].is_finite()))?;
        let mut slack = Vec::new();
        let mut any_moved = false;
        for round in 0..ROUNDS {
            let near = collected(pending.iter().map(|&point| positions[point as usize]))?;
            let options = WeldOptions::default()
                .rule(WeldRule::Distance)
                .tolerance(f64::from(reach) / f64::from(1 << (3 * round)));
            let mut clusters = repeated(0, near.len())?;
            let stream = Stream::packed::<f32>(bytemuck::cast_slice(&near), 3)?;
            let cluster_count = kernel::weld(context, &[stream], &options, &mut clusters)?;
            if cluster_count == pending.len() {
                break;
            } else if slack.is_empty() {
                slack = self.slack(&positions, &point_of)?;
            }
            // The point that can move least leads its cluster.
            let mut heads = firsts(&clusters, cluster_count)?;
            heads.iter_mut().for_each(|head| *head = pending[*head as usize]);
            for (&point, &cluster) in pending.iter().zip(&clusters) {
                let head = &mut heads[cluster as usize];
                if slack[point as usize] < slack[*head as usize].min(2.0 * reach) {
                    *head = point;
                }
            }
            let mut is_open = repeated(false, cluster_count)?;
            for (&point, &cluster) in pending.iter().zip(&clusters) {
                let [point, head] = [point, heads[cluster as usize]].map(|point| point as usize);
                if point == head {
                } else if positions[point].as_dvec3().distance(positions[head].as_dvec3()) < slack[point].into() {
                    leaders[point] = head as u32;
                    slack[head] = 0.0;
                    any_moved = true;
                } else {
                    is_open[cluster as usize] = true;
                }
            }
            let mut left = Vec::new();
            for (&point, &cluster) in pending.iter().zip(&clusters) {
                if is_open[cluster as usize] && leaders[point as usize] == point {
                    push(&mut left, point)?;
                }
            }
            pending = left;
        }
        point_of.iter_mut().for_each(|point| *point = vertices[leaders[*point as usize] as usize]);
        Ok(Points { leaders: point_of, any_moved, reach })
    }

    fn rounding_reach(&self, positions: &[Vec3]) -> f32 {
        let finite = positions.iter().filter(|position| position.is_finite());
        let (min, max) = finite.fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        if min.x > max.x {
            return 0.0;
        }
        // Nothing tells a cloud's close points from copies.
        let share = if self.primitive == Primitive::Points { 0.0 } else { SHARE_OF_SIZE };
        (max * share - min * share).max_element() + min.abs().max(max.abs()).max_element() * SHARE_OF_COORDINATE
    }

    /// How far each point can move without harm to a triangle or a segment.
    fn slack(&self, positions: &[Vec3], point_of: &[u32]) -> Result<Vec<f32>> {
        let mut slack = repeated(f32::INFINITY, positions.len())?;
        let mut limit = |points: &[usize], height: f64| {
            if height > 0.0 {
                points.iter().for_each(|&point| slack[point] = slack[point].min(height as f32 * SHARE_OF_HEIGHT));
            }
        };
        let at = |point: usize| positions[point].as_dvec3();
        for triangle in self.triangles() {
            let points = triangle.map(|vertex| point_of[vertex as usize] as usize);
            let [a, b, c] = points.map(at);
            let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
            limit(&points, ((b - a).cross(c - a).length_squared() / longest).sqrt());
        }
        for segment in self.segments() {
            let points = segment.map(|vertex| point_of[vertex as usize] as usize);
            limit(&points, at(points[0]).distance(at(points[1])));
        }
        Ok(slack)
    }
}
