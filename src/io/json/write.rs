//! Writing what `BufferGeometryLoader` reads.

use std::io::Write;

use serde_json::{Value, json};

use super::{ARRAY_TYPES, DYNAMIC_DRAW_USAGE, PRIMITIVE_KEY, PRIMITIVES, materials};
use crate::Result;
use crate::buffer::{Attribute, Format, IndexSlice};
use crate::geometry::{Geometry, POSITION};
use crate::io::text::{push_integer, push_shifted};
use crate::model::Model;
use crate::model::merge::Shifts;
use crate::warning::{WarningKind, Warnings};

pub(in crate::io) fn write(model: &Model, output: &mut dyn Write, warnings: &mut Warnings) -> Result<()> {
    // Positions are written with all their digits, unless they are words in a buffer or other arrays repeat them.
    let takes_shifts = model.parts.iter().map(|part| &part.geometry).all(|geometry| {
        let is_plain =
            |positions: &Attribute| positions.format() == Format::F32 && positions.interleaved_buffer().is_none();
        geometry.attribute(POSITION).is_some_and(is_plain)
            && (geometry.morph_relative() || geometry.morph_targets().is_empty())
    });
    let (merged, shifts) = model.merged(takes_shifts, warnings)?;
    let geometry = &merged.geometry;
    let mut head = json!({
        "metadata": {"version": 4.7, "type": "BufferGeometry", "generator": "meshlane"},
        "type": if geometry.is_instanced() { "InstancedBufferGeometry" } else { "BufferGeometry" },
    });
    if let [part] = &model.parts[..]
        && !part.name.is_empty()
    {
        head["name"] = part.name.as_str().into();
    }
    let mut user_data = model.user_data.clone();
    if let Some((name, _)) = PRIMITIVES.iter().find(|entry| entry.1 == geometry.primitive()) {
        user_data.insert(PRIMITIVE_KEY.into(), (*name).into());
    }
    let described = materials::describe(model, &merged, warnings);
    if geometry.is_instanced() {
        head["isInstancedBufferGeometry"] = true.into();
        head["instanceCount"] = geometry.instance_count().into();
    }
    let mut writer = Writer { output, warnings, shared: Vec::new(), shifts: &shifts };
    if let Some(described) = described {
        writer.open(&head, "userData")?;
        writer.open(&user_data.into(), materials::KEY)?;
        writer.list(["[", "]},\"data\":"], described, |writer, material| writer.text(&json!(material).to_string()))?;
    } else {
        if !user_data.is_empty() {
            head["userData"] = user_data.into();
        }
        writer.open(&head, "data")?;
    }
    writer.data(geometry)?;
    writer.text("}\n")
}

/// Arrays go straight to the output; only what describes them passes through `serde_json`.
struct Writer<'a> {
    output: &'a mut dyn Write,
    warnings: &'a mut Warnings,
    /// An attribute of each interleaved buffer so far.
    shared: Vec<&'a Attribute>,
    shifts: &'a Shifts,
}

fn array_type(format: Format) -> Option<&'static str> {
    ARRAY_TYPES.iter().find(|entry| entry.1 == format || entry.2 == Some(format)).map(|entry| entry.0)
}

impl<'a> Writer<'a> {
    fn text(&mut self, text: &str) -> Result<()> {
        Ok(self.output.write_all(text.as_bytes())?)
    }

    /// Writes an object but for its closing brace, and then one more key.
    fn open(&mut self, object: &Value, key: &str) -> Result<()> {
        let text = object.to_string();
        let comma = if text == "{}" { "" } else { "," };
        self.text(&format!("{}{comma}\"{key}\":", &text[..text.len() - 1]))
    }

    fn list<T>(
        &mut self,
        brackets: [&str; 2],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.text(brackets[0])?;
        for (number, item) in items.into_iter().enumerate() {
            self.text(if number == 0 { "" } else { "," })?;
            write(self, item)?;
        }
        self.text(brackets[1])
    }

    fn numbers(&mut self, len: usize, mut push: impl FnMut(&mut Vec<u8>, usize)) -> Result<()> {
        const BATCH: usize = 1024;
        let mut text = Vec::new();
        self.list(["[", "]"], (0..len).step_by(BATCH), |writer, start| {
            text.clear();
            for at in start..len.min(start + BATCH) {
                text.push(b',');
                push(&mut text, at);
            }
            Ok(writer.output.write_all(&text[1..])?)
        })
    }

    fn data(&mut self, geometry: &'a Geometry) -> Result<()> {
        self.list(["{\"attributes\":{", "}"], geometry.attributes().iter(), |writer, (name, attribute)| {
            writer.text(&format!("{}:", json!(name)))?;
            writer.attribute(attribute, "", Some(writer.shifts).filter(|shifts| name == POSITION && !shifts.is_empty()))
        })?;
        if let Some(index) = geometry.index().map(|index| index.as_slice()) {
            let array_type = if matches!(index, IndexSlice::U16(_)) { "Uint16Array" } else { "Uint32Array" };
            self.text(&format!(",\"index\":{{\"type\":\"{array_type}\",\"array\":"))?;
            self.numbers(index.len(), |text, slot| push_integer(text, index.at(slot)))?;
            self.text("}")?;
        }
        self.morph_targets(geometry)?;
        if !geometry.groups().is_empty() {
            self.list([",\"groups\":[", "]"], geometry.groups(), |writer, group| {
                // three.js reads the null that stands for "the rest" as nothing.
                let count = group.count.min(geometry.stream_len().saturating_sub(group.start));
                writer
                    .text(&json!({"start": group.start, "count": count, "materialIndex": group.material.0}).to_string())
            })?;
        }
        self.shared_buffers()?;
        self.text("}")
    }

