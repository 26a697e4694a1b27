//! Huge pages. Small ones cost a fault each when first written, and a TLB miss for each access at random.

pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages wherever a whole one lies in some memory of ours.
pub(crate) fn advise_huge_pages(start: *mut u8, size: usize) {
    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let whole = size.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        #[cfg(target_os = "linux")]
        {
            const MADV_HUGEPAGE: i32 = 14;
            unsafe extern "C" {
                fn madvise(address: *mut u8, size: usize, advice: i32) -> i32;
            }
            // SAFETY: the advice changes no contents, and a refusal only costs speed.
            unsafe { madvise(start.wrapping_add(skipped), whole, MADV_HUGEPAGE) };
        }
    }
}
