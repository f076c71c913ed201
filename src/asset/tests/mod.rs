mod remote;

use super::cluster::{GRID_LIMIT, UV_LIMIT, Vertex, decode_normal, encode_normal};
use super::format::bytes::Stored;
use super::*;
use crate::Mesh;
use crate::testing::*;

fn bytes_of(asset: &Asset) -> Vec<u8> {
    asset.bytes().unwrap()
}

/// Any topology, and values from constant to the ends of their ranges.
fn random_cluster(random: &mut Random) -> Cluster {
    let has_tangents = random.below(2) as i32;
    let limits = [
        GRID_LIMIT,
        GRID_LIMIT,
        GRID_LIMIT,
        1022,
        1022,
        65_535,
        255,
        255,
        255,
        255,
        UV_LIMIT,
        UV_LIMIT,
        UV_LIMIT,
        UV_LIMIT,
        255 * has_tangents,
        255 * has_tangents,
    ];
    let reaches = limits.map(|limit| f64::from(limit >> random.below(32)));
    let mut vertices: Vec<Vertex> = Vec::new();
    for _ in 0..3 + random.below(254) {
        let values = std::array::from_fn(|i| {
            random.between(if limits[i] > 65_535 { -reaches[i] } else { 0.0 }, reaches[i]).round() as i32
        });
        vertices.push(Vertex::from_channels(values).unwrap());
    }
    let spread = 2 + random.below(vertices.len() - 2);
    let triangles = (0..1 + random.below(128)).map(|_| {
        let (first, step) = (random.below(vertices.len()), 1 + random.below(spread - 1));
        [0, step, step + 1 + random.below(spread - step)].map(|offset| ((first + offset) % vertices.len()) as u8)
    });
    Cluster { triangles: triangles.collect(), vertices, ..Cluster::default() }
}

fn canonical(cluster: &Cluster) -> Vec<[Vertex; 3]> {
    let corners = cluster.triangles.iter().map(|corners| corners.map(|corner| cluster.vertices[usize::from(corner)]));
    let mut triangles: Vec<_> = corners.map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])).collect();
    triangles.sort_unstable();
    triangles
}

#[test]
fn clusters_round_trip() {
    let mut random = Random(1);
    let real = clusters_of(&ROCK).into_iter().map(|(_, cluster)| cluster);
    for cluster in (0..1500).map(|_| random_cluster(&mut random)).chain(real) {
        let code = [codec::encode(&cluster), vec![7]].concat();
        let (decoded, rest) = codec::decode(&code).unwrap();
        assert_eq!((canonical(&decoded), rest), (canonical(&cluster), &[7][..]));
    }
}

#[test]
fn a_broken_code_gives_nothing_or_a_cluster_in_range() {
    let mut random = Random(2);
    for (_, cluster) in clusters_of(&ROCK) {
        let mut code = codec::encode(&cluster);
        assert!(codec::decode(&code[..random.below(code.len())]).is_none());
        for _ in 0..3 {
            let at = random.below(code.len());
            code[at] ^= 1 << random.below(8);
            let Some((decoded, _)) = codec::decode(&code) else { continue };
            assert!(
                decoded.triangles.as_flattened().iter().all(|&corner| usize::from(corner) < decoded.vertices.len())
            );
        }
    }
}

#[test]
fn normals_round_trip_within_a_quarter_degree() {
    let mut random = Random(3);
    for normal in (0..10_000).map(|_| random.point().as_vec3().normalize()) {
        assert!(decode_normal(encode_normal(normal)).distance(normal) < 0.25f32.to_radians());
    }
}

