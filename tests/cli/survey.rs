//! Sections, orthophotos, profiles, measurements, the kinds of picture file, and `pack`.

use serde_json::json;

use crate::program::{Folder, Run};

const CHEAP: &str = "--aa none --no-shadows --no-ao";

/// A closed block of 4 by 2 by 1 metres with Z up, where a map projection puts it, and a scene that measures its top.
fn with_site() -> Folder {
    let folder = Folder::new();
    let corner = |n: u32| format!("v {} {} {}\n", 500_000 + n % 2 * 4, 5_000_000 + n / 2 % 2 * 2, 100 + n / 4);
    let faces = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
    let vertices: String = (0..8).map(corner).collect();
    folder.write("scans/block.obj", format!("mtllib ../looks/block.mtl\nusemtl red\n{vertices}{faces}"));
    folder.write("looks/block.mtl", "newmtl red\nKd 1 0 0\n");
    let points = [[500_000.125, 5_000_000.0, 101.0], [500_003.125, 5_000_000.0, 101.0]];
    let scene = json!({
        "meshes": { "block": { "file": "scans/block.obj", "z_up": true } },
        "nodes": [{ "id": 1, "name": "<script>&", "mesh": "block" }],
        "unit": "m",
        "measurements": [{ "type": "distance", "node": 1, "points": points, "name": "=1+1", "note": "a, \"b\"" }],
    });
    folder.write("site.json", scene.to_string());
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn a_site_gives_an_orthophoto_a_profile_and_a_table_in_its_own_coordinates() {
    let folder = with_site();
    let render = |flags: &str| folder.scree(&format!("render site.json {CHEAP} --view albedo {flags}")).succeeds();
    render("-o a.tif --orthophoto 0.5 --measurements m.csv --depth whole.npy");
    let world_file: Vec<f64> = text(&folder, "a.tfw").lines().map(|line| line.parse().unwrap()).collect();
    let expected = [0.5, 0.0, 0.0, -0.5, 500_000.25, 5_000_001.75];
    assert!(world_file.len() == 6 && (0..6).all(|n| (world_file[n] - expected[n]).abs() < 1e-6), "{world_file:?}");
    assert!(folder.array::<f32>("whole.npy", "(4, 8)").iter().all(|depth| depth.is_finite()));
    let table = text(&folder, "m.csv");
    assert_eq!(table.lines().nth(2), Some(r#"1,"'=1+1",distance,3,m,2,500003.125,5000000,101,"a, ""b""""#));

    let from_above = "-o a.png --size 1x1 --eye 500002,110,-5000001 --target 500002,100,-5000001 --ortho-height 0.01";
    render(&format!("{from_above} --section 0,2,0,200.5 --depth cap.npy --profile p.svg"));
    assert!((folder.array::<f32>("cap.npy", "<f4")[0] - 9.75).abs() < 1e-3);
    let drawing = text(&folder, "p.svg");
    assert!(drawing.contains("<title>&lt;script&gt;&amp;</title>") && !drawing.contains("<script"), "{drawing}");
    assert_eq!(drawing.matches("<polygon").count(), 1, "{drawing}");
    render(&format!("{from_above} --section 0,1,0,100.5 --profile p.dxf"));
    assert!(text(&folder, "p.dxf").contains("10\n500004\n20\n5000002\n"));

    // In millimetres, on a node that scales them. Only the box's sides cut.
    let mut scaled = folder.json("site.json");
    scaled["nodes"][0]["scale"] = json!([0.001, 0.001, 0.001]);
    folder.write("scaled.json", scaled.to_string());
    let flags = "--size 1x1 --section-box 0,0,-6000,500.002,1,0 --profile p.dxf --measurements m.csv --view albedo";
    folder.scree(&format!("render scaled.json -o a.png {CHEAP} {flags}")).succeeds();
    assert!(text(&folder, "m.csv").contains(",m,1,500.000125,5000,0.101,"), "{}", text(&folder, "m.csv"));
    assert!(text(&folder, "p.dxf").contains("8\n_script__$1\n10\n5000"), "{}", text(&folder, "p.dxf"));

    folder.scree("render site.json -o b.png --profile p.svg").fails(&["no section"]);
    folder.scree("render site.json -o b.png --orthophoto 0.00001").fails(&["65535"]);
    assert!(!folder.path("b.png").exists());
}

#[test]
fn a_picture_is_of_the_kind_that_its_name_says_also_from_a_pack_that_has_moved() {
    let folder = with_site();
    let render = |scene: &str, picture: &str| {
        let flags = format!("{CHEAP} --size 48x32 --from corner --background transparent -o {picture}");
        folder.scree(&format!("render {scene} {flags}")).succeeds();
        let file = folder.read(picture);
        (image::guess_format(&file).unwrap(), image::load_from_memory(&file).unwrap().to_rgba8())
    };
    use image::ImageFormat::{Jpeg, OpenExr, Png};
    let (format, original) = render("site.json", "a.png");
    assert_eq!((format, original[(0, 0)][3], original[(24, 16)][3]), (Png, 0, 255));
    assert!(original[(24, 16)][0] > 2 * original[(24, 16)][1].min(100), "it is red");
    let (format, photo) = render("site.json", "a.JPG");
    assert!(format == Jpeg && photo[(0, 0)].0.iter().all(|&value| value > 245));
    let (format, light) = render("site.json", "a.exr");
    assert_eq!((format, light[(0, 0)].0, light[(24, 16)][3]), (OpenExr, [0; 4], 255));

    folder.scree("pack site.json -o looks").fails(&["looks", "new or empty"]);
    std::fs::create_dir(folder.path("out")).unwrap();
    folder.scree("pack site.json -o out").succeeds();
    std::fs::rename(folder.path("out"), folder.path("moved")).unwrap();
    ["scans", "looks", "cache"].into_iter().for_each(|name| std::fs::remove_dir_all(folder.path(name)).unwrap());
    assert_eq!(folder.list("moved"), ["files", "out.json"]);
    assert!(render("moved/out.json", "b.png").1 == original);
    assert_eq!(folder.json("moved/out.json")["measurements"][0]["note"], "a, \"b\"");
}
