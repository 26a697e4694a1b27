//! Another Rust library in the same program.

#[no_mangle]
pub extern "C" fn neighbor_survives_a_panic() -> i32 {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(String::from("caught")))).is_err().into()
}
