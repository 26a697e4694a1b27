//! Small FBX files, as text.

use std::fmt::Write;

const TICKS_A_SECOND: f64 = 46_186_158_000.0;

pub const LEAF: &str = "Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }\n";
/// Wound outwards.
pub const TETRAHEDRON: &str =
    "Vertices: *12 { a: 0,0,0,1,0,0,0,2,0,0,0,3 }\nPolygonVertexIndex: *12 { a: 0,2,-2,0,1,-4,0,3,-3,1,2,-4 }\n";

#[derive(Clone, Copy)]
pub enum Keys {
    Step = 0x2,
    Linear = 0x4,
    /// With flat tangents.
    Cubic = 0x408,
}

pub struct Fbx {
    pub version: u32,
    pub settings: String,
    objects: String,
    connections: String,
    last: u32,
    layer: u32,
}

pub fn property(name: &str, kind: &str, value: impl std::fmt::Display) -> String {
    format!("P: \"{name}\", \"{kind}\", \"\", \"A\",{value}\n")
}

pub fn vector(name: &str, value: &str) -> String {
    property(name, "Vector", value)
}

fn list(name: &str, values: impl ExactSizeIterator<Item = f64>) -> String {
    let count = values.len();
    format!("{name}: *{count} {{ a: {} }}\n", Vec::from_iter(values.map(|value| value.to_string())).join(","))
}

fn ticks(seconds: f64) -> f64 {
    (seconds * TICKS_A_SECOND).round()
}

impl Fbx {
    /// In metres, with y up.
    pub fn new() -> Self {
        let mut fbx = Self {
            version: 7400,
            settings: String::new(),
            objects: String::new(),
            connections: String::new(),
            last: 100,
            layer: 0,
        };
        fbx.axes([(1, 1), (2, 1), (0, 1)], 100.0);
        fbx
    }

    /// The axis and the sign of up, front and right.
    pub fn axes(&mut self, axes: [(u32, i32); 3], centimetres: f64) {
        self.settings = property("UnitScaleFactor", "double", centimetres);
        for (name, (axis, sign)) in ["UpAxis", "FrontAxis", "CoordAxis"].into_iter().zip(axes) {
            self.settings += &(property(name, "int", axis) + &property(&format!("{name}Sign"), "int", sign));
        }
    }

    /// `kind` is the object's type, its name and its subtype, with a colon between each two.
    pub fn object(&mut self, kind: &str, parent: u32, properties: &str, body: &str) -> u32 {
        let [kind, name, subtype] = kind.split(':').collect::<Vec<_>>()[..] else { panic!("{kind}") };
        self.last += 1;
        let id = self.last;
        writeln!(
            self.objects,
            "{kind}: {id}, \"{kind}::{name}\", \"{subtype}\" {{\nProperties70: {{\n{properties}}}\n{body}}}"
        )
        .unwrap();
        if parent != u32::MAX {
            self.connect(id, parent, "");
        }
        id
    }

    pub fn connect(&mut self, from: u32, to: u32, slot: &str) {
        match slot {
            "" => writeln!(self.connections, "C: \"OO\",{from},{to}").unwrap(),
            _ => writeln!(self.connections, "C: \"OP\",{from},{to}, \"{slot}\"").unwrap(),
        }
    }

    pub fn node(&mut self, name: &str, parent: u32, properties: &str) -> u32 {
        self.object(&format!("Model:{name}:Null"), parent, properties, "")
    }

    /// The node and its geometry.
    pub fn mesh(&mut self, name: &str, parent: u32, properties: &str, geometry: &str) -> (u32, u32) {
        let node = self.object(&format!("Model:{name}:Mesh"), parent, properties, "");
        (node, self.object(&format!("Geometry:{name}:Mesh"), node, "", geometry))
    }

    /// A channel of shapes that move the third vertex, each with its full weight.
    pub fn blend(&mut self, geometry: u32, shapes: &[(f64, &str)]) -> u32 {
        let deformer = self.object("Deformer:shapes:BlendShape", geometry, "", "");
        let weights = list("FullWeights", shapes.iter().map(|shape| shape.0));
        let channel =
            self.object("Deformer:curl:BlendShapeChannel", deformer, &property("DeformPercent", "Number", 0), &weights);
        for (_, offset) in shapes {
            self.object(
                "Geometry:curl:Shape",
                channel,
                "",
                &format!("Indexes: *1 {{ a: 2 }}\nVertices: *3 {{ a: {offset} }}\n"),
            );
        }
        channel
    }

    pub fn take(&mut self, start: f64, stop: f64) {
        let range = property("LocalStart", "KTime", ticks(start)) + &property("LocalStop", "KTime", ticks(stop));
        let stack = self.object("AnimationStack:move:", u32::MAX, &range, "");
        self.layer = self.object("AnimationLayer:base:", stack, "", "");
    }

    /// Gives the same keys to each of `components`. `more` goes into the curve.
    pub fn animate(
        &mut self,
        (target, slot): (u32, &str),
        components: &[&str],
        kind: Keys,
        keys: &[(f64, f64)],
        more: &str,
    ) {
        let rest = i32::from(slot == "Lcl Scaling");
        let names = if slot.starts_with("Lcl") { &["X", "Y", "Z"] } else { components };
        let defaults = String::from_iter(names.iter().map(|name| property(&format!("d|{name}"), "Number", rest)));
        let value = self.object("AnimationCurveNode:value:", self.layer, &defaults, "");
        self.connect(value, target, slot);
        let body = [
            list("KeyTime", keys.iter().map(|key| ticks(key.0))),
            list("KeyValueFloat", keys.iter().map(|key| key.1)),
            format!("KeyAttrFlags: *1 {{ a: {} }}\nKeyAttrDataFloat: *4 {{ a: 0,0,218434821,0 }}\n", kind as u32),
            format!("KeyAttrRefCount: *1 {{ a: {} }}\n{more}", keys.len()),
        ];
        for component in components {
            let curve = self.object("AnimationCurve::", u32::MAX, "", &body.concat());
            self.connect(curve, value, &format!("d|{component}"));
        }
    }

    pub fn text(&self) -> String {
        let Self { version, settings, objects, connections, .. } = self;
        let minor = version / 100 % 10;
        format!(
            "; FBX 7.{minor}.0 project file\nFBXHeaderExtension: {{\nFBXHeaderVersion: 1003\nFBXVersion: {version}\n}}\n\
             GlobalSettings: {{\nVersion: 1000\nProperties70: {{\n{settings}}}\n}}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }
}
