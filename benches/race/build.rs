//! Compiles the peers in `c/`, each with the flags that make it fastest. A file's name says how:
//!
//! - with `embree` or `tinybvh` in it: not here, but by the race that loads it, so that no other race needs them;
//! - `ozz*.c`: once, with AVX2 and FMA;
//! - any other `.c`: twice, with `FLAVOR` as `portable` for any processor and as `native` for this one.

fn main() {
    println!("cargo::rerun-if-changed=c");
    let mut names: Vec<_> =
        std::fs::read_dir("c").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    let stems = names.iter().filter_map(|name| name.strip_suffix(".c"));
    for stem in stems.filter(|stem| !stem.contains("embree") && !stem.contains("tinybvh")) {
        let flavors: &[(&str, &[&str])] = if stem.starts_with("ozz") {
            &[("avx2", &["-mavx2", "-mfma"])]
        } else {
            &[("portable", &[]), ("native", &["-march=native"])]
        };
        for (flavor, flags) in flavors {
            let mut build = cc::Build::new();
            build.opt_level(3).flag_if_supported("-fno-math-errno").define("FLAVOR", *flavor);
            flags.iter().for_each(|flag| _ = build.flag_if_supported(flag));
            if stem == "normals" {
                // gcc's straight-line vectorizer nearly doubles the time of the interleaved loop.
                build.flag_if_supported("-fno-tree-slp-vectorize");
            }
            build.file(format!("c/{stem}.c")).compile(&format!("{stem}_{flavor}"));
        }
    }
}
