//! The document, as the specification defines it.
//!
//! Fractions are kept as `Number`s, so that what is passed through is written as it was read.

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::json::{Id, Member, Rest, Semantics, Size, Text, leaves, object};
use super::list::List;

pub(super) type Numbers = List<Number>;

object!(Root {
    asset: Asset = "asset",
    extensions_used: List<Text> = "extensionsUsed",
    extensions_required: List<Text> = "extensionsRequired",
    scene: Option<Id> = "scene",
    scenes: List<Scene> = "scenes",
    nodes: List<Node> = "nodes",
    cameras: List<Value> = "cameras",
    skins: List<Skin> = "skins",
    animations: List<Animation> = "animations",
    meshes: List<Mesh> = "meshes",
    materials: List<Material> = "materials",
    textures: List<Texture> = "textures",
    samplers: List<Sampler> = "samplers",
    images: List<Image> = "images",
    accessors: List<Accessor> = "accessors",
    buffer_views: List<BufferView> = "bufferViews",
    buffers: List<Buffer> = "buffers",
});

object!(Asset {} lenient {
    version: Option<Text> = "version",
    generator: Option<Text> = "generator",
    copyright: Option<Text> = "copyright",
});

object!(Scene {
    nodes: List<Id> = "nodes",
});

object!(Node {
    children: List<Id> = "children",
    mesh: Option<Id> = "mesh",
    skin: Option<Id> = "skin",
    matrix: Numbers = "matrix",
    translation: Numbers = "translation",
    rotation: Numbers = "rotation",
    scale: Numbers = "scale",
} lenient {
    name: Option<Text> = "name",
    camera: Option<Id> = "camera",
    weights: Numbers = "weights",
});

object!(Skin {
    joints: List<Id> = "joints",
    inverse_bind_matrices: Option<Id> = "inverseBindMatrices",
} lenient {
    name: Option<Text> = "name",
});

object!(Animation {
    channels: List<Channel> = "channels",
    samplers: List<Keyframes> = "samplers",
} lenient {
    name: Option<Text> = "name",
});

object!(Channel {
    target: Target = "target",
} lenient {
    sampler: Option<Id> = "sampler",
});

object!(Target {} lenient {
    node: Option<Id> = "node",
    path: Option<Text> = "path",
});

object!(
    /// An animation's sampler.
    Keyframes {} lenient {
        input: Option<Id> = "input",
        output: Option<Id> = "output",
        interpolation: Option<Text> = "interpolation",
    }
);

object!(Mesh {
    primitives: List<Primitive> = "primitives",
} lenient {
    name: Option<Text> = "name",
    weights: Numbers = "weights",
});

object!(Primitive {
    attributes: Semantics = "attributes",
    indices: Option<Id> = "indices",
    material: Option<Id> = "material",
    mode: Option<Id> = "mode",
    targets: List<Semantics> = "targets",
});

object!(Material {
    metal: Option<Box<MetallicRoughness>> = "pbrMetallicRoughness",
    emissive_factor: Numbers = "emissiveFactor",
} lenient {
    name: Option<Text> = "name",
    normal_texture: Option<Box<Slot>> = "normalTexture",
    occlusion_texture: Option<Box<Slot>> = "occlusionTexture",
    emissive_texture: Option<Box<Slot>> = "emissiveTexture",
    alpha_mode: Option<Text> = "alphaMode",
    alpha_cutoff: Option<Number> = "alphaCutoff",
    double_sided: Option<bool> = "doubleSided",
});

object!(MetallicRoughness {
    base_color_factor: Numbers = "baseColorFactor",
} lenient {
    metallic_factor: Option<Number> = "metallicFactor",
    roughness_factor: Option<Number> = "roughnessFactor",
    base_color_texture: Option<Box<Slot>> = "baseColorTexture",
    metallic_roughness_texture: Option<Box<Slot>> = "metallicRoughnessTexture",
});

object!(
    /// `KHR_materials_pbrSpecularGlossiness`.
    SpecularGlossiness {} lenient {
        diffuse_factor: Numbers = "diffuseFactor",
        diffuse_texture: Option<Box<Slot>> = "diffuseTexture",
        glossiness_factor: Option<Number> = "glossinessFactor",
    }
);

object!(
    /// A material's use of a texture.
    Slot {} lenient {
        index: Option<Id> = "index",
        tex_coord: Option<Id> = "texCoord",
        scale: Option<Number> = "scale",
        strength: Option<Number> = "strength",
    }
);

