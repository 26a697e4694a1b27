//! Compiles the plain C loops, each with the flags that make it fastest.

fn main() {
    println!("cargo::rerun-if-changed=c");
    let mut build = cc::Build::new();
    build.opt_level(3).flag_if_supported("-fno-math-errno");
    build.clone().file("c/loops.c").compile("loops");
    // gcc's straight-line vectorizer nearly doubles the time of the interleaved loop.
    build.flag_if_supported("-fno-tree-slp-vectorize").file("c/normals.c").compile("normals");
}
