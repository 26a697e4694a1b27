//! The macros that say which of cargo's features a library has.

/// The features that a C program can tell apart. CMake leaves out the macros of those that a build lacks.
pub const ALL: [&str; 8] = ["draco", "fbx", "io", "models", "optimize", "planet", "render", "shapes"];

pub fn condition(feature: &str) -> String {
    assert!(ALL.contains(&feature), "tools/header/src/features.rs does not list the feature {feature}");
    format!("MESHLANE_HAS_{}", feature.to_uppercase())
}

pub fn macros() -> String {
    let defined = ALL.map(|feature| format!("#define {} 1\n", condition(feature))).concat();
    format!(
        "/* What the library has. If it was built with `cargo build --no-default-features`, define MESHLANE_CORE_ONLY,\n \
         * and the macro of each feature that was added. A header that CMake installed needs neither. */\n\
         #ifndef MESHLANE_CORE_ONLY\n{defined}\
         #elif defined(MESHLANE_HAS_IO) && !defined(MESHLANE_HAS_MODELS)\n\
         #define MESHLANE_HAS_MODELS MESHLANE_HAS_IO\n\
         #endif\n"
    )
}
