//! What AMD's compiler makes of every pipeline, for a Radeon RX 6800: registers, memory, and how many subgroups fit a SIMD.
//! It needs Mesa's RADV driver, and no GPU.
//!
//! ```sh
//! SCREE_WRITE_SHADERS=$PWD/target/shaders scripts/test --lib every_variant
//! RADV_FORCE_FAMILY=navi21 VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/radeon_icd.x86_64.json \
//!     cargo bench --bench registers -- target/shaders/typical/*
//! ```
//!
//! wgpu can neither open that device nor ask for these figures, so this calls Vulkan itself, which is `unsafe`. Each call
//! gets handles of the one device, and descriptions that outlive it. Nothing is destroyed, so no handle dangles.

use std::ffi::CString;
use std::path::Path;

use anyhow::{Context, Result};
use ash::khr::pipeline_executable_properties as executables;
use ash::vk;
use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ShaderStage, TypeInner};

/// As the driver names them.
const FIGURES: [&str; 6] =
    ["VGPRs", "Spilled VGPRs", "Spilled SGPRs", "LDS size", "Subgroups per SIMD", "Instructions"];
const CAPTURE: vk::PipelineCreateFlags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;

fn main() -> Result<()> {
    let compiler = Compiler::open()?;
    println!("| Pipeline | Stage | {} |\n|{}", FIGURES.join(" | "), "---|".repeat(2 + FIGURES.len()));
    for file in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        let name = Path::new(&file).file_stem().unwrap_or_default().display();
        let source = std::fs::read_to_string(&file).with_context(|| file.clone())?;
        for row in compiler.figures(compiler.pipeline(&source).with_context(|| file.clone())?)? {
            println!("| {name} | {row} |");
        }
    }
    Ok(())
}

struct Compiler {
    device: ash::Device,
    executables: executables::Device,
    /// It keeps the loader in memory.
    _entry: ash::Entry,
}

impl Compiler {
    fn open() -> Result<Self> {
        // SAFETY: this loads the system's Vulkan loader, and the module's doc covers the calls.
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let adapter = *instance.enumerate_physical_devices()?.first().context("there is no adapter")?;
            println!("{}", instance.get_physical_device_properties(adapter).device_name_as_c_str()?.to_string_lossy());

            let features = vk::PhysicalDeviceFeatures::default().shader_int64(true).fragment_stores_and_atomics(true);
            let mut atomics = vk::PhysicalDeviceVulkan12Features::default().shader_buffer_int64_atomics(true);
            let mut rendering = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
            let mut statistics =
                vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let extensions = [executables::NAME.as_ptr()];
            let description = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .enabled_features(&features)
                .push_next(&mut atomics)
                .push_next(&mut rendering)
                .push_next(&mut statistics);
            let device = instance.create_device(adapter, &description, None)?;
            Ok(Self { executables: executables::Device::new(&instance, &device), device, _entry: entry })
        }
    }

    /// The source's first line names its compute or fragment entry point, and then any vertex one.
    fn pipeline(&self, source: &str) -> Result<vk::Pipeline> {
        let module = naga::front::wgsl::parse_str(source)?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
        let names = source.lines().next().unwrap_or_default().split_whitespace().skip(1).map(CString::new);
        let names: Vec<CString> = names.collect::<Result<_, _>>()?;
        let stages: Vec<_> = names.iter().map(|name| self.stage(&module, &info, name)).collect::<Result<_>>()?;
        let layout = self.layout(&module)?;
        let pipelines = match stages[..] {
            [stage] => {
                let description = vk::ComputePipelineCreateInfo::default().flags(CAPTURE).stage(stage).layout(layout);
                // SAFETY: see the module's doc.
                unsafe { self.device.create_compute_pipelines(vk::PipelineCache::null(), &[description], None) }
            }
            _ => self.render_pipelines(&stages, layout),
        };
        Ok(pipelines.map_err(|(_, error)| error)?[0])
    }

    fn stage<'a>(
        &self,
        module: &Module,
        info: &ModuleInfo,
        name: &'a CString,
    ) -> Result<vk::PipelineShaderStageCreateInfo<'a>> {
        let entry = module.entry_points.iter().find(|entry| entry.name.as_bytes() == name.as_bytes());
        let entry = entry.with_context(|| format!("there is no entry point {name:?}"))?;
        // As wgpu sets them for this driver, which checks the bounds of buffers itself.
        let options = spv::Options {
            lang_version: (1, 3),
            bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
            force_loop_bounding: false,
            zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
            ..Default::default()
        };
        let pipeline = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let words = spv::write_vec(module, info, &options, Some(&pipeline))?;
        // SAFETY: naga has validated the module.
        let shader =
            unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)? };
        let stage = match entry.stage {
            ShaderStage::Vertex => vk::ShaderStageFlags::VERTEX,
            ShaderStage::Fragment => vk::ShaderStageFlags::FRAGMENT,
            _ => vk::ShaderStageFlags::COMPUTE,
        };
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(shader).name(name))
    }

    /// With all that the module declares, which is in one group.
    fn layout(&self, module: &Module) -> Result<vk::PipelineLayout> {
        let bindings = module.global_variables.iter().filter_map(|(_, variable)| {
            let kind = match (variable.space, &module.types[variable.ty].inner) {
                (AddressSpace::Uniform, _) => vk::DescriptorType::UNIFORM_BUFFER,
                (_, TypeInner::Image { .. }) => vk::DescriptorType::SAMPLED_IMAGE,
                (_, TypeInner::Sampler { .. }) => vk::DescriptorType::SAMPLER,
                _ => vk::DescriptorType::STORAGE_BUFFER,
            };
            let binding = vk::DescriptorSetLayoutBinding::default().binding(variable.binding?.binding);
            Some(binding.descriptor_type(kind).descriptor_count(1).stage_flags(vk::ShaderStageFlags::ALL))
        });
        let bindings: Vec<_> = bindings.collect();
        // SAFETY: see the module's doc.
        unsafe {
            let group = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let groups = [self.device.create_descriptor_set_layout(&group, None)?];
            Ok(self
                .device
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&groups), None)?)
        }
    }

    /// With more targets than any pass has, so that no output is optimised away.
    fn render_pipelines(
        &self,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
    ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
        let formats = [vk::Format::R16G16B16A16_SFLOAT; 4];
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(vk::Format::D32_SFLOAT);
        let writes =
            [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA); 4];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let description = vk::GraphicsPipelineCreateInfo::default()
            .flags(CAPTURE)
            .stages(stages)
            .layout(layout)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .push_next(&mut targets);
        // SAFETY: see the module's doc.
        unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[description], None) }
    }

    /// A table's cells for each of the pipeline's stages.
    fn figures(&self, pipeline: vk::Pipeline) -> Result<Vec<String>> {
        // SAFETY: the pipeline has captured its statistics, and RADV gives each as an unsigned integer.
        unsafe {
            let stages = self
                .executables
                .get_pipeline_executable_properties(&vk::PipelineInfoKHR::default().pipeline(pipeline))?;
            let rows = stages.iter().zip(0..).map(|(stage, index)| {
                let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
                let all = self.executables.get_pipeline_executable_statistics(&executable)?;
                let cells = FIGURES.map(|name| {
                    let found =
                        all.iter().find(|own| own.name_as_c_str().is_ok_and(|own| own.to_bytes() == name.as_bytes()));
                    found.map_or("?".to_owned(), |figure| figure.value.u64.to_string())
                });
                Ok(format!("{} | {}", stage.name_as_c_str()?.to_string_lossy(), cells.join(" | ")))
            });
            rows.collect()
        }
    }
}
