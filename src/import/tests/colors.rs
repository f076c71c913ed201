//! The ways in which exporters store colour.

use super::*;
use crate::mesh::Image;
use crate::mesh::color::{linear_from_byte, srgb_from_linear};

const ORANGE: [u8; 3] = [200, 120, 40];

/// At a triangle's first corner, with the first pixel of its texture.
pub(super) fn color_of(model: &Model, triangle: usize) -> [u8; 3] {
    let mesh = &model.meshes[0];
    let material = &model.materials[usize::from(mesh.material_of(triangle))];
    let vertex = mesh.colors.get(mesh.triangles[triangle][0] as usize).copied().unwrap_or([255; 4]);
    let texel = material.base_color_map.map_or([255; 4], |map| model.images[map.image].pixels().unwrap()[0]);
    let linear = |channel: usize| {
        material.base_color[channel] * linear_from_byte(vertex[channel]) * linear_from_byte(texel[channel])
    };
    [0, 1, 2].map(|channel| (255.0 * srgb_from_linear(linear(channel))).round() as u8)
}

fn assert_color(found: [u8; 3], expected: [u8; 3], name: &str) {
    assert!(found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 2), "{name}: {found:?}");
}

#[test]
fn colours_are_read_wherever_they_are_kept() {
    let corners = SQUARE.map(|[x, y, z]| format!("{x} {y} {z} 200 120 40\n")).concat();
    let stl = |header: &[u8], attribute: u16| {
        let facet = [vec![0; 12], floats(&SQUARE[..3], f32::to_le_bytes), attribute.to_le_bytes().to_vec()].concat();
        [header, &vec![b' '; 80 - header.len()], &[1, 0, 0, 0], &facet].concat()
    };
    let facet = "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet";
    let grey = color_of(&read("a.obj", OBJ).unwrap(), 0);
    let cases: [(&str, Vec<u8>, [u8; 3]); 8] = [
        ("a.obj", format!("#MRGB ffc87828ffc87828\n#MRGB ffc87828ffc87828\n{OBJ}").into(), ORANGE),
        ("a.off", format!("OFF\n4 1 0\n{corners}4 0 1 2 3\n").into(), ORANGE),
        ("a.ply", ply("ascii", format!("{corners}4 0 1 2 3\n").as_bytes()), ORANGE),
        ("magics.stl", stl(b"COLOR=\xc8\x78\x28\xff", 31), [255, 0, 0]),
        ("whole.stl", stl(b"COLOR=\xc8\x78\x28\xff", 0x8000), ORANGE),
        ("viscam.stl", stl(b"", 0x8000 | 31), [0, 0, 255]),
        ("spaces.stl", stl(b"", 0x2020), grey),
        ("text.stl", format!("solid a\ncolor 1 0 0\n{facet}\nendsolid\n").into(), [255, 0, 0]),
    ];
    for (name, bytes, expected) in cases {
        assert_color(color_of(&read(name, bytes).unwrap(), 0), expected, name);
    }
    let normals = read("a.off", "OFF\n3 1 0\n0 0 0 0 0 1\n1 0 0 0 0 1\n0 1 0 0 0 1\n3 0 1 2\n").unwrap();
    assert!(normals.meshes[0].colors.is_empty() && normals.warnings[0].contains("extra values"));
}

#[test]
fn a_texture_hides_the_vertex_colours_of_its_own_faces_alone() {
    let corners = SQUARE.map(|[x, y, z]| format!("v {x} {y} {z} 1 0 0\n")).concat();
    let obj = format!("mtllib a.mtl\n{corners}vt 0 0\nf 1/1 2/1 3/1\nusemtl scan # the east wall\nf 1/1 3/1 4/1\n");
    let files: [(&str, &[u8]); 3] =
        [("a.obj", obj.as_bytes()), ("a.mtl", b"newmtl scan\nmap_Kd a.png"), ("a.png", &png(&[[200, 120, 40, 255]]))];
    let model = read_among(&files).0.unwrap();
    assert_eq!([0, 1].map(|triangle| color_of(&model, triangle)), [[255, 0, 0], ORANGE]);
}

#[test]
fn faces_that_lie_back_to_back_show_their_own_material() {
    let obj = format!("mtllib a.mtl\nusemtl Material #1\n{OBJ}usemtl Material #2\nf 4 3 2 1\nv 9 9 9\nf 1 2 5\n");
    let library = b"newmtl Material #1\nKd 1 0 0\nnewmtl Material #2\nKd 0 0 1\n";
    let model = read_among(&[("a.obj", obj.as_bytes()), ("a.mtl", library)]).0.unwrap();
    let looks = [0, 1, 2, 3, 4].map(|triangle| {
        (
            color_of(&model, triangle)[0],
            model.materials[usize::from(model.meshes[0].material_of(triangle))].double_sided,
        )
    });
    assert_eq!(looks, [(255, false), (255, false), (0, false), (0, false), (0, true)]);
}