object!(
    /// `KHR_texture_transform`.
    TextureTransform {} lenient {
        offset: Numbers = "offset",
        rotation: Option<Number> = "rotation",
        scale: Numbers = "scale",
        tex_coord: Option<Id> = "texCoord",
    }
);

object!(Texture {} lenient {
    sampler: Option<Id> = "sampler",
    source: Option<Id> = "source",
});

object!(Sampler {} lenient {
    mag_filter: Option<Id> = "magFilter",
    min_filter: Option<Id> = "minFilter",
    wrap_s: Option<Id> = "wrapS",
    wrap_t: Option<Id> = "wrapT",
});

object!(Image {} lenient {
    name: Option<Text> = "name",
    uri: Option<Text> = "uri",
    mime_type: Option<Text> = "mimeType",
    buffer_view: Option<Id> = "bufferView",
});

object!(Accessor {
    buffer_view: Option<Id> = "bufferView",
    byte_offset: Option<Size> = "byteOffset",
    component_type: Option<Id> = "componentType",
    count: Option<Size> = "count",
    shape: Option<Shape> = "type",
    sparse: Option<Box<Sparse>> = "sparse",
} lenient {
    name: Option<Text> = "name",
    normalized: Option<bool> = "normalized",
    min: Numbers = "min",
    max: Numbers = "max",
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Shape {
    Scalar,
    Vec2,
    Vec3,
    Vec4,
    Mat2,
    Mat3,
    Mat4,
}

leaves!(Shape);

object!(Sparse {
    count: Option<Size> = "count",
    indices: SparseArray = "indices",
    values: SparseArray = "values",
});

object!(SparseArray {
    buffer_view: Option<Id> = "bufferView",
    byte_offset: Option<Size> = "byteOffset",
    component_type: Option<Id> = "componentType",
});

object!(BufferView {
    buffer: Option<Id> = "buffer",
    byte_offset: Option<Size> = "byteOffset",
    byte_length: Option<Size> = "byteLength",
    byte_stride: Option<Size> = "byteStride",
} lenient {
    target: Option<Id> = "target",
});

object!(
    /// `EXT_meshopt_compression`, on a buffer view.
    Meshopt {
        buffer: Option<Id> = "buffer",
        byte_offset: Option<Size> = "byteOffset",
        byte_length: Option<Size> = "byteLength",
        byte_stride: Option<Size> = "byteStride",
        count: Option<Size> = "count",
        mode: Option<Text> = "mode",
        filter: Option<Text> = "filter",
    }
);

object!(Buffer {
    byte_length: Option<Size> = "byteLength",
    uri: Option<Text> = "uri",
});

impl Root {
    pub fn uses(&self, extension: &str) -> bool {
        self.extensions_used.iter().any(|name| &**name == extension)
    }

    pub fn requires(&self, extension: &str) -> bool {
        self.extensions_required.iter().any(|name| &**name == extension)
    }

    pub fn declare(&mut self, extension: &str) {
        if !self.uses(extension) {
            self.extensions_used.items().push(extension.into());
        }
    }

    pub fn require(&mut self, extension: &str) {
        self.declare(extension);
        if !self.requires(extension) {
            self.extensions_required.items().push(extension.into());
        }
    }

    pub fn undeclare(&mut self, extension: &str) {
        for names in [&mut self.extensions_used, &mut self.extensions_required] {
            names.items().retain(|name| &**name != extension);
        }
    }

    pub fn primitives_mut(&mut self) -> impl Iterator<Item = &mut Primitive> {
        self.meshes.iter_mut().flat_map(|mesh| mesh.primitives.iter_mut())
    }
}

impl Primitive {
    pub const TRIANGLES: Id = Id(4);

    pub fn mode(&self) -> Id {
        self.mode.unwrap_or(Self::TRIANGLES)
    }
}

impl Shape {
    pub fn components(self) -> usize {
        [1, 2, 3, 4, 4, 9, 16][self as usize]
    }

    pub fn of(components: usize) -> Option<Self> {
        use Shape::*;
        [Scalar, Vec2, Vec3, Vec4, Mat3, Mat4].into_iter().find(|shape| shape.components() == components)
    }
}

impl BufferView {
    pub const VERTICES: Id = Id(34962);
    pub const INDICES: Id = Id(34963);
}
