//! The shaders' structs and loaders, against their Rust twins.

use std::collections::BTreeSet;
use std::mem::offset_of;

use super::shaders::{validated, variants};
use super::stage::*;
use crate::asset::{ClusterHeader, NodeChild};
use crate::headless::read::{finish, read};
use crate::render::gpu::records::*;
use crate::render::gpu::{self, Slot};
use crate::render::passes::plan;

/// A struct's name, its size, and its fields' names and offsets.
type Layout = (&'static str, usize, Vec<(&'static str, usize)>);

macro_rules! layouts {
    ($($name:ident: $($field:ident)*;)*) => {
        vec![$((stringify!($name), size_of::<$name>(), vec![$((stringify!($field), offset_of!($name, $field))),*])),*]
    };
}

/// Those that shaders put together from words, each with its loader.
fn loaded() -> impl Iterator<Item = (Layout, &'static str)> {
    let layouts: Vec<Layout> = layouts! {
        ChunkRecord: origin_high mesh origin_low style;
        StyleRecord: tint materials material_step camera_layers shadow_layers pose;
        PoseRecord: motion previous_motion flags offsets center stretch half_size rounding reach offset_step;
        JointBox: low slack high;
        Rough: linear_step shift_step error;
        MeshRecord: center single_cluster_levels half_size changed_flags root page_table materials first_page steps_per_unit is_solid;
        NodeChild: center error half_size link sphere distance page joint_mask sway;
        GeneralLinear: x_axis stretch y_axis handedness z_axis;
        PreviousTransform: x_axis x y_axis y z_axis z;
        MaterialRecord: base_color metallic roughness normal_scale occlusion_strength emissive flags solid_from transmission present_from;
        GlossRecord: reflectance specular sheen sheen_roughness coat coat_roughness coat_normal_scale inverse_ior absorption thickness;
        MapRecord: linear offset levels flags;
        LevelRecord: size first_entry first_page;
        ClusterHeader: corner shape streams size_xy size_z_edge finer_cone sphere error normal material distance;
    };
    let loaders = [
        "chunk",
        "style",
        "pose",
        "joint_box",
        "rough",
        "mesh",
        "child",
        "general_linear",
        "previous_transform",
        "material",
        "gloss",
        "map_record",
        "level",
        "header",
    ];
    layouts.into_iter().zip(loaders)
}

fn common_source() -> String {
    plan::PROGRAM.source(variants(&plan::PROGRAM)[0])
}

