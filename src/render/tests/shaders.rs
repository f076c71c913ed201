//! Checks of the shaders that need no GPU.

use naga::Module;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use rayon::prelude::*;

use crate::render::gpu::{Program, Switch, Variant};
use crate::render::passes::*;

pub fn programs() -> Vec<&'static Program> {
    let culling = [
        &instance_cull::PROGRAM,
        &persistent_cull::PROGRAM,
        &level_cull::NODES,
        &level_cull::CLUSTERS,
        &plan::PROGRAM,
        &pyramid::PROGRAM,
        &kept::PROGRAM,
    ];
    let raster = [
        &raster_software::SOLID,
        &raster_software::SMALL,
        &raster_software::SPECKS,
        &raster_software::MASKED,
        &raster_hardware::ONE_SIDED,
        &raster_hardware::MASKED,
    ];
    let shading = [
        &base_pass::PLAIN,
        &base_pass::ONLY_PLAIN,
        &base_pass::VERTEX_COLOR,
        &base_pass::MAPPED,
        &see_through::PROGRAM,
        &light::PROGRAM,
        &anti_alias::PROGRAM,
        &debug_view::PROGRAM,
        &composite::PLAIN,
        &composite::REVERSED,
        &emit::OCCLUSION,
    ];
    culling.into_iter().chain(raster).chain(shading).chain(emit::PROGRAMS.iter().map(|(_, program)| program)).collect()
}

/// Every setting of its switches, with the fewest bindings and with more.
pub fn variants(program: &Program) -> Vec<Variant> {
    let all = (0..1u32 << program.switches.len()).flat_map(|bits| {
        [(1, 0), (3, 2)].map(|(pool_banks, map_arrays)| {
            let plain = Variant { switches: 0, pool_banks, bank_pages: 2048, raster_lanes: 64, map_arrays };
            program.narrow(
                program
                    .switches
                    .iter()
                    .zip(0..)
                    .fold(plain, |variant, (&switch, bit)| variant.with(switch, bits >> bit & 1 != 0)),
            )
        })
    });
    let mut all: Vec<Variant> = all.collect();
    all.dedup();
    all
}

/// The 32-bit tier must validate without any optional capability.
pub fn validated(source: &str, wide_atomics: bool) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let wide = Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_MIN_MAX;
    let capabilities = if wide_atomics { Capabilities::default() | wide } else { Capabilities::default() };
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))))
}

#[test]
fn every_variant_validates_and_translates_to_spirv_msl_and_hlsl() {
    use naga::back::{hlsl, msl, spv};
    let jobs: Vec<_> = programs()
        .into_iter()
        .flat_map(|program| variants(program).into_iter().map(move |variant| (program, variant)))
        .collect();
    jobs.into_par_iter().for_each(|(program, variant)| {
        let (module, info) = validated(&program.source(variant), variant.has(Switch::WideAtomics));
        assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().is_empty());

        let options = msl::Options { lang_version: (2, 4), fake_missing_bindings: true, ..Default::default() };
        let (metal, translated) =
            msl::write_string(&module, &info, &options, &msl::PipelineOptions::default()).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok) && metal.contains(program.entry));

        let shader_model =
            if variant.has(Switch::WideAtomics) { hlsl::ShaderModel::V6_6 } else { hlsl::ShaderModel::V5_1 };
        let (options, pipeline, mut direct3d) =
            (hlsl::Options { shader_model, ..Default::default() }, hlsl::PipelineOptions::default(), String::new());
        let translated = hlsl::Writer::new(&mut direct3d, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok) && direct3d.contains(program.entry));
    });
}
