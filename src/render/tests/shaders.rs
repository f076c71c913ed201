//! Checks of the shaders that need no GPU.

use std::path::Path;

use naga::Module;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use rayon::prelude::*;

use crate::render::gpu::{Program, Stage, Switch, Variant, layout_entries};
use crate::render::passes::*;

macro_rules! named {
    ($($pass:ident::$program:ident,)*) => {
        [$((concat!(stringify!($pass), "-", stringify!($program)), &$pass::$program)),*]
    };
}

fn named_programs() -> impl Iterator<Item = (&'static str, &'static Program)> {
    let named = named![
        instance_cull::HIERARCHY,
        instance_cull::PROGRAM,
        persistent_cull::PROGRAM,
        level_cull::NODES,
        level_cull::SWEEP,
        level_cull::CLUSTERS,
        requests::PROGRAM,
        plan::PROGRAM,
        pyramid::PROGRAM,
        kept::PROGRAM,
        raster_software::SOLID,
        raster_software::SMALL,
        raster_software::SPECKS,
        raster_software::MASKED,
        raster_hardware::ONE_SIDED,
        raster_hardware::TWO_SIDED,
        raster_hardware::MASKED,
        caps::PROGRAM,
        coverage::PROGRAM,
        lines::CUTS,
        lines::PROGRAM,
        base_pass::PLAIN,
        base_pass::ONLY_PLAIN,
        base_pass::VERTEX_COLOR,
        base_pass::MAPPED,
        gloss_pass::PROGRAM,
        see_through::PROGRAM,
        ambient_occlusion::FIND,
        ambient_occlusion::SMOOTH,
        meter::PROGRAM,
        bloom::GATHER,
        bloom::SHRINK,
        bloom::SPREAD,
        lamp_cull::PROGRAM,
        shadow_review::PROGRAM,
        shadow_mark::SOLID,
        shadow_mark::RECEIVERS,
        shadow_mark::LAYERS,
        shadow_assign::PROGRAM,
        shadow_pages::CLEAR,
        shadow_pages::SUM_UP,
        shadow_mask::PROGRAM,
        light::PROGRAM,
        light::BEHIND,
        refraction::SHRINK,
        refraction::PROGRAM,
        anti_alias::PROGRAM,
        smooth_edges::PROGRAM,
        debug_view::PROGRAM,
        composite::PLAIN,
        composite::REVERSED,
        emit::OCCLUSION,
    ];
    named.into_iter().chain(emit::PROGRAMS.iter().map(|(_, program)| (program.entry, program)))
}

pub fn programs() -> Vec<&'static Program> {
    named_programs().map(|(_, program)| program).collect()
}

/// Every setting of its switches, with one bank in the pool and with more. Of many switches, each alone and all together:
/// those are of the lighting, where each only guards a branch. So does that for sections, which is tried with any one other.
pub fn variants(program: &Program) -> Vec<Variant> {
    let count = program.switches.len() as u32;
    let of_sections = program.switches.iter().position(|switch| matches!(switch, Switch::Sections));
    let is_tried = |bits: &u32| {
        let has_sections = of_sections.is_some_and(|bit| bits >> bit & 1 != 0);
        (count <= 5 && !has_sections) || bits.count_ones() <= 1 + u32::from(has_sections) || bits.count_ones() == count
    };
    let all = (0..1u32 << count).filter(is_tried).flat_map(|bits| {
        [1, 3].map(|pool_banks| {
            let plain = Variant { switches: 0, pool_banks, bank_pages: 2048, raster_lanes: 64 };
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

/// The 32-bit tier must validate without any optional capability, but for the one that DirectX's queues need.
pub fn validated(source: &str, wide_atomics: bool) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let wide = Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_MIN_MAX;
    let capabilities = if wide_atomics { Capabilities::default() | wide } else { Capabilities::default() };
    let coherence = match source.contains("COHERENT_QUEUES = true") {
        true => Capabilities::MEMORY_DECORATION_COHERENT,
        false => Capabilities::empty(),
    };
    let info = Validator::new(ValidationFlags::all(), capabilities | coherence).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))))
}

#[test]
fn every_variant_validates_and_translates_to_spirv_msl_and_hlsl() {
    let jobs: Vec<_> = named_programs()
        .flat_map(|(name, program)| variants(program).into_iter().map(move |variant| (name, program, variant)))
        .collect();
    jobs.into_par_iter().for_each(|(name, program, variant)| {
        if let Some(folder) = std::env::var_os("SCREE_WRITE_SHADERS") {
            write_shader(folder.as_ref(), name, program, variant);
        }
        let (module, info) = validated(&program.source(variant), variant.has(Switch::WideAtomics));
        assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap().is_empty());

        let metal = to_metal(&module, &info);
        assert!(metal.contains(program.entry));
        assert_eq!(bitcast_of_packed_member(&metal), None, "{}", program.entry);

        let shader_model =
            if variant.has(Switch::WideAtomics) { hlsl::ShaderModel::V6_6 } else { hlsl::ShaderModel::V5_1 };
        let (options, pipeline, mut direct3d) =
            (hlsl::Options { shader_model, ..Default::default() }, hlsl::PipelineOptions::default(), String::new());
        let translated = hlsl::Writer::new(&mut direct3d, &options, &pipeline).write(&module, &info, None).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok) && direct3d.contains(program.entry));
        assert_eq!(direct3d.matches("globallycoherent ").count(), 2 * usize::from(variant.has(Switch::CoherentQueues)));
    });
}

