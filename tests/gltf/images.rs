//! Images that are missing, undrawn or beside the model.

use meshlane::WarningKind;
use meshlane::io::FileFormat::Gltf;
use serde_json::{Value, json};

use crate::build::*;
use crate::support::*;

fn textured(texture: Value, image: Value) -> String {
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    dressed(json!({"materials": [material], "textures": [texture], "images": [image]}))
}

#[test]
fn a_missing_image_keeps_its_address_in_place_and_is_a_pixel_elsewhere() {
    let folder = Folder::new();
    folder.save("a.gltf", textured(json!({"source": 0}), json!({"uri": "oak.png"})));
    folder.run("process a.gltf -o a.gltf --weld");
    assert_eq!(folder.json("a.gltf")["images"], json!([{"uri": "oak.png"}]));
    folder.run("process a.gltf -o b.gltf");
    let model = folder.model("b.gltf");
    assert_eq!(model.warnings(), [""; 0]);
    assert_eq!(written(&model)["images"][0]["extras"], json!({"missingUri": "oak.png"}));
}

#[test]
fn dds_and_ktx2_are_carried_and_said_to_be_undrawn() {
    let kinds: [(&str, &[u8], &str); 2] = [
        ("MSFT_texture_dds", b"DDS \x7c\0\0\0", "image/vnd-ms.dds"),
        ("KHR_texture_basisu", b"\xabKTX 20\xbb\r\n\x1a\n", "image/ktx2"),
    ];
    for (extension, signature, media_type) in kinds {
        let folder = Folder::new();
        let file = [signature, &[7; 128]].concat();
        folder.save("oak.image", &file);
        folder.save("a.gltf", textured(json!({"extensions": {extension: {"source": 0}}}), json!({"uri": "oak.image"})));
        assert!(matches!(folder.model("a.gltf").warnings(), [only] if only.kind() == WarningKind::Undrawn));
        folder.run("process a.gltf -o a.gltf --weld");
        let document = folder.json("a.gltf");
        assert_eq!(view_bytes(&document, &document["images"][0]["bufferView"]), file);
        assert_eq!(document["images"][0]["mimeType"], media_type);
    }
}

#[test]
fn images_can_lie_beside_the_models_that_share_them_or_stay_where_they_are() {
    let folder = Folder::new();
    let image = png([9, 8, 7, 255]);
    folder.save("in/old oak.png", &image);
    folder.save("in/a.gltf", textured(json!({"source": 0}), json!({"uri": "old%20oak.png"})));
    folder.save("in/b.gltf", folder.bytes("in/a.gltf"));
    folder.run("cook in -o beside --format gltf --textures beside");
    let [_, _, name] = &folder.list("beside")[..] else { panic!("there is one image") };
    assert_eq!(folder.bytes(&format!("beside/{name}")), image);
    assert!(["a", "b"].iter().all(|model| folder.json(&format!("beside/{model}.gltf"))["images"][0]["uri"] == **name));
    folder.run("cook in -o kept --format gltf --textures keep");
    assert_eq!(folder.json("kept/a.gltf")["images"], json!([{"uri": "../in/old%20oak.png"}]));
    assert_eq!(folder.model("kept/a.gltf").summary().unwrap().textures, 1);

    let inside = parse(textured(json!({"source": 0}), json!({"uri": data_uri(&image)})), Gltf);
    inside.write(folder.path("inside.glb")).unwrap();
    folder.run("cook inside.glb -o kept/c.glb --textures keep");
    folder.run("cook inside.glb -o beside/c.glb --textures beside");
    assert_eq!(["kept/c.glb", "beside/c.glb"].map(|name| holds(&folder.bytes(name), &image)), [true, false]);
}
