//! The PLY header: which elements follow, and how they are stored.

use std::io::BufRead;

use crate::error::{Fault, ensure, fault};
use crate::import::text::{self, Lines};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    pub scalar: Scalar,
    /// For a list, the type of its length.
    pub length: Option<Scalar>,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The names of the images in its "TextureFile" comments.
    pub textures: Vec<String>,
}

impl Scalar {
    fn named(name: &str) -> Result<Self, Fault> {
        Ok(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(fault!("{} is not a PLY type", text::quoted(name.as_bytes()))),
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

impl Header {
    /// Reads up to the first byte of the data. `length` is the file's, which the counts must fit.
    pub fn read(lines: &mut Lines<impl BufRead>, length: u64) -> Result<Self, Fault> {
        let is_ply = lines.advance()? && lines.words().next().is_some_and(|word| word.eq_ignore_ascii_case(b"ply"));
        ensure!(is_ply, "not a PLY file: it does not start with \"ply\"");
        let ends_in_line_feed = !lines.ends_in_lone_carriage_return()?;
        let (mut encoding, mut elements, mut textures) = (None, Vec::new(), Vec::new());
        loop {
            ensure!(lines.advance()?, "the file ends before \"end_header\"");
            let words: Vec<String> = lines.words().map(|word| String::from_utf8_lossy(word).to_lowercase()).collect();
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            if words[0] == "end_header" {
                break;
            }
            textures.extend(words.starts_with(&["comment", "texturefile"]).then(|| lines.rest(2)));
            statement(&words, &mut encoding, &mut elements).map_err(|fault| lines.locate(fault))?;
        }
        if ends_in_line_feed {
            lines.skip_line_feed()?;
        }
        let encoding = encoding.ok_or_else(|| fault!("the header has no \"format\" line"))?;
        for Element { name, count, properties } in &elements {
            let bytes =
                |p: &Property| if encoding == Encoding::Text { 1 } else { p.length.unwrap_or(p.scalar).bytes() };
            let least = properties.iter().map(bytes).sum::<usize>().max(1) as u64;
            ensure!(*count <= length / least, "the header counts {count} of {name:?}, too many for {length} bytes");
        }
        Ok(Self { encoding, elements, textures })
    }
}

fn statement(words: &[&str], encoding: &mut Option<Encoding>, elements: &mut Vec<Element>) -> Result<(), Fault> {
    let (length, scalar, name) = match *words {
        ["format", name, ..] => {
            *encoding = Some(match name {
                "ascii" => Encoding::Text,
                "binary_little_endian" => Encoding::LittleEndian,
                "binary_big_endian" => Encoding::BigEndian,
                _ => return Err(fault!("{} is not a PLY format", text::quoted(name.as_bytes()))),
            });
            return Ok(());
        }
        ["element", name, count] => {
            let count = text::integer(count.as_bytes())?.try_into().map_err(|_| fault!("the count is negative"))?;
            elements.push(Element { name: name.to_owned(), count, properties: Vec::new() });
            return Ok(());
        }
        ["property", "list", length, scalar, name] => (Some(Scalar::named(length)?), scalar, name),
        ["property", scalar, name] => (None, scalar, name),
        [keyword @ ("format" | "element" | "property"), ..] => return Err(fault!("a malformed {keyword:?} line")),
        // Comments, with or without their keyword.
        _ => return Ok(()),
    };
    let element = elements.last_mut().ok_or_else(|| fault!("a property comes before any element"))?;
    element.properties.push(Property { name: name.to_owned(), scalar: Scalar::named(scalar)?, length });
    Ok(())
}
