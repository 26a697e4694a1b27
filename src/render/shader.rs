//! Users' fragment shaders. A driver trusts what it is given, so each is validated and written out again first.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Binding, Handle, ImageClass, ImageDimension, Module, Scalar, Type, TypeInner, VectorSize};

use super::gpu::{MAX_PARAMETER_BYTES, Stage, shaders};
use crate::buffer::{Life, Watch};
use crate::error::{ensure, error, printable};
use crate::{Error, Result};

/// The most textures that a user's shader samples.
pub(super) const MAX_TEXTURES: usize = 8;
const MAX_BYTES: usize = 16 << 20;

/// The fragment stage of a full-screen pass. A clone is a second handle on it.
///
/// | What | Where |
/// | --- | --- |
/// | uv, with (0, 0) at the top left | input location 0, two floats |
/// | parameters | set 0, binding 0, a uniform buffer |
/// | texture `i`, 0 to 7: 2D or cube | set 0, binding `1 + 2 * i` |
/// | its sampler, as a separate object | set 0, binding `2 + 2 * i` |
/// | output `i` | location `i`, four floats |
#[derive(Clone, Debug)]
pub struct Shader(Arc<Checked>);

#[derive(Debug)]
struct Checked {
    id: u64,
    life: Life,
    entry: CString,
    words: Vec<u32>,
    reads_uv: bool,
    interface: Interface,
}

/// What a pass must give a shader.
#[derive(Debug, Default)]
pub(super) struct Interface {
    pub outputs: usize,
    pub parameter_bytes: usize,
    /// For each texture that it samples, whether that is a cube.
    pub cubes: [Option<bool>; MAX_TEXTURES],
}

fn malformed(cause: &dyn std::error::Error) -> Error {
    let causes: Vec<String> = std::iter::successors(Some(cause), |it| it.source()).map(|it| it.to_string()).collect();
    error!(Parse, "the shader is not valid: {}", printable(&causes.join(": ")))
}

impl Shader {
    /// From the bytes of a SPIR-V module with one fragment entry point.
    pub fn from_spirv(bytes: &[u8]) -> Result<Self> {
        let is_spirv = bytes.starts_with(&0x0723_0203_u32.to_le_bytes()) && bytes.len().is_multiple_of(4);
        ensure!(is_spirv, Parse, "the shader is not SPIR-V, which is whole words that start with 0x07230203");
        let options = naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
        Self::new(bytes.len(), || naga::front::spv::parse_u8_slice(bytes, &options).map_err(|cause| malformed(&cause)))
    }

    /// From WGSL text with one fragment entry point.
    pub fn from_wgsl(source: &str) -> Result<Self> {
        let source = source.trim_start_matches('\u{feff}');
        let explain = |cause: naga::front::wgsl::ParseError| {
            let line = cause.location(source).map_or(1, |location| location.line_number);
            error!(Parse, "the shader is not valid: line {line}: {}", printable(cause.message()))
        };
        Self::new(source.len(), || naga::front::wgsl::parse_str(source).map_err(explain))
    }

    fn new(size: usize, parse: impl FnOnce() -> Result<Module>) -> Result<Self> {
        ensure!(size <= MAX_BYTES, Limit, "the shader has {size} bytes; the limit is {MAX_BYTES}");
        // naga asserts some of SPIR-V's rules.
        let checked = catch_unwind(AssertUnwindSafe(|| check(&parse()?)));
        Ok(Self(Arc::new(checked.map_err(|_| error!(Parse, "the shader is not valid: its structure is broken"))??)))
    }

    pub(super) fn id(&self) -> u64 {
        self.0.id
    }

    pub(super) fn watch(&self) -> Watch {
        self.0.life.watch()
    }

    pub(super) fn interface(&self) -> &Interface {
        &self.0.interface
    }

    pub(super) fn stages(&self) -> [Stage<'_>; 2] {
        let vertex = if self.0.reads_uv { shaders::COVER } else { shaders::COVER_WITHOUT_UV };
        [vertex, Stage { entry: &self.0.entry, words: &self.0.words }]
    }
}

