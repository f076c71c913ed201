//! The bake of a mesh file, file to file, beside meshoptimizer's `clod_build` alone on the same mesh.
//!
//! `cargo bench --bench bake -- MESH`

use std::time::Instant;

use scree::BakeSettings;

const PAIRS: usize = 5;

fn seconds(work: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

fn main() -> anyhow::Result<()> {
    let path = std::env::args().skip(1).find(|argument| argument != "--bench");
    let path = path.ok_or_else(|| anyhow::anyhow!("usage: cargo bench --bench bake -- MESH"))?;
    let (model, folder) = (scree::import(&path)?, tempfile::tempdir()?);
    let output = folder.path().join("baked.scree");
    let mut pairs = Vec::new();
    for _ in 0..PAIRS {
        let own = seconds(|| Ok(scree::bake(&scree::import(&path)?, &BakeSettings::default())?.save(&output)?))?;
        let baseline = seconds(|| {
            for mesh in &model.meshes {
                let vertices = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), 12, 0)?;
                let input = meshopt::ClodMesh::new(mesh.triangles.as_flattened(), &vertices);
                meshopt::clod_build(meshopt::clod_default_config(128), &input, |_, _| 0);
            }
            Ok(())
        })?;
        pairs.push((own / baseline, own, baseline));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((ratio, own, baseline), info) = (pairs[PAIRS / 2], scree::Asset::open(&output)?.info());
    let per_triangle = |bytes: u64| bytes as f64 / info.triangles as f64;
    println!(
        "bake {own:.2} s on {} threads, clod_build {baseline:.2} s: {ratio:.2} times as long",
        rayon::current_num_threads()
    );
    println!(
        "{:.2} bytes a triangle on disk, {:.2} on the GPU",
        per_triangle(info.file_bytes),
        per_triangle(info.gpu_bytes)
    );
    println!("{:.1} triangles a cluster", info.cluster_triangles as f64 / info.clusters as f64);
    Ok(())
}
