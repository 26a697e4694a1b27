//! What a tree keeps so that it can answer for any pose, with nothing skinned or refitted beforehand.
//!
//! The method is that of Kavan and Žára, "Fast collision detection for skeletally deformable models" (2005). A skinned
//! vertex lies in the convex hull of its joints' images of it. So each child of a node keeps a box for each joint,
//! around the vertices that the joint moves, and those boxes, moved by their joints, bound the posed child. A query poses
//! only the nodes that it visits, and skins only the leaves that it reaches.

mod fans;
mod hulls;
mod leaves;
mod points;
mod posture;
mod skin;
mod stored_pose;
mod vertices;
mod weld;
mod words;

pub(super) use leaves::{LEAF_FLOATS, Shape};
pub(super) use points::Points;
pub(super) use posture::Posture;
pub(super) use skin::{POSED_PART, Skin};
pub(super) use stored_pose::StoredPose;
pub(super) use vertices::Vertices;
pub(super) use weld::Targets;
