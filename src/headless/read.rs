//! Copies from the GPU, and waits for it.

use std::sync::mpsc;

use wgpu::{BufferUsages, TextureUsages};

use crate::error::{Error, Result, ensure};
use crate::mesh::Image;
use crate::render::gpu;

/// Copies a 2D texture, such as a [view's output](crate::View::output), and waits for it. Gives its rows, top first and without padding.
pub fn read_texture(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Result<Vec<u8>> {
    let texel_bytes = texture.format().block_copy_size(None).filter(|_| texture.format().block_dimensions() == (1, 1));
    let is_plain = texture.usage().contains(TextureUsages::COPY_SRC)
        && texture.sample_count() == 1
        && texture.depth_or_array_layers() == 1;
    ensure!(texel_bytes.is_some() && is_plain, "the texture is not one plain layer that may be copied from");
    let row = texture.width() * texel_bytes.unwrap_or(0);
    let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let bytes = read(device, queue, u64::from(stride) * u64::from(texture.height()), |encoder, buffer| {
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
    })?;
    if stride == row {
        return Ok(bytes);
    }
    Ok(bytes.chunks(stride as usize).map(|padded| &padded[..row as usize]).collect::<Vec<_>>().concat())
}

pub(super) fn check_is_picture(texture: &wgpu::Texture) -> Result<()> {
    let format = texture.format();
    ensure!(
        format.remove_srgb_suffix() == wgpu::TextureFormat::Rgba8Unorm,
        "a picture in {format:?} is not 8-bit RGBA"
    );
    Ok(())
}

pub(super) fn read_picture(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Result<Image> {
    check_is_picture(texture)?;
    let size = glam::UVec2::new(texture.width(), texture.height());
    Image::from_pixels(size, read_texture(device, queue, texture)?.as_chunks().0.to_vec())
}

/// What `copy` puts into a buffer of this size.
pub(crate) fn read(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    bytes: u64,
    copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::fmt::Display| Error::Device(format!("cannot read from the GPU: {cause}"));
    if bytes > device.limits().max_buffer_size {
        return Err(failed(&"it is larger than the device's largest buffer"));
    }
    gpu::check_alive(device, "cannot read from the GPU")?;
    let buffer = gpu::buffer(device, "read back", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let (mut encoder, (mapped, is_mapped)) = (device.create_command_encoder(&Default::default()), mpsc::channel());
    copy(&mut encoder, &buffer);
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = mapped.send(result));
    finish(device, queue, encoder.finish())?;
    // Another thread's poll may have taken the callback, and still be running it.
    is_mapped
        .recv_timeout(std::time::Duration::from_secs(60))
        .map_err(|cause| failed(&cause))?
        .map_err(|cause| failed(&cause))?;
    Ok(buffer.get_mapped_range(..).map_err(|cause| failed(&cause))?[..bytes as usize].to_vec())
}

pub(crate) fn finish(device: &wgpu::Device, queue: &wgpu::Queue, commands: wgpu::CommandBuffer) -> Result<()> {
    let submission_index = Some(queue.submit([commands]));
    let polled = device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
    polled.map(drop).map_err(|cause| Error::Device(format!("waiting for the GPU: {cause}")))
}
