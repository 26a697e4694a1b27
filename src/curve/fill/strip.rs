//! Cutting triangles off the inside between two lanes, as the sweep reaches its corners.

use glam::DVec2;

use super::side::side;

/// The lower or the upper boundary of a strip.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Rim {
    #[default]
    Lower,
    Upper,
}

/// Passed corners that still lack triangles. All but the first are on one rim, and none of those bulges outward.
#[derive(Default)]
struct Chain {
    corners: Vec<u32>,
    rim: Rim,
}

/// The uncut part of the inside between two lanes.
#[derive(Default)]
pub(super) struct Strip {
    chain: Chain,
    /// After two strips have merged, the upper one's chain. Both chains end at the corner where they met.
    upper: Option<Chain>,
}

impl Strip {
    pub fn starting_at(corner: u32) -> Self {
        Self { chain: Chain { corners: vec![corner], rim: Rim::Lower }, upper: None }
    }

    /// Takes in the strip above. Both must just have been extended to one corner.
    pub fn merge(&mut self, upper: Self) {
        self.upper = Some(upper.chain);
    }
}

pub(super) struct Cutter<'a> {
    pub points: &'a [DVec2],
    pub triangles: Vec<[u32; 3]>,
}

impl Cutter<'_> {
    /// Adds the next corner of one rim.
    pub fn extend(&mut self, strip: &mut Strip, corner: u32, rim: Rim) {
        if let Some(mut ended) = strip.upper.take() {
            if rim == Rim::Lower {
                std::mem::swap(&mut strip.chain, &mut ended);
            }
            self.fan(&ended, corner);
        }
        self.grow(&mut strip.chain, corner, rim);
    }

    /// Ends a strip at the corner where its rims meet.
    pub fn close(&mut self, strip: Strip, corner: u32) {
        std::iter::once(&strip.chain).chain(&strip.upper).for_each(|chain| self.fan(chain, corner));
    }

    /// Parts a strip at a corner inside it, which sees the last corner passed. Returns the upper part.
    pub fn split(&mut self, strip: &mut Strip, corner: u32) -> Strip {
        let mut upper = strip.upper.take().unwrap_or_else(|| {
            let corners = strip.chain.corners.last().into_iter().copied().collect();
            let fresh = Chain { corners, ..Chain::default() };
            if strip.chain.rim == Rim::Lower { std::mem::replace(&mut strip.chain, fresh) } else { fresh }
        });
        self.grow(&mut strip.chain, corner, Rim::Upper);
        self.grow(&mut upper, corner, Rim::Lower);
        Strip { chain: upper, upper: None }
    }

    fn grow(&mut self, chain: &mut Chain, corner: u32, rim: Rim) {
        if chain.rim != rim {
            self.fan(chain, corner);
            chain.corners.drain(..chain.corners.len().saturating_sub(1));
            chain.rim = rim;
        }
        while let [.., before, last] = chain.corners[..] {
            let triangle = wound(before, last, corner, rim);
            let [a, b, c] = triangle.map(|corner| self.points[corner as usize]);
            if side(a, b, c).is_le() {
                break;
            }
            self.triangles.push(triangle);
            chain.corners.pop();
        }
        chain.corners.push(corner);
    }

    /// A corner across from a chain sees all of it.
    fn fan(&mut self, chain: &Chain, corner: u32) {
        self.triangles.extend(chain.corners.windows(2).map(|edge| wound(edge[0], edge[1], corner, chain.rim)));
    }
}

fn wound(first: u32, second: u32, apex: u32, rim: Rim) -> [u32; 3] {
    if rim == Rim::Lower { [first, second, apex] } else { [second, first, apex] }
}