fn check(module: &Module) -> Result<Checked> {
    let stage = naga::ShaderStage::Fragment;
    let fragments: Vec<_> = module.entry_points.iter().enumerate().filter(|(_, it)| it.stage == stage).collect();
    let &[(number, entry)] = fragments.as_slice() else {
        return Err(error!(Mismatch, "the shader has {} fragment entry points; it needs one", fragments.len()));
    };
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module);
    let info = info.map_err(|cause| malformed(&cause))?;

    let function = &entry.function;
    let inputs: Vec<_> = function.arguments.iter().flat_map(|it| locations(module, it.ty, &it.binding)).collect();
    let reads_uv = inputs == [(0, Some(VectorSize::Bi))];
    ensure!(reads_uv || inputs.is_empty(), Mismatch, "the shader's only input can be uv: two floats at location 0");
    let outputs: Vec<_> = function.result.iter().flat_map(|it| locations(module, it.ty, &it.binding)).collect();
    let in_order = outputs.iter().all(|&(at, size)| (at as usize) < outputs.len() && size == Some(VectorSize::Quad));
    ensure!(in_order, Mismatch, "the shader's outputs must be four floats each, at locations 0, 1, 2 and so on");
    let interface = Interface { outputs: outputs.len(), ..bindings(module, &info, number)? };

    static NEXT: AtomicU64 = AtomicU64::new(1);
    let name = CString::new(entry.name.as_str()).map_err(|cause| malformed(&cause))?;
    let words = write(module, &info, &entry.name)?;
    Ok(Checked {
        id: NEXT.fetch_add(1, Ordering::Relaxed),
        life: Life::default(),
        entry: name,
        words,
        reads_uv,
        interface,
    })
}

/// The location of an input or output, or of each of its members, with its size if it is a vector of floats.
fn locations(module: &Module, ty: Handle<Type>, binding: &Option<Binding>) -> Vec<(u32, Option<VectorSize>)> {
    match (binding, &module.types[ty].inner) {
        (Some(Binding::Location { location, .. }), TypeInner::Vector { size, scalar: Scalar::F32 }) => {
            vec![(*location, Some(*size))]
        }
        (Some(Binding::Location { location, .. }), _) => vec![(*location, None)],
        (None, TypeInner::Struct { members, .. }) => {
            members.iter().flat_map(|member| locations(module, member.ty, &member.binding)).collect()
        }
        _ => Vec::new(),
    }
}

fn bindings(module: &Module, info: &ModuleInfo, entry: usize) -> Result<Interface> {
    let mut interface = Interface::default();
    for (handle, global) in module.global_variables.iter() {
        let Some(place) = global.binding.filter(|_| !info.get_entry_point(entry)[handle].is_empty()) else { continue };
        let at = place.binding as usize;
        let inner = &module.types[global.ty].inner;
        let fits = match *inner {
            _ if place.group != 0 || at > 2 * MAX_TEXTURES => false,
            _ if at == 0 => {
                interface.parameter_bytes = inner.size(module.to_ctx()) as usize;
                global.space == AddressSpace::Uniform && interface.parameter_bytes <= MAX_PARAMETER_BYTES as usize
            }
            TypeInner::Sampler { comparison: false } => at.is_multiple_of(2),
            TypeInner::Image {
                dim: dim @ (ImageDimension::D2 | ImageDimension::Cube),
                arrayed: false,
                class: ImageClass::Sampled { kind: naga::ScalarKind::Float, multi: false },
            } if at % 2 == 1 => {
                interface.cubes[at / 2] = Some(dim == ImageDimension::Cube);
                true
            }
            _ => false,
        };
        ensure!(
            fits,
            Mismatch,
            "the shader's set {}, binding {at} does not fit a pass: set 0 has a uniform buffer of up to \
             {MAX_PARAMETER_BYTES} bytes at binding 0, then {MAX_TEXTURES} pairs of a 2D or cube float texture and a sampler",
            place.group
        );
    }
    Ok(interface)
}

/// SPIR-V that checks its array and image accesses, and needs no optional feature of a device.
fn write(module: &Module, info: &ModuleInfo, entry: &str) -> Result<Vec<u32>> {
    use spv::Capability::{DerivativeControl, ImageQuery, Matrix, Shader};
    let stage = naga::ShaderStage::Fragment;
    let clamp = BoundsCheckPolicy::Restrict;
    let specialized =
        naga::back::pipeline_constants::process_overrides(module, info, Some((stage, entry)), &Default::default());
    let (module, info) = specialized.map_err(|cause| malformed(&cause))?;
    let options = spv::Options {
        flags: spv::WriterFlags::empty(),
        capabilities: Some([Shader, Matrix, ImageQuery, DerivativeControl].into_iter().collect()),
        bounds_check_policies: BoundsCheckPolicies {
            index: clamp,
            buffer: clamp,
            image_load: clamp,
            binding_array: clamp,
        },
        ..Default::default()
    };
    let only = spv::PipelineOptions { shader_stage: stage, entry_point: entry.to_owned() };
    spv::write_vec(&module, &info, &options, Some(&only)).map_err(|cause| malformed(&cause))
}