#[test]
fn specular_and_glossiness_become_metallic_and_roughness() {
    let convert = |glossy: Value| {
        let mut document = gltf();
        document["meshes"][0]["primitives"][0]["material"] = 0.into();
        document["materials"] = json!([{"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}]);
        document["textures"] = json!([{"source": 0}]);
        document["images"] = json!([{"uri": "a.png"}]);
        read_among(&[("a.gltf", document.to_string().as_bytes()), ("a.png", &png(&[[200, 120, 40, 51]]))]).0.unwrap()
    };
    let ([red, green, blue], black) = (ORANGE.map(linear_from_byte), [0, 0, 0, 1]);
    for (diffuse, specular, metallic) in
        [(json!(black), json!([red, green, blue]), 1.0), (json!([red, green, blue, 1]), json!([0.04, 0.04, 0.04]), 0.0)]
    {
        let model = convert(json!({"diffuseFactor": diffuse, "specularFactor": specular, "glossinessFactor": 0.75}));
        assert_color(color_of(&model, 0), ORANGE, "factors");
        assert!((model.materials[0].metallic - metallic).abs() < 1e-3 && model.materials[0].roughness == 0.25);
    }
    let model = convert(json!({"diffuseFactor": black, "specularGlossinessTexture": {"index": 0}}));
    assert_color(color_of(&model, 0), ORANGE, "a map");
    let finish = model.images[model.materials[0].metallic_roughness_map.unwrap().image].pixels().unwrap()[0];
    assert_eq!(finish[1..3], [204, 255]);
}

/// One uncompressed row, in little-endian order. `tags` have one short each, and a palette follows the samples.
fn tiff(tags: &[(u16, u16)], samples: &[u8], palette: &[u16]) -> Vec<u8> {
    let after_samples = 8 + samples.len() as u32;
    let mut entries: Vec<(u16, u32, u32)> = tags.iter().map(|&(tag, value)| (tag, 1, value.into())).collect();
    entries.extend([(257, 1, 1), (273, 1, 8), (279, 1, samples.len() as u32)]);
    entries.extend((!palette.is_empty()).then_some((320, palette.len() as u32, after_samples)));
    entries.sort_unstable();
    let mut file = [b"II*\0", &(after_samples + 2 * palette.len() as u32).to_le_bytes(), samples].concat();
    file.extend(palette.iter().chain(&[entries.len() as u16]).flat_map(|value| value.to_le_bytes()));
    for (tag, count, value) in entries {
        file.extend([&tag.to_le_bytes()[..], &[3, 0], &count.to_le_bytes(), &value.to_le_bytes()].concat());
    }
    [file, vec![0; 4]].concat()
}

#[test]
fn textures_may_be_exr_and_the_variants_of_tiff() {
    const WIDTH: u16 = 256;
    const BITS: u16 = 258;
    const KIND: u16 = 262;
    let pixels = |bytes: Vec<u8>| Image::from_file_contents("a", bytes).unwrap().pixels().unwrap();
    let palette = [0, 0, 0, 200, 0, 0, 9, 120, 0, 0, 0, 40].map(|value| value * 257);
    assert_eq!(
        pixels(tiff(&[(WIDTH, 2), (BITS, 2), (KIND, 3)], &[0b1110_0000], &palette)),
        [[200, 120, 40, 255], [0, 9, 0, 255]]
    );
    assert_eq!(pixels(tiff(&[(WIDTH, 2), (BITS, 4), (KIND, 1)], &[0xf3], &[])), [[255; 4], [51, 51, 51, 255]]);
    assert_eq!(pixels(tiff(&[(WIDTH, 1), (BITS, 8), (KIND, 1), (277, 2), (338, 2)], &[7, 99], &[])), [[7, 7, 7, 99]]);

    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(8, 1, image::Rgb(ORANGE)).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let [red, green, blue, _] =
        pixels(tiff(&[(WIDTH, 8), (BITS, 8), (259, 7), (KIND, 6), (277, 3)], jpeg.get_ref(), &[]))[0];
    assert_color([red, green, blue], ORANGE, "YCbCr");

    let mut exr = std::io::Cursor::new(Vec::new());
    let light = image::Rgb32FImage::from_pixel(1, 1, image::Rgb(ORANGE.map(linear_from_byte)));
    light.write_to(&mut exr, image::ImageFormat::OpenExr).unwrap();
    let obj = format!("mtllib a.mtl\nusemtl a\nvt 0 0\n{OBJ}");
    let files: [(&str, &[u8]); 3] =
        [("a.obj", obj.as_bytes()), ("a.mtl", b"newmtl a\nmap_Kd a.exr\nmap_Pr a.exr"), ("a.exr", exr.get_ref())];
    let model = read_among(&files).0.unwrap();
    assert_eq!(color_of(&model, 0), ORANGE);
    // Roughness is a number, and is not encoded.
    assert_eq!(model.images[model.materials[1].metallic_roughness_map.unwrap().image].pixels().unwrap()[0][1], 147);
}
