//! Buffer views that are compressed with meshoptimizer.

use super::document::Meshopt;
use crate::error::{Fault, ensure, fault};

pub(super) fn meshopt(view: &Meshopt, code: &[u8]) -> Result<Vec<u8>, Fault> {
    let (count, stride) = (view.count, view.byte_stride);
    let indices = match view.mode.as_str() {
        "ATTRIBUTES" => return vertices(view, code),
        "TRIANGLES" if count.is_multiple_of(3) => meshopt::decode_index_buffer::<u32>(code, count),
        "INDICES" => meshopt::decode_index_sequence::<u32>(code, count),
        mode => return Err(fault!("{count} elements in the mode {mode:?} cannot be decoded")),
    };
    ensure!(matches!(stride, 2 | 4), "an index cannot have {stride} bytes");
    let indices = indices.map_err(|_| fault!("its compressed indices are broken"))?;
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn vertices(view: &Meshopt, code: &[u8]) -> Result<Vec<u8>, Fault> {
    let (count, stride) = (view.count, view.byte_stride);
    ensure!((4..=256).contains(&stride) && stride.is_multiple_of(4), "a compressed vertex cannot have {stride} bytes");
    let mut words = vec![0u32; count * stride / 4];
    // The crate's safe function needs the stride at compile time.
    // SAFETY: `words` holds `count * stride` bytes, the stride is one that the decoder accepts, and it
    // reads at most `code.len()` bytes, which it does not trust.
    let status = unsafe {
        meshopt::ffi::meshopt_decodeVertexBuffer(words.as_mut_ptr().cast(), count, stride, code.as_ptr(), code.len())
    };
    ensure!(status == 0, "its compressed vertices are broken");
    match (view.filter.as_str(), stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(bytemuck::cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(bytemuck::cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(bytemuck::cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<i8>(bytemuck::cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<i16>(bytemuck::cast_slice_mut(&mut words)),
        (filter, _) => return Err(fault!("the filter {filter:?} does not apply to {stride} bytes")),
    }
    Ok(bytemuck::cast_slice(&words).to_vec())
}
