//! What kernels work with: scratch memory, threads and an instruction set.

mod jobs;
mod memory;

pub(crate) use jobs::{Disjoint, HostJobs, Jobs, MAX_WORKERS, Shared, SharedWrites, as_atomic, part_range};
pub(crate) use memory::{Allocator, Array, Block, HostAllocator, List, Scratch};

pub use crate::simd::Tier;

/// The most arrays that one kernel call takes from scratch.
const SCRATCH_BLOCKS: usize = 32;

/// Scratch memory, threads and an instruction set for the kernels.
///
/// Scratch only grows, so a kernel called again on the same input allocates nothing. Keep one for each thread that
/// calls kernels.
#[derive(Debug)]
pub struct Context {
    tier: Tier,
    jobs: Jobs,
    allocator: Allocator,
    blocks: [Block; SCRATCH_BLOCKS],
}

/// A context, lent to one kernel call.
pub(crate) struct Workspace<'a> {
    pub tier: Tier,
    pub jobs: Jobs,
    pub scratch: Scratch<'a>,
}

impl Workspace<'_> {
    /// The workspace for one step. The scratch that it takes is free for the next step afterwards.
    pub(crate) fn step(&mut self) -> Workspace<'_> {
        Workspace { tier: self.tier, jobs: self.jobs, scratch: self.scratch.step() }
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context on the best tier that `MESHLANE_SIMD` allows. With the `rayon` feature, large inputs use the current
    /// rayon pool. It allocates no scratch until a kernel needs some.
    pub fn new() -> Self {
        Self::with_hooks(Allocator::System, Jobs::default())
    }

    pub(crate) fn with_hooks(allocator: Allocator, jobs: Jobs) -> Self {
        let context = Self::on_tier(Tier::detect(), allocator, jobs);
        match Tier::from_environment() {
            Ok(Some(cap)) => context.with_max_tier(cap),
            // A library must not stop its host over a misspelt variable.
            Ok(None) | Err(_) => context,
        }
    }

    pub(crate) fn on_tier(tier: Tier, allocator: Allocator, jobs: Jobs) -> Self {
        Self { tier, jobs, allocator, blocks: std::array::from_fn(|_| Block::new(allocator)) }
    }

    /// Uses no tier above `cap`.
    pub fn with_max_tier(mut self, cap: Tier) -> Self {
        self.tier = self.tier.min(cap);
        self
    }

    /// Uses no thread but the caller's.
    pub fn single_threaded(mut self) -> Self {
        self.jobs = Jobs::Caller;
        self
    }

    /// The tier that kernels run on.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// The bytes of scratch that it holds.
    pub fn scratch_bytes(&self) -> usize {
        self.blocks.iter().map(Block::capacity).sum()
    }

    /// Frees the scratch.
    pub fn release_scratch(&mut self) {
        self.blocks.fill_with(|| Block::new(self.allocator));
    }

    pub(crate) fn allocator(&self) -> Allocator {
        self.allocator
    }

    pub(crate) fn workspace(&mut self) -> Workspace<'_> {
        Workspace { tier: self.tier, jobs: self.jobs, scratch: Scratch::new(&mut self.blocks) }
    }
}