#[test]
fn structs_are_laid_out_like_their_wgsl_twins() {
    let bound: Vec<Layout> = layouts! {
        Lens: view_from_world eye_high focal eye_low near perspective error_per_depth stretch is_skewed;
        PyramidLevel: first_word width height stride;
        HostDepth: offset slope far keeps_background;
        Frame: unchanging lens previous_lens previous_view_from_view world_from_view surroundings_from_world
            pyramid_levels host_depth queue_starts queue_capacities size
            viewport_scale viewport_shift tiles target_origin jitter_motion
            sun_direction exposure sun_color subpixels sky_color software_edge
            ground_color instance_count background is_studio floor_center floor_radius bloom history_weight is_still
            bins_start visible_capacity has_history step_budget idle_rounds polls
            debug_view encode_srgb all_opaque instance_bits occlusion_radius light_count focus zero
            error_per_depth layers request_capacity branch_count leaves_start leaves_capacity sample_phase
            sections grid_center grid_radius whole_size corner_in_whole heights grid_step section_count has_caps draws_edges
            is_transparent;
        ShadowLight: eye_high near eye_low empty_depth id radius;
        SunLevel: eye_page eye_texel;
        ShadowFrame: unchanging sun_from_world lights sun_levels receiver_depth first_exponent has_sun lamp_count error_texels
            widest_texel distance number capacity most_drawn change_count reported were_whole were_final;
        ChangedBox: axes center rounding shift;
        ShadowPage: lens light place level face state drawn_in wanted_in entry guess guess_offset lag slow_frames;
        ShadowEntry: key page depth_offset flags;
        ShadowTable: entries wanted_count is_full wanted spare;
        DrawnPage: center focal owner;
        Lamp: position inverse_squared_range color cone_scale direction cone_offset;
        Queue: head tail available pending;
        Counters: queues visible bins leaves leaves_set_aside instances_set_aside instances_tested nodes_tested clusters_tested
            triangles repushed leftover level_first level_end
            pages_wanted pages_drawn pages_lacking pages_unconfirmed sun_levels_drawn coarse_views;
        BinRange: first end;
        Arguments: pages seeds leaves nodes clusters visible raster ranges;
        VisibleCluster: x_axis instance y_axis address z_axis materials translation nearest;
        Instance: translation chunk linear;
        HierarchyNode: center_high count center_low half_size children;
    };
    let (module, _) = validated(&common_source(), false);
    let mut checked = BTreeSet::from(["MaterialWithMaps"]);
    for (name, size, fields) in bound.into_iter().chain(loaded().map(|(layout, _)| layout)) {
        let (_, twin) = module.types.iter().find(|(_, twin)| twin.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &twin.inner else { panic!("{name} is not a struct") };
        let offsets: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        assert_eq!((offsets, *span as usize), (fields, size), "{name}");
        checked.insert(name);
    }
    for item in syn::parse_file(include_str!("../gpu/records.rs")).unwrap().items {
        if let syn::Item::Struct(record) = item {
            assert!(checked.contains(record.ident.to_string().as_str()), "{} is not held against a twin", record.ident);
        }
    }
}

#[test]
fn each_loader_finds_each_field_where_rust_puts_it() {
    const WORDS: usize = 16;
    let Gpu { device, queue, .. } = &*BEST;
    let (mut members, mut body) = (String::new(), String::new());
    for ((name, ..), loader) in loaded() {
        members += &format!("@size({}) of_{loader}: {name},", 4 * WORDS);
        body += &format!("loaded.of_{loader} = load_{loader}(0u);");
    }
    let source = format!(
        "{}struct Loaded {{ {members} }} @group(0) @binding(999) var<storage, read_write> loaded: Loaded;
        @compute @workgroup_size(1) fn load_all() {{ {body} }}",
        common_source()
    );
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: Some("load_all"),
        compilation_options: Default::default(),
        cache: None,
    });
    let words: [u32; WORDS] = std::array::from_fn(|word| (1.0 + word as f32).to_bits());
    let (input, output) =
        (gpu::storage_buffer(device, "words", 4 * WORDS as u64), gpu::storage_buffer(device, "loaded", 1024));
    queue.write_buffer(&input, 0, bytemuck::cast_slice(&words));
    let entries = [(Slot::Tables as u32, &input), (Slot::Pool as u32, &input), (999, &output)]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    finish(device, queue, encoder.finish()).unwrap();
    let bytes = read(device, queue, 1024, |encoder, buffer| encoder.copy_buffer_to_buffer(&output, 0, buffer, 0, 1024))
        .unwrap();

    let (twins, _) = validated(&common_source(), false);
    for (((name, ..), _), found) in loaded().zip(bytemuck::pod_collect_to_vec::<u8, u32>(&bytes).chunks(WORDS)) {
        let (_, twin) = twins.types.iter().find(|(_, twin)| twin.name.as_deref() == Some(name)).unwrap();
        let naga::TypeInner::Struct { members, .. } = &twin.inner else { panic!("{name} is not a struct") };
        for member in members {
            let first = member.offset as usize / 4;
            let own = first..first + twins.types[member.ty].inner.size(twins.to_ctx()) as usize / 4;
            assert_eq!(found[own.clone()], words[own], "{name}.{:?}", member.name);
        }
    }
}
