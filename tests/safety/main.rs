//! Nothing leaks and nothing is lost, on a studio's folders and in a build farm.

mod farm;
mod flattening;
mod in_place;
mod leaks;
mod names;
mod neighbours;
mod scans;
mod studio;
#[allow(dead_code)]
#[path = "../files/support.rs"]
mod support;
