//! Names stay text, and a batch knows what is a model.

use crate::support::*;

#[test]
fn no_control_character_reaches_the_terminal() {
    const RED: &str = "\x1b[31m\u{9b}2J\x07";
    let folder = Folder::new();
    let mut document = gltf_triangle();
    document["meshes"][0]["primitives"][0]["targets"] = serde_json::json!([{"POSITION": 0}]);
    document["meshes"][0]["extras"] = serde_json::json!({"targetNames": [RED]});
    folder.save(&format!("in/good{RED}.gltf"), document.to_string());
    folder.save(&format!("in/good{RED}.obj"), format!("mtllib {RED}.mtl\n{TRIANGLE}"));
    folder.save(&format!("in/bad{RED}\n.obj"), "v 1,5 0 0");
    folder.save(&format!("in/stray{RED}.json"), "{}");
    let mut commands =
        vec!["cook in -o out --format glb".to_owned(), "cook in -o out --json".into(), format!("cook in --{RED}")];
    for name in
        [format!("good{RED}.gltf"), format!("good{RED}.obj"), format!("bad{RED}\n.obj"), format!("absent{RED}.obj")]
    {
        commands.extend(["info", "info --json"].map(|command| format!("{command} in/{name}")));
        commands.push(format!("process in/{name} -o {RED}.glb"));
    }
    for command in commands {
        let ran = Ran::from(folder.command(MESHLANE).args(command.split(' ')).output().unwrap());
        let text = ran.stdout + &ran.stderr;
        assert!(!text.contains(|each: char| each.is_control() && each != '\n') && !text.contains("\n.obj"), "{text:?}");
    }
    assert_eq!(folder.info(&format!("in/good{RED}.gltf"))["morph_target_names"][0], RED);
}

#[test]
fn a_batch_skips_what_is_no_model_but_fails_on_a_broken_one() {
    let folder = Folder::new();
    folder.save("in/settings.obj", TRIANGLE);
    folder.save("in/settings.json", r#"{"volume": 3}"#);
    folder.save("in/tsconfig.json", "// a comment\n[1, 2,]");
    folder.save("in/layout.xml", "<layout><mesh/></layout>");
    folder.save("in/main.obj", b"\x64\x86\x03\x00\x00\x00");
    let ran = folder.run("process in -o out --format glb");
    assert_eq!((ran.stderr.matches("no model").count(), folder.list("out")), (4, vec!["settings.glb".into()]));
    folder.exits(1, "process in/settings.json -o out");

    let positions = r#"{"itemSize": 3, "type": "Float32Array", "array": [0, "one", 0]}"#;
    folder.save("in/broken.json", format!(r#"{{"data": {{"attributes": {{"position": {positions}}}}}}}"#));
    assert_has(&folder.exits(1, "process in -o again --format glb").stderr, &["broken.json"]);
    assert_eq!(folder.list("again"), ["settings.glb"]);
}
