//! Writing a deformer's frame into a geometry.

use super::{Geometry, NORMAL, POSITION, TANGENT};
use crate::buffer::{Attribute, StreamMut};
use crate::kernel::{DeformOutput, Deformer, Pose};
use crate::{Context, Result};

impl Geometry {
    /// Overwrites its positions with a frame of a deformer, and its normals and tangents if it has them.
    ///
    /// The attributes keep their buffers and formats. Keep the rest pose in another geometry if you need it again.
    pub fn deform(&mut self, context: &mut Context, deformer: &Deformer, pose: &Pose<'_>) -> Result<()> {
        self.required(POSITION)?;
        let mut posed = [None, None, None];
        for (name, attribute) in self.attributes.iter_mut() {
            if let Some(at) = [POSITION, NORMAL, TANGENT].iter().position(|&posed| posed == name) {
                posed[at] = Some(attribute);
            }
        }
        let [position, normal, tangent] = posed;
        edit(position, |position| {
            edit(normal, |normal| {
                edit(tangent, |tangent| {
                    deformer.run(context, pose, DeformOutput { position, normal, tangent, ..DeformOutput::default() })
                })
            })
        })
    }
}

fn edit(attribute: Option<&mut Attribute>, write: impl FnOnce(Option<StreamMut<'_>>) -> Result<()>) -> Result<()> {
    match attribute {
        Some(attribute) => attribute.edit(|stream| write(Some(stream))),
        None => write(None),
    }
}