#[test]
fn no_stage_binds_more_than_the_default_limits_allow() {
    use wgpu::{BindingType, BufferBindingType, ShaderStages};
    let limits = wgpu::Limits::default();
    for (name, program) in named_programs() {
        let variant = Variant { switches: u32::MAX, pool_banks: 1, bank_pages: 2048, raster_lanes: 64 };
        let entries = layout_entries(program.slots, program.narrow(variant), program.stage == Stage::Compute);
        for stage in [ShaderStages::COMPUTE, ShaderStages::VERTEX, ShaderStages::FRAGMENT] {
            let count = |is_of_kind: fn(&BindingType) -> bool| {
                entries.iter().filter(|entry| entry.visibility.contains(stage) && is_of_kind(&entry.ty)).count() as u32
            };
            let storage = count(|ty| matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { .. }, .. }));
            let textures = count(|ty| matches!(ty, BindingType::Texture { .. }));
            assert!(storage <= limits.max_storage_buffers_per_shader_stage, "{name}: {storage} in {stage:?}");
            assert!(textures <= limits.max_sampled_textures_per_shader_stage, "{name}: {textures} in {stage:?}");
        }
    }
}

/// Else it fails only once a frame needs its pipeline, or silently sees a posed mesh at rest.
#[test]
fn each_program_binds_what_it_uses_and_knows_of_the_poses_that_it_asks_for() {
    use wgpu::ShaderStages;
    let faults = Vec::from_iter(named_programs()).into_par_iter().flat_map_iter(|(name, program)| {
        let variant = *variants(program).last().unwrap();
        let vertex = if let Stage::Render { vertex, .. } = program.stage { vertex } else { "" };
        let mut module = naga::front::wgsl::parse_str(&program.source(variant)).unwrap();
        module.entry_points.retain(|entry| [program.entry, vertex].contains(&&*entry.name));
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).unwrap();

        let (bound, mut faults) = (layout_entries(program.slots, variant, vertex.is_empty()), Vec::new());
        for (number, entry) in module.entry_points.iter().enumerate() {
            let stage = match entry.stage {
                naga::ShaderStage::Vertex => ShaderStages::VERTEX,
                naga::ShaderStage::Fragment => ShaderStages::FRAGMENT,
                _ => ShaderStages::COMPUTE,
            };
            let used = module.global_variables.iter().filter(|(own, _)| !info.get_entry_point(number)[*own].is_empty());
            for (global, place) in used.filter_map(|(_, global)| Some((global, global.binding?.binding))) {
                if !bound.iter().any(|own| own.binding == place && own.visibility.contains(stage)) {
                    faults.push(format!("{name} lacks {:?} in {stage:?}", global.name));
                }
            }
        }
        let asks = module.functions.iter().any(|(_, function)| function.name.as_deref() == Some("pose_in"));
        faults.extend((asks && !variant.has(Switch::Poses)).then(|| format!("{name} lacks the switch for poses")));
        faults
    });
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}

/// For `scripts/check-tint` and the benchmark `registers`, which give them to other compilers.
fn write_shader(folder: &Path, name: &str, program: &Program, variant: Variant) {
    let is_portable = !variant.has(Switch::WideAtomics) && !variant.has(Switch::CoherentQueues);
    let camera = program.narrow(Variant { switches: 0, pool_banks: 1, ..variant }.with(Switch::WideAtomics, true));
    let vertex = if let Stage::Render { vertex, .. } = program.stage { vertex } else { "" };
    let source = format!("// {} {vertex}\n{}", program.entry, program.source(variant));
    let name = name.to_lowercase().replace("-program", "");
    let Variant { switches, pool_banks, .. } = variant;
    let portable = is_portable.then(|| format!("portable/{name}-{switches:x}-{pool_banks}.wgsl"));
    let typical = (variant == camera).then(|| format!("typical/{name}.wgsl"));
    for file in portable.into_iter().chain(typical).map(|file| folder.join(file)) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, &source).unwrap();
    }
}

/// Metal's compiler refuses this shape: a packed vector is smaller than the one that it is cast to.
fn bitcast_of_packed_member(metal: &str) -> Option<&str> {
    let declarations = metal.lines().filter_map(|line| line.trim().strip_prefix("metal::packed_")?.strip_suffix(';'));
    let packed: Vec<&str> = declarations.filter_map(|declaration| Some(declaration.split_once(' ')?.1)).collect();
    let casts = metal.split("as_type<metal::").skip(1).filter_map(|cast| cast.split_once(">("));
    let operands = casts.filter(|(to, _)| !to.starts_with("packed_")).filter_map(|(_, rest)| rest.split(')').next());
    let mut members = operands.filter(|operand| !operand.contains(['(', ' ']));
    members.find(|operand| operand.rsplit_once('.').is_some_and(|(_, member)| packed.contains(&member)))
}

#[test]
fn a_bitcast_that_metal_refuses_is_found() {
    let source = debug_view::PROGRAM.source(variants(&debug_view::PROGRAM)[0]);
    let (module, info) =
        validated(&source.replace("bitcast<vec3u>(corner)", "bitcast<vec3u>(hit.cluster.corner)"), false);
    assert!(bitcast_of_packed_member(&to_metal(&module, &info)).is_some_and(|member| member.ends_with(".corner")));
}

fn to_metal(module: &Module, info: &ModuleInfo) -> String {
    let options = msl::Options { lang_version: (2, 4), fake_missing_bindings: true, ..Default::default() };
    let (metal, translated) = msl::write_string(module, info, &options, &msl::PipelineOptions::default()).unwrap();
    assert!(translated.entry_point_names.iter().all(Result::is_ok));
    metal
}
