//! The loop in `c/ozz.c`.

#[repr(C)]
pub struct SkinningJob {
    pub vertex_count: usize,
    pub influences: usize,
    pub matrices: *const f32,
    pub joints: *const u16,
    pub weights: *const f32,
    pub from: [*const f32; 3],
    pub to: [*mut f32; 3],
    pub step: usize,
}

/// # Safety
/// The job's arrays must have an item for each vertex, and its joints must exist.
pub unsafe fn run_ozz_style(job: &SkinningJob) {
    unsafe extern "C" {
        fn ozz_style_skin(job: &SkinningJob);
    }
    #[cfg(target_arch = "x86_64")]
    assert!(meshlane::Tier::detect() >= meshlane::Tier::Avx2, "this peer needs AVX2 and FMA");
    // SAFETY: the caller vouches for the job.
    unsafe { ozz_style_skin(job) }
}
