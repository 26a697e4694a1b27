#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| meshlane_fuzz::check(bytes, meshlane::io::FileFormat::Json, None));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    meshlane_fuzz::mutate_json(data, size, max_size, seed)
});
