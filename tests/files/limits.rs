//! The limit of 250,000 holds as it is stated.

use meshlane::ErrorKind;
use meshlane::io::FileFormat::{Obj, TextStl};
use meshlane::io::Model;

use crate::support::*;

#[test]
#[ignore = "slow; `make verify` runs it"]
fn there_can_be_250000_objects_solids_or_materials_and_no_more() {
    let folder = Folder::new();
    let repeated = |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
    for count in [250_000, 250_001] {
        folder.save("a.mtl", repeated(count, &|at| format!("newmtl m{at}\n")));
        let texts = [
            (Obj, CORNERS.to_owned() + &repeated(count, &|_| "o a\nf 1 2 3\n".into())),
            (Obj, CORNERS.to_owned() + &repeated(count, &|at| format!("usemtl m{at}\nf 1 2 3\n"))),
            (Obj, format!("mtllib a.mtl\n{TRIANGLE}")),
            (TextStl, repeated(count, &|_| "solid\nendsolid\n".into())),
        ];
        for (format, text) in texts {
            let outcome = Model::from_bytes(text.as_bytes(), format, Some(&folder.path(""))).map(drop);
            assert_eq!(
                outcome.map_err(|error| error.kind()),
                if count > 250_000 { Err(ErrorKind::Limit) } else { Ok(()) }
            );
        }
    }
}
