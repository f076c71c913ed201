//! Little-endian values in a byte stream.

use std::ops::Range;

use crate::asset::bits::{unzigzag, zigzag};
use crate::error::{Fault, ensure, fault};

/// A value that writes itself to a file, and reads itself back from untrusted bytes.
pub(in crate::asset) trait Stored: Sized {
    fn put(&self, out: &mut Vec<u8>);

    /// Reads from the front of `bytes`, and leaves the rest there.
    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault>;

    #[cfg_attr(
        not(feature = "bake"),
        allow(dead_code, reason = "only the bake writes, but each type keeps both ways together")
    )]
    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.put(&mut bytes);
        bytes
    }
}

macro_rules! stored_numbers {
    ($($number:ty),*) => {$(
        impl Stored for $number {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
                let (first, rest) = bytes.split_first_chunk().ok_or_else(|| fault!("it ends too early"))?;
                *bytes = rest;
                Ok(Self::from_le_bytes(*first))
            }
        }
    )*};
}

stored_numbers!(u8, u16, u32, u64, i32, f32, f64);

/// Declares structs that are stored as their fields, in order.
macro_rules! records {
    ($(struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        pub(super) struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl $crate::asset::format::bytes::Stored for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
                Ok(Self { $($field: $crate::asset::format::bytes::Stored::pull(bytes)?),* })
            }
        }
    )*};
}

pub(super) use records;

impl Stored for bool {
    fn put(&self, out: &mut Vec<u8>) {
        u8::from(*self).put(out);
    }

    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
        Ok(u8::pull(bytes)? != 0)
    }
}

impl Stored for String {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_bytes().to_vec().put(out);
    }

    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
        Ok(Self::from_utf8_lossy(&Vec::pull(bytes)?).into_owned())
    }
}

impl<T: Stored> Stored for Range<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.start.put(out);
        self.end.put(out);
    }

    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
        Ok(T::pull(bytes)?..T::pull(bytes)?)
    }
}

/// A `u32` whose highest value stands for none.
pub(in crate::asset) struct Index(pub Option<u32>);

impl Stored for Index {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.unwrap_or(u32::MAX).put(out);
    }

    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
        Ok(Self(Some(u32::pull(bytes)?).filter(|&index| index != u32::MAX)))
    }
}

/// Zigzag-mapped, in seven bits a byte: small values are short.
#[derive(Clone, Copy, Default)]
pub(super) struct Short(pub i32);

impl Stored for Short {
    fn put(&self, out: &mut Vec<u8>) {
        let mut rest = zigzag(self.0);
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
        let mut value = 0;
        for shift in (0..32).step_by(7) {
            let byte = u8::pull(bytes)?;
            value |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(Self(unzigzag(value)));
            }
        }
        Err(fault!("a number is too long"))
    }
}

/// A flag, and then the value if there is one.
impl<T: Stored> Stored for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        if let Some(value) = self {
            value.put(out);
        }
    }

    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
        bool::pull(bytes)?.then(|| T::pull(bytes)).transpose()
    }
}

impl<T: Stored + Copy + Default, const N: usize> Stored for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(out));
    }

    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
        let mut values = [T::default(); N];
        for value in &mut values {
            *value = T::pull(bytes)?;
        }
        Ok(values)
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
        let count = u32::pull(bytes)? as usize;
        ensure!(count <= bytes.len(), "a list counts {count} entries, but only {} bytes are left", bytes.len());
        (0..count).map(|_| T::pull(bytes)).collect()
    }
}
