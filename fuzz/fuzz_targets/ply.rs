#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| meshlane_fuzz::check(bytes, meshlane::io::FileFormat::Ply, None));
