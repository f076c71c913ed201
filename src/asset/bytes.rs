//! Little-endian values in a byte stream.

use glam::{Affine2, DAffine3, DVec3};

use super::bits::{unzigzag, zigzag};
use crate::error::{Fault, ensure, fault};

/// A value that writes itself to a file, and reads itself back from untrusted bytes.
pub(super) trait Stored: Sized {
    fn put(&self, out: &mut Vec<u8>);

    /// Reads from the front of `bytes`, and leaves the rest there.
    fn pull(bytes: &mut &[u8]) -> Result<Self, Fault>;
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

/// Stores a type as another, given the conversions there and back.
macro_rules! stored_as {
    ($type:ty, $form:ty, $to:expr, checked $from:expr) => {
        impl Stored for $type {
            fn put(&self, out: &mut Vec<u8>) {
                let to: fn(&Self) -> $form = $to;
                to(self).put(out);
            }

            fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
                let from: fn($form) -> Option<Self> = $from;
                from(<$form>::pull(bytes)?).ok_or_else(|| {
                    crate::error::fault!("it has a kind of {} that this Scree does not know", stringify!($type))
                })
            }
        }
    };
    ($type:ty, $form:ty, $to:expr, $from:expr) => {
        stored_as!($type, $form, $to, checked | form | Some(form).map($from));
    };
}

/// Stores a struct as the listed fields, in order.
macro_rules! stored_fields {
    ($type:ty: $($field:ident),*) => {
        impl Stored for $type {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
                Ok(Self { $($field: Stored::pull(bytes)?),* })
            }
        }
    };
}

pub(super) use {stored_as, stored_fields};

stored_as!(bool, u8, |&value| value.into(), |byte| byte != 0);
stored_as!(String, Vec<u8>, |text| text.as_bytes().to_vec(), |bytes| String::from_utf8_lossy(&bytes).into_owned());
stored_as!(Option<u32>, u32, |index| index.unwrap_or(u32::MAX), |index| (index != u32::MAX).then_some(index));
stored_as!(Option<usize>, Option<u32>, |index| index.map(|i| i as u32), |index| index.map(|i| i as usize));
stored_as!(usize, u32, |&index| index as u32, |index| index as usize);
stored_as!(Affine2, [f32; 6], Affine2::to_cols_array, |columns| Affine2::from_cols_array(&columns));
stored_as!(DVec3, [f64; 3], DVec3::to_array, DVec3::from);
stored_as!(DAffine3, [f64; 12], DAffine3::to_cols_array, |columns| DAffine3::from_cols_array(&columns));
stored_fields!(std::ops::Range<u32>: start, end);
stored_fields!(std::ops::Range<u64>: start, end);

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

/// Stores each listed type's option as a flag, and then the value if there is one.
macro_rules! stored_options {
    ($($type:ty),*) => {$(
        impl Stored for Option<$type> {
            fn put(&self, out: &mut Vec<u8>) {
                self.is_some().put(out);
                self.iter().for_each(|value| value.put(out));
            }

            fn pull(bytes: &mut &[u8]) -> Result<Self, Fault> {
                bool::pull(bytes)?.then(|| <$type>::pull(bytes)).transpose()
            }
        }
    )*};
}

pub(super) use stored_options;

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
