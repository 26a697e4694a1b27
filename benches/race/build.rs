//! Compiles the plain C loops.

fn main() {
    println!("cargo::rerun-if-changed=c");
    cc::Build::new().file("c/loops.c").opt_level(3).flag_if_supported("-fno-math-errno").compile("loops");
}
