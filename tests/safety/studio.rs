//! Small textured models, and what they look like.

use meshlane::io::{Model, encode_png};
use meshlane::scene::Image;

use crate::support::*;

pub const MAPPED: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";

pub fn obj(library: &str) -> String {
    format!("mtllib {library}\nusemtl m\n{MAPPED}")
}

pub fn mtl(image: &str) -> String {
    format!("newmtl m\nKd 1 1 1\nmap_Kd {image}\n")
}

pub fn png(red: u8) -> Vec<u8> {
    encode_png(&Image::new(1, 1, vec![red, 0, 0, 255]).unwrap()).unwrap()
}

/// A glTF triangle whose material has an image from this file.
pub fn gltf_with_image(uri: &str) -> String {
    let mut document = gltf_triangle();
    document["accessors"]
        .as_array_mut()
        .unwrap()
        .push(serde_json::json!({"bufferView": 0, "componentType": 5126, "type": "VEC2", "count": 3}));
    document["meshes"][0]["primitives"][0] =
        serde_json::json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0});
    document["bufferViews"][0]["byteStride"] = 12.into();
    document["materials"] = serde_json::json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    document["textures"] = serde_json::json!([{"source": 0}]);
    document["images"] = serde_json::json!([{"uri": uri}]);
    document.to_string()
}

/// The red of the first part's texture.
pub fn red_of(model: &Model) -> Option<u8> {
    let material = model.parts()[0].material(Default::default())?;
    let [image, ..] = model.material(material).unwrap().1;
    Some(meshlane::io::decode_image(&image?).unwrap().pixels()[0])
}

impl Folder {
    /// `NAME.obj`, `NAME.mtl` and `NAME.png`.
    pub fn save_textured(&self, name: &str, red: u8) {
        let stem = name.rsplit('/').next().unwrap();
        self.save(&format!("{name}.obj"), obj(&format!("{stem}.mtl")));
        self.save(&format!("{name}.mtl"), mtl(&format!("{stem}.png")));
        self.save(&format!("{name}.png"), png(red));
    }

    pub fn link(&self, name: &str, target: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    pub fn red(&self, name: &str) -> Option<u8> {
        red_of(&self.model(name))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.bytes(name)).into_owned()
    }
}
