//! Small glTF documents for tests to read.

use base64::Engine;
use serde_json::{Value, json};

pub const SQUARE: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];

/// Collects accessors, and then becomes a document.
#[derive(Default)]
pub struct Document {
    data: Vec<u8>,
    accessors: Vec<Value>,
    views: Vec<Value>,
}

impl Document {
    fn add(&mut self, bytes: &[u8], component_type: u32, len: usize, components: usize) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(components - 1).unwrap_or(&"MAT4");
        let view = self.views.len();
        let count = len / components;
        self.views.push(json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len()}));
        self.accessors.push(json!({"bufferView": view, "componentType": component_type, "type": kind, "count": count}));
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        view
    }

    pub fn floats(&mut self, values: &[f32], components: usize) -> usize {
        let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let number = self.add(&bytes, 5126, values.len(), components);
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let extreme = |first| values.iter().copied().skip(first).step_by(components).reduce(pick);
            self.accessors[number][key] = (0..components).map(extreme).collect();
        }
        number
    }

    pub fn shorts(&mut self, values: &[u16], components: usize) -> usize {
        let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.add(&bytes, 5123, values.len(), components)
    }

    /// The text of a document with these members. Unless they say otherwise, its scene is one node with mesh 0.
    pub fn finish(self, members: Value) -> String {
        let uri =
            format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&self.data));
        let mut document = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{"byteLength": self.data.len(), "uri": uri}],
        });
        members.as_object().unwrap().iter().for_each(|(key, value)| document[key] = value.clone());
        document.to_string()
    }
}