#[test]
fn a_saved_asset_opens_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rock.scree");
    ROCK.save(&path).unwrap();
    let opened = Asset::open(&path).unwrap();
    assert_eq!(opened.directory(), ROCK.directory());
    assert_eq!(clusters_of(&opened), clusters_of(&ROCK));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn every_altered_byte_and_every_cut_is_noticed() {
    let bytes = bytes_of(&baked(Mesh::rock(1, 5)));
    for at in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        assert!(Asset::from_bytes(altered.clone()).and_then(|asset| asset.verify()).is_err(), "byte {at}");
        assert!(Asset::from_bytes(altered).and_then(|asset| asset.verify_checksums()).is_err(), "byte {at}");
        assert!(Asset::from_bytes(bytes[..at].to_vec()).is_err(), "cut at {at}");
    }
}

#[test]
fn a_newer_version_is_named() {
    let mut bytes = bytes_of(&ROCK);
    bytes[8] += 1;
    assert_fails(Asset::from_bytes(bytes), &format!("format version is {}", format::VERSION + 1));
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    let with_section = |required: bool| {
        let old = bytes_of(&ROCK);
        let count = u32::pull(&mut &old[12..]).unwrap();
        let (mut new, mut rest) = (old[..12].to_vec(), &old[16..]);
        (count + 1).put(&mut new);
        for _ in 0..count {
            <[u8; 5]>::pull(&mut rest).unwrap().put(&mut new);
            <[u64; 2]>::pull(&mut rest).unwrap().map(|offset| offset + 25).put(&mut new);
            u32::pull(&mut rest).unwrap().put(&mut new);
        }
        new.extend([&b"NEXT"[..], &[required.into()], &[0; 20]].concat());
        crc32fast::hash(&new).put(&mut new);
        Asset::from_bytes([&new, &rest[4..]].concat())
    };
    assert_eq!(clusters_of(&with_section(false).unwrap()), clusters_of(&ROCK));
    assert_fails(with_section(true), "needs the section NEXT");
}

#[test]
fn a_wrong_directory_with_right_checksums_is_refused() {
    let changes: [fn(&mut Directory); 14] = [
        |directory| directory.tree[0][0] = Child::Node(0),
        |directory| directory.tree[0][0] = Child::Group(1 << 20),
        |directory| directory.meshes[0].root = Some(1 << 20),
        |directory| directory.meshes[0].grid.step = f64::NAN,
        |directory| directory.groups[3].cluster_count += 1,
        |directory| directory.groups[3].error = f32::NAN,
        |directory| directory.groups[3].bounds.max = directory.groups[3].bounds.min,
        |directory| directory.pages[2].dependencies.clear(),
        |directory| directory.materials.clear(),
        |directory| directory.groups[3].distance = 2.0 * directory.groups[3].error,
        |directory| directory.groups[3].distance = f32::MIN_POSITIVE,
        |directory| directory.root_pages = 0,
        |directory| directory.root_pages = 1 << 20,
        |directory| directory.is_painted.clear(),
    ];
    let pages = pollster::block_on(ROCK.0.storage.read(ROCK.0.pages.clone())).unwrap();
    for (number, change) in changes.into_iter().enumerate() {
        let mut directory = ROCK.directory().clone();
        change(&mut directory);
        let mut spool = Spool::new();
        spool.append(&pages).unwrap();
        assert!(Asset::assemble(&directory, spool).and_then(|asset| asset.verify()).is_err(), "change {number}");
    }
}

#[test]
fn a_rig_for_a_mesh_without_bindings_is_refused() {
    let mut directory = ROCK.directory().clone();
    directory.meshes[0].rig = Some(Rig::rigid(directory.groups[0].bounds).into());
    assert_fails(directory.validate(u64::MAX).map_err(Error::from), "mesh 0 bends and its groups do not");
}

