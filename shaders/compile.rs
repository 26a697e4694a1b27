//! Compiles the shaders to SPIR-V for the build script: one module for each entry point, and their constants as Rust.

use std::fmt::Write;
use std::path::Path;

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Expression, Literal};

/// WGSL has no includes, so these are read as one text.
const FILES: [&str; 9] =
    ["variant", "bindings", "environment", "lighting", "pull", "pose", "vertex", "fragment", "screen"];

/// The first of the four literals in `field` of variant.wgsl.
const VARIANT_PLACEHOLDER: u32 = 0x5bec_c050;

pub fn compile(out_dir: &Path) {
    println!("cargo::rerun-if-changed=shaders");
    let read = |name| std::fs::read_to_string(format!("shaders/{name}.wgsl")).expect("a shader is readable");
    let source = FILES.map(read).concat();
    let module = naga::front::wgsl::parse_str(&source).unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));
    let validated = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES).validate(&module);
    let info = validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let options = spv::Options {
        // The default flags flip y, which the viewport does.
        flags: spv::WriterFlags::empty(),
        force_loop_bounding: false,
        ..Default::default()
    };

    let mut rust = String::new();
    for entry in &module.entry_points {
        let only = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let mut words = spv::write_vec(&module, &info, &options, Some(&only)).expect("valid WGSL becomes SPIR-V");
        (0..4).for_each(|id| specialize(&mut words, id));
        let name = &entry.name;
        let upper = entry.name.to_uppercase();
        writeln!(rust, "pub static {upper}: Stage = Stage {{ entry: c{name:?}, words: &{words:?} }};").unwrap();
    }
    for (_, constant) in module.constants.iter() {
        let (Some(name), expressions) = (&constant.name, &module.global_expressions) else { continue };
        match &expressions[constant.init] {
            Expression::Literal(Literal::U32(value)) => writeln!(rust, "pub const {name}: u32 = {value};").unwrap(),
            Expression::Compose { components, .. } => {
                if let Expression::Literal(Literal::U32(bit)) = expressions[components[0]] {
                    writeln!(rust, "pub const {name}: Variant = 1 << {bit};").unwrap();
                }
            }
            _ => {}
        }
    }
    std::fs::write(out_dir.join("shaders.rs"), rust).expect("OUT_DIR is writable");
}

/// Turns a placeholder into a specialization constant, which naga cannot write.
fn specialize(words: &mut Vec<u32>, id: u32) {
    const HEADER: usize = 5;
    const OP_CONSTANT: u32 = 43;
    const OP_SPEC_CONSTANT: u32 = 50;
    const OP_DECORATE: u32 = 71;
    const SPEC_ID: u32 = 1;
    let four_words = |opcode: u32| (4 << 16) | opcode;
    let next = |&at: &usize| Some(at + (words[at] >> 16) as usize).filter(|&next| next < words.len());
    let starts: Vec<usize> = std::iter::successors(Some(HEADER), next).collect();
    let is_placeholder =
        |&&at: &&usize| words[at] == four_words(OP_CONSTANT) && words[at + 3] == VARIANT_PLACEHOLDER + id;
    let Some(&constant) = starts.iter().find(is_placeholder) else { return };
    let decorations = *starts.iter().find(|&&at| words[at] & 0xffff == OP_DECORATE).expect("a stage has decorations");
    words[constant] = four_words(OP_SPEC_CONSTANT);
    words.splice(decorations..decorations, [four_words(OP_DECORATE), words[constant + 2], SPEC_ID, id]);
}
