//! Caches know a bake by [`BAKE_REVISION`], so its bytes may not change unless that does.

use crate::testing::{cases, *};
use crate::{BAKE_REVISION, Model};

/// For each revision since this test began, the checksum of what it makes of the models below. Add a line; change none.
const CHECKSUMS: [(u32, u32); 5] =
    [(2, 2_302_630_359), (3, 681_432_778), (4, 175_498_970), (5, 175_498_970), (6, 175_498_970)];

/// Other processors and C libraries may round differently.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[test]
fn the_bytes_change_only_with_the_revision() {
    let mut outlier = cases::soup(&terrain(24, [0.0; 2], hills), 1e-5, &mut Random(1));
    outlier.positions[100] = [1e6; 3];
    let meshes = [outlier, cases::domes_on_plates(), cases::fence(30)];
    let models = meshes.map(Model::from).into_iter().chain([cases::atlas(8, 4), broken_rock()]);
    let mut checksum = crc32fast::Hasher::new();
    for asset in models.map(baked).chain([ROCK.clone()]) {
        checksum.update(&asset.bytes().unwrap());
    }
    let found = (BAKE_REVISION, checksum.finalize());
    assert!(CHECKSUMS.is_sorted_by(|a, b| a.0 < b.0));
    assert_eq!(
        Some(&found),
        CHECKSUMS.last(),
        "if the bake has changed, raise BAKE_REVISION and add a checksum for it"
    );
}
