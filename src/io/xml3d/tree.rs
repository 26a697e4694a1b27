//! Groups and meshes, as the model's nodes and parts.

use std::rc::Rc;
use std::sync::Arc;

use glam::{DMat4, DVec4};

use super::Reader;
use super::document::Element;
use crate::buffer::arrays::{push, reserve};
use crate::error::ensure;
use crate::geometry::Geometry;
use crate::model::Part;
use crate::model::data::{MAX_PARTS, ModelNode};
use crate::warning::WarningKind;
use crate::xml3d::{Entries, MeshType};
use crate::{ErrorKind, Result};

const DRAWN: [&str; 4] = ["xml3d", "group", "mesh", "model"];

/// Elements that are used only where something refers to them.
const DEFINITIONS: [&str; 6] = ["defs", "data", "asset", "material", "shader", "transform"];

/// What an element takes from those around it.
#[derive(Clone, Default)]
pub(super) struct Setting {
    pub node: Option<usize>,
    pub material: Option<Rc<Element>>,
}

pub(super) fn is_hidden(element: &Element) -> bool {
    let says = |value: Option<&str>, word: &str| value.is_some_and(|value| value.eq_ignore_ascii_case(word));
    says(element.get("visible"), "false") || says(element.style("display"), "none")
}

/// The `<xml3d>` elements of a web page.
fn scenes<'a>(element: &'a Element, found: &mut Vec<&'a Element>) {
    if element.is(&["xml3d"]) {
        found.push(element);
    } else {
        element.children.iter().for_each(|child| scenes(child, found));
    }
}

impl Reader<'_, '_> {
    pub(super) fn draw_document(&mut self, root: &Element) -> Result<()> {
        let mut roots = Vec::new();
        if root.is(&DRAWN) || root.is(&DEFINITIONS) {
            roots.push(root);
        } else {
            scenes(root, &mut roots);
        }
        ensure!(!roots.is_empty(), Parse, "{root}: this is not XML3D; it needs an <xml3d> or a <mesh>");
        roots.into_iter().try_for_each(|root| self.draw(root, &Setting::default()))?;
        if self.model.parts.is_empty() {
            self.model.warnings.add(
                WarningKind::Empty,
                "nothing is drawn: there is no visible <mesh> or <model> outside the definitions",
            );
        }
        Ok(())
    }

    fn draw(&mut self, element: &Element, around: &Setting) -> Result<()> {
        match element.tag.as_str() {
            _ if element.is(&DEFINITIONS) => Ok(()),
            _ if !element.is(&DRAWN) => {
                self.skip(element);
                Ok(())
            }
            "group" | "mesh" | "model" if is_hidden(element) => {
                self.warn(element, "it is hidden, so it is left out");
                Ok(())
            }
            "model" => self.draw_asset(&[element], around),
            "mesh" => {
                let entries = self.entries(element)?;
                self.draw_mesh(&[element], &entries, around)
            }
            _ => self.within(element, |reader| {
                // The style of an <xml3d> places its canvas on the page.
                let inside = if element.is(&["group"]) { reader.place(element, around)? } else { around.clone() };
                element.children.iter().try_for_each(|child| reader.draw(child, &inside))
            }),
        }
    }

    pub(super) fn material(&mut self, element: &Element) -> Result<Option<Rc<Element>>> {
        let attribute = if element.get("material").is_some() { "material" } else { "shader" };
        self.documents.follow(element, attribute, &["material", "shader"])
    }

    fn place(&mut self, element: &Element, around: &Setting) -> Result<Setting> {
        let matrix = self.matrix(element)?;
        let material = self.material(element)?;
        self.add_node(element, matrix.unwrap_or_default(), material, around)
    }

    pub(super) fn add_node(
        &mut self,
        element: &Element,
        matrix: DMat4,
        material: Option<Rc<Element>>,
        around: &Setting,
    ) -> Result<Setting> {
        let nodes = &mut self.model.nodes;
        ensure!(nodes.len() < MAX_PARTS, Limit, "there are more than the limit of {MAX_PARTS} groups and meshes");
        ensure!(matrix.as_mat4().is_finite(), Argument, "its transform is too large for single precision");
        ensure!(matrix.row(3) == DVec4::W, Unsupported, "its transform has perspective; matrices are column-major");
        let name = element.get("id").or(element.get("name")).unwrap_or_default().to_owned();
        push(nodes, ModelNode { name, parent: around.node, matrix, ..ModelNode::default() })?;
        Ok(Setting { node: Some(nodes.len() - 1), material: material.or_else(|| around.material.clone()) })
    }

    /// Draws a `<mesh>`, or an `<assetmesh>` and those that override it. The last to say a thing decides it.
    pub(super) fn draw_mesh(&mut self, elements: &[&Element], entries: &Entries, around: &Setting) -> Result<()> {
        let mut mesh_type = MeshType::default();
        let mut matrix = DMat4::IDENTITY;
        let mut material = None;
        for element in elements {
            self.within(element, |reader| {
                mesh_type = element.get("type").map_or(Ok(mesh_type), str::parse)?;
                matrix = reader.matrix(element)?.unwrap_or(matrix);
                material = reader.material(element)?.or(material.take());
                Ok(())
            })?;
        }
        self.within(elements[0], |reader| {
            reader.spend(entries.iter().len())?;
            let geometry = reader.geometry(elements[0], entries, mesh_type)?;
            let own = reader.add_node(elements[0], matrix, material, around)?;
            let surface = reader.surface(own.material.as_deref(), &entries.uniforms())?;
            let parts = &mut reader.model.parts;
            let nodes = &mut reader.model.nodes;
            reserve(parts, 1)?;
            reader.parts.try_reserve(1)?;
            if let Some(node) = nodes.last_mut() {
                let part = reader.parts.entry((Arc::as_ptr(&geometry), surface)).or_insert_with(|| {
                    parts.push(Part { surfaces: vec![Some(surface)], ..Part::new(&node.name, geometry) });
                    parts.len() - 1
                });
                node.parts.push(*part);
            }
            Ok(())
        })
    }

    fn geometry(&mut self, mesh: &Element, entries: &Entries, mesh_type: MeshType) -> Result<Arc<Geometry>> {
        let shaping = entries.iter().filter(|(name, entry)| entries.shapes_geometry(name, entry)).map(|pair| pair.1);
        let key = (entries.resolve(mesh_type)?, shaping.clone().map(|entry| entry.identity()).collect());
        if let Some(known) = self.geometries.get(&key) {
            return Ok(known.clone());
        }
        for numbers in shaping.filter_map(|entry| entry.as_numbers()) {
            self.budget.spend(numbers.len() + 64, 4 * numbers.components())?;
        }
        let geometry = entries.geometry_with_warnings(key.0, &mut |warning| self.warn(mesh, warning));
        let geometry = geometry.map_err(|error| match error.kind() {
            ErrorKind::Missing if self.skipped_xflow => error.within("Xflow's compute and filter are not supported"),
            _ => error,
        })?;
        self.geometries.try_reserve(1)?;
        Ok(self.geometries.entry(key).or_insert(geometry.into()).clone())
    }
}