    fn morph_targets(&mut self, geometry: &'a Geometry) -> Result<()> {
        let targets = geometry.morph_targets();
        let Some(first) = targets.first() else { return Ok(()) };
        let in_all = |name: &&str| targets.iter().all(|target| target.attributes.get(name).is_some());
        let names: Vec<_> = first.attributes.iter().map(|entry| entry.0).filter(in_all).collect();
        if targets.iter().any(|target| target.attributes.iter().len() > names.len()) {
            self.warnings.dropped("attributes that only some morph targets have", "three.js JSON");
        }
        self.list([",\"morphAttributes\":{", "}"], names, |writer, name| {
            writer.text(&format!("{}:", json!(name)))?;
            let named = targets.iter().filter_map(|target| Some((target.attributes.get(name)?, &target.name)));
            writer.list(["[", "]"], named, |writer, (attribute, name)| writer.attribute(attribute, name, None))
        })?;
        self.text(&format!(",\"morphTargetsRelative\":{}", geometry.morph_relative()))
    }

    fn attribute(&mut self, attribute: &'a Attribute, name: &str, shifts: Option<&Shifts>) -> Result<()> {
        let format = attribute.format();
        let size = attribute.components();
        let view = attribute.try_view()?;
        let mut head = json!({"itemSize": size, "normalized": format.is_normalized()});
        if !name.is_empty() {
            head["name"] = name.into();
        }
        if let Some(buffer) = attribute.interleaved_buffer() {
            let is_whole_words = view.bytes().len().is_multiple_of(4);
            if is_whole_words
                && array_type(buffer.format()) == array_type(format)
                && buffer.divisor() == attribute.divisor()
            {
                let number = self.shared.iter().position(|other| other.id() == attribute.id()).unwrap_or_else(|| {
                    self.shared.push(attribute);
                    self.shared.len() - 1
                });
                head["isInterleavedBufferAttribute"] = true.into();
                head["data"] = format!("interleaved{number}").into();
                head["offset"] = attribute.offset().into();
                return self.text(&head.to_string());
            }
            self.warnings.add(
                WarningKind::Approximated,
                "three.js cannot hold the layout of an interleaved buffer, so its attributes are apart",
            );
        }
        head["type"] = array_type(format).unwrap_or("Float32Array").into();
        if attribute.is_dynamic() {
            head["usage"] = DYNAMIC_DRAW_USAGE.into();
        }
        if attribute.is_instanced() {
            head["isInstancedBufferAttribute"] = true.into();
            head["meshPerAttribute"] = attribute.divisor().into();
        }
        self.open(&head, "array")?;
        let plain = ARRAY_TYPES.iter().find(|entry| entry.2 == Some(format)).map_or(format, |entry| entry.1);
        let items = view.stream().with_format(plain)?;
        let mut all_finite = true;
        self.numbers(attribute.len() * size, |text, at| match items.get_f64(at / size, at % size) {
            value if !format.is_float() => push_integer(text, value as i64),
            value if value.is_finite() => {
                push_shifted(text, shifts.map_or(0.0, |shifts| shifts.at(at / size)[at % size]), value as f32);
            }
            _ => {
                text.extend_from_slice(b"null");
                all_finite = false;
            }
        })?;
        if !all_finite {
            self.warnings.add(WarningKind::Approximated, "JSON has no NaN or infinity, so they are written as null");
        }
        self.text("}")
    }

    fn shared_buffers(&mut self) -> Result<()> {
        let shared = std::mem::take(&mut self.shared);
        if shared.is_empty() {
            return Ok(());
        }
        self.list([",\"interleavedBuffers\":{", "}"], shared.iter().enumerate(), |writer, (number, attribute)| {
            let name = format!("interleaved{number}");
            let stride = attribute.interleaved_buffer().map(|buffer| buffer.stride());
            let mut entry =
                json!({"uuid": name, "buffer": name, "type": array_type(attribute.format()), "stride": stride});
            if attribute.is_instanced() {
                entry["isInstancedInterleavedBuffer"] = true.into();
                entry["meshPerAttribute"] = attribute.divisor().into();
            }
            writer.text(&format!("\"{name}\":{entry}"))
        })?;
        self.list([",\"arrayBuffers\":{", "}"], shared.iter().enumerate(), |writer, (number, attribute)| {
            writer.text(&format!("\"interleaved{number}\":"))?;
            let view = attribute.view();
            let words = view.bytes().as_chunks::<4>().0;
            writer.numbers(words.len(), |text, at| push_integer(text, u32::from_le_bytes(words[at])))
        })
    }
}
