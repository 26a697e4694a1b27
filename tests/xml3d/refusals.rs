//! Bad documents.

use meshlane::ErrorKind::{IndexRange, Io, Limit, Mismatch, Missing, Parse, Unsupported};
use meshlane::io::{FileFormat, Model};

use crate::assert_refused;
use crate::reader::{TRIANGLE, document, parse};

#[test]
fn an_error_names_the_element_and_its_line() {
    let cases = [
        ("<mesh/>", Missing, "line 2: <mesh>: the mesh has no \"position\""),
        ("<mesh>\r\n<float3 name='position'>1 2</float3></mesh>", Parse, "line 3: <float3 name=\"position\">: its 2"),
        ("<mesh><float3 name='position'>1 x 2</float3></mesh>", Parse, "value 1 is \"x\""),
        ("<mesh><float name='opacity'>nan</float></mesh>", Parse, "not a finite number"),
        ("<mesh><float>1</float></mesh>", Missing, "<float>: it has no name"),
        ("<mesh src='#triangle'>\n<int name='index'>0 1 3</int></mesh>", IndexRange, "line 3: <int name=\"index\">"),
        ("<mesh src='#triangle' type='quads'/>", Parse, "line 2: <mesh>: the type \"quads\""),
        ("<mesh src='#absent'/>", Missing, "line 2: <mesh>: src=\"#absent\""),
        ("<group material='#triangle'/>", Mismatch, "a <material> is needed"),
        ("<group style='transform: skewX(1deg)'/>", Parse, "skewx"),
        ("<model><assetmesh includes='base'/></model>", Missing, "it includes \"base\""),
        ("<model><assetmesh name='a'/><assetmesh name='a'/></model>", Parse, "not unique"),
        ("<model><assetmesh><assetmesh/></assetmesh></model>", Parse, "cannot nest"),
        ("<mesh>", Parse, "not well-formed"),
    ];
    for (body, kind, words) in cases {
        assert_refused(parse(&document(body)), kind, words);
    }
    assert_refused(parse("<svg/>"), Parse, "not XML3D");
    assert_refused(parse(&document("")).unwrap().to_bytes(FileFormat::Xml3d), Unsupported, "read only");
}

#[test]
fn a_cycle_is_an_error() {
    let cycles = [
        "<mesh id='a' src='#a'/>",
        "<data id='a' src='#b'/><data id='b'><data src='#a'/></data><mesh src='#a'/>",
        "<asset id='a' src='#a'/><model src='#a'/>",
        "<asset id='a'><asset src='#a'/></asset><model src='#a'/>",
        "<model><assetmesh name='a' includes='b'/><assetdata name='b' includes='a'/></model>",
    ];
    for body in cycles {
        assert_refused(parse(&document(body)), Parse, "cycle");
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.xml"), "<mesh id='a' src='b.xml'/>").unwrap();
    std::fs::write(folder.path().join("b.xml"), "\n<data src='./a.xml#a'/>").unwrap();
    assert_refused(Model::read(folder.path().join("a.xml")), Parse, "b.xml, line 2: <data>: it refers back");
}

#[test]
fn only_local_files_are_followed_and_only_from_a_folder() {
    // A server of the test's own shows that nothing connects.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let remote = format!("<mesh src='http://{}/a.xml#b'/>", server.local_addr().unwrap());
    assert_refused(
        Model::from_bytes(remote.as_bytes(), FileFormat::Xml3d, Some(folder.path())),
        Unsupported,
        "network",
    );
    assert!(server.accept().is_err());
    assert_refused(parse("<mesh src='a.xml#b'/>"), Io, "no folder");
}

#[test]
fn nesting_and_expansion_are_limited() {
    assert_refused(parse(&format!("{}{}", "<group>".repeat(20_000), "</group>".repeat(20_000))), Limit, "nest deeper");
    let chain: String = (0..500).map(|at| format!("<data id='{at}' src='#{}'/>", at + 1)).collect();
    assert_refused(parse(&document(&format!("{chain}<mesh src='#0'/>"))), Limit, "nest deeper");
    assert_refused(parse("<!DOCTYPE mesh [<!ENTITY a 'b'>]><mesh/>"), Unsupported, "entity");

    let doubling = |tag: &str| -> String {
        let level = |at| format!("<{tag} id='{at}'><{tag} src='#{0}'/><{tag} src='#{0}'/></{tag}>", at + 1);
        (0..40).map(level).collect()
    };
    let shared = format!("{}<data id='40'>{TRIANGLE}</data><mesh src='#0'/>", doubling("data"));
    assert_eq!(parse(&document(&shared)).unwrap().parts().len(), 1);
    let multiplied = format!("{}<asset id='40'/><model src='#0'/>", doubling("asset"));
    assert_refused(parse(&document(&multiplied)), Limit, "limit");
}
