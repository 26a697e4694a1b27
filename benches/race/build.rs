//! Compiles the plain C loops, each with the flags that make it fastest: for any processor, and for this one.

fn main() {
    println!("cargo::rerun-if-changed=c");
    for flavor in ["portable", "native"] {
        let mut build = cc::Build::new();
        build.opt_level(3).flag_if_supported("-fno-math-errno").define("FLAVOR", flavor);
        if flavor == "native" {
            build.flag_if_supported("-march=native");
        }
        build.clone().files(["c/loops.c", "c/deform.c"]).compile(&format!("loops_{flavor}"));
        // gcc's straight-line vectorizer nearly doubles the time of the interleaved loop.
        build.flag_if_supported("-fno-tree-slp-vectorize").file("c/normals.c").compile(&format!("normals_{flavor}"));
    }
}
