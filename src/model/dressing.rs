//! Reading and changing a model's materials, and what its parts wear and follow.

use std::borrow::Cow;

use super::data::Model;
use super::material::{Map, SurfaceMaterial};
use super::part::Part;
use super::picture::Picture;
use crate::Result;
use crate::error::ensure;
use crate::geometry::MaterialIndex;
use crate::scene::{Material, Wrap};

/// The image files of a material's colour, normal, emissive, metallic-roughness and occlusion maps.
type Images<'a> = [Option<Cow<'a, [u8]>>; 5];

fn check_number(number: usize, count: usize, what: &str) -> Result<()> {
    ensure!(number < count, IndexRange, "{what} {number} was asked for, but the model has {count}");
    Ok(())
}

impl Part {
    /// The number of the model's material that the groups with this index wear, if they have one.
    pub fn material(&self, index: MaterialIndex) -> Option<usize> {
        self.surface(index)
    }
}

impl Model {
    /// How many materials it has.
    pub fn material_count(&self) -> usize {
        self.surfaces.len()
    }

    /// A material without its textures, and the image files of its colour, normal, emissive, metallic-roughness and
    /// occlusion maps.
    pub fn material(&self, number: usize) -> Result<(&Material, Images<'_>)> {
        check_number(number, self.surfaces.len(), "material")?;
        let mut images = Images::default();
        for (image, map) in images.iter_mut().zip(self.surfaces[number].maps()) {
            *image = map.map(|map| self.pictures[map.picture].bytes()).transpose()?;
        }
        Ok((&self.surfaces[number].material, images))
    }

    /// Replaces a material with one as [`material`](Self::material) gives it, or with the number after the last adds
    /// one. A map that it had keeps its sampler and its coordinates. After an error nothing has changed.
    pub fn set_material(&mut self, number: usize, material: &Material, images: [Option<&[u8]>; 5]) -> Result<()> {
        check_number(number, self.surfaces.len() + 1, "material")?;
        let mut surface = self.surfaces.get(number).cloned().unwrap_or_else(|| SurfaceMaterial::plain(""));
        surface.material = material.clone();
        surface.is_edited = true;
        let mut pictures = Vec::new();
        let SurfaceMaterial {
            color_map,
            normal_map,
            emissive_map,
            metallic_roughness_map,
            occlusion_map,
            is_from_mtl,
            statements,
            ..
        } = &mut surface;
        for (map, image) in
            [color_map, normal_map, emissive_map, metallic_roughness_map, occlusion_map].into_iter().zip(images)
        {
            let old = map.map(|map| self.pictures[map.picture].bytes()).transpose()?;
            if old.as_deref() == image {
                continue;
            }
            let picture = self.pictures.len() + pictures.len();
            pictures.extend(image.map(|bytes| Picture::encoded("a material's image", bytes)).transpose()?);
            *map = image.map(|_| Map { picture, ..map.unwrap_or(Map::wrapped(picture, Wrap::Repeat)) });
            // MTL's own statements would name the old images.
            *is_from_mtl = false;
            statements.retain(|statement| !statement.is_mapped);
        }
        self.pictures.extend(pictures);
        match self.surfaces.get_mut(number) {
            Some(old) => *old = surface,
            None => self.surfaces.push(surface),
        }
        Ok(())
    }

    /// Says which material a part's groups wear, by their material index. A single one serves the whole part.
    pub fn set_part_materials(&mut self, part: usize, materials: &[Option<usize>]) -> Result<()> {
        check_number(part, self.parts.len(), "part")?;
        materials.iter().flatten().try_for_each(|&number| check_number(number, self.surfaces.len(), "material"))?;
        self.parts[part].surfaces = materials.to_vec();
        Ok(())
    }

    /// Has every node that places a part follow a skeleton, whose joints the part's `skinIndex` then numbers.
    pub fn set_skeleton(&mut self, part: usize, skeleton: usize) -> Result<()> {
        check_number(part, self.parts.len(), "part")?;
        check_number(skeleton, self.skeletons.len(), "skeleton")?;
        self.nodes.iter_mut().filter(|node| node.parts.contains(&part)).for_each(|node| node.skeleton = Some(skeleton));
        Ok(())
    }
}