#[test]
fn a_failed_write_leaves_the_earlier_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rock.scree");
    ROCK.save(&path).unwrap();
    let result = files::replace(&path, |out| out.write_all(&[0; 100_000]).and(Err(io::ErrorKind::StorageFull.into())));
    assert_fails(result, "rock.scree: no storage space");
    Asset::open(&path).unwrap().verify().unwrap();
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_remote_read_that_is_cut_is_tried_again_and_one_without_an_answer_fails() {
    use std::sync::atomic::{AtomicBool, Ordering};

    /// Its first read is cut, and its last byte never comes.
    struct Remote(AtomicBool);

    impl Source for Remote {
        fn length(&self) -> u64 {
            2
        }

        fn read(&self, range: Range<u64>) -> Reading<'_> {
            match (range.start, self.0.swap(true, Ordering::Relaxed)) {
                (0, false) => Box::pin(async { Err(io::ErrorKind::UnexpectedEof.into()) }),
                (0, true) => Box::pin(async { Ok(vec![7]) }),
                _ => Box::pin(std::future::pending()),
            }
        }
    }
    let mut storage = Storage::new(Remote(false.into()));
    storage.patience = std::time::Duration::from_millis(20);
    assert_eq!(pollster::block_on(storage.read(0..1)).unwrap(), [7]);
    let silence = pollster::block_on(storage.read(1..2));
    assert!(matches!(silence, Err(Fault::Io(cause)) if cause.kind() == io::ErrorKind::TimedOut));
}

#[test]
fn a_file_beyond_those_that_may_stay_open_is_read_by_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rock.scree");
    ROCK.save(&path).unwrap();
    let [held, by_name] = [u64::MAX, 0]
        .map(|most| pollster::block_on(Asset::from_source(FileSource::open_within(&path, most).unwrap())).unwrap());
    by_name.verify().unwrap();
    baked(Mesh::rock(1, 5)).save(&path).unwrap();
    held.verify().unwrap();
    assert_fails(by_name.verify_checksums(), "rock.scree: the file has changed");
    assert!(FileSource::would_miss(&path));
    drop(by_name);
    assert!(!FileSource::would_miss(&path));
}

#[test]
fn a_wrong_texture_with_right_checksums_is_refused() {
    use texture::{Form, Texture};

    let asset = baked(card(1, picture(glam::UVec2::new(130, 40), |at| [at.x as u8; 4]), |_| {}));
    let changes: [fn(&mut Vec<Texture>); 6] = [
        |textures| textures.push(textures[0].clone()),
        |textures| textures[0].size.x = 0,
        |textures| textures[0].size.x = 241,
        |textures| textures[0].size.y -= 1,
        |textures| textures[0].size.y += 1,
        |textures| {
            if let Form::Tiles(tiles) = &mut textures[0].form {
                tiles[1].end = tiles[0].end;
            }
        },
    ];
    let pages = pollster::block_on(asset.0.storage.read(asset.0.pages.clone())).unwrap();
    for (number, change) in changes.into_iter().enumerate() {
        let (mut directory, mut spool) = (asset.directory().clone(), Spool::new());
        change(&mut directory.textures);
        spool.append(&pages).unwrap();
        assert!(Asset::assemble(&directory, spool).and_then(|asset| asset.verify()).is_err(), "change {number}");
    }
}

#[test]
fn the_last_page_that_an_asset_may_have_reaches_the_gpu_whole() {
    let (mut directory, last) = (ROCK.directory().clone(), MAX_PAGES as u32 - 1);
    let (_, coarse) = clusters_of(&ROCK).into_iter().find(|(_, cluster)| cluster.finer_group.is_some()).unwrap();
    let header = |directory: &Directory| -> ClusterHeader {
        *bytemuck::from_bytes(bytemuck::cast_slice(
            &pack::pack_page(std::slice::from_ref(&coarse), directory)[..HEADER_WORDS],
        ))
    };
    let before = header(&directory);
    directory.groups[coarse.finer_group.unwrap() as usize].page = last;
    let after = header(&directory);
    assert_eq!((after.finer_cone, after.material), (before.finer_cone | 0x3ffff, before.material | 0x3f << 26));
    assert_eq!(directory.bounded_tree().0.as_flattened().iter().filter(|child| child.page == last).count(), 1);
}
