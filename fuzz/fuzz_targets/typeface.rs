#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(font) = meshlane::io::parse_font(bytes) {
        drop(font.generate_shapes("Ao\n ?", meshlane::units::meters(1.0), 2));
    }
});
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    meshlane_fuzz::mutate_json(data, size, max_size, seed)
});
