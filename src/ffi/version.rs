//! Which release this is.

/// The first of the version's three numbers.
pub const MESHLANE_VERSION_MAJOR: u32 = 0;
/// The second.
pub const MESHLANE_VERSION_MINOR: u32 = 2;
/// The third.
pub const MESHLANE_VERSION_PATCH: u32 = 0;
/// The header's version as one number, which rises with each release.
pub const MESHLANE_VERSION: u32 =
    MESHLANE_VERSION_MAJOR * 1_000_000 + MESHLANE_VERSION_MINOR * 1000 + MESHLANE_VERSION_PATCH;

/// The `MESHLANE_VERSION` that the library was built with. A library serves its own header and every older one.
#[unsafe(no_mangle)]
pub extern "C" fn meshlane_version() -> u32 {
    MESHLANE_VERSION
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_header_has_the_version_of_the_crate() {
        let version = super::meshlane_version();
        let text = format!("{}.{}.{}", version / 1_000_000, version / 1000 % 1000, version % 1000);
        assert_eq!(text, env!("CARGO_PKG_VERSION"));
    }
}
