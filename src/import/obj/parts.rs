//! An OBJ's objects and groups, as a tree of parts.

use rustc_hash::FxHashMap;

use crate::mesh::{Mesh, MeshPart};

/// A part is made at its first face, since exporters also name groups that hold only vertices.
#[derive(Default)]
pub(super) struct PartTree {
    parts: Vec<MeshPart>,
    /// By the parent and the name.
    known: FxHashMap<(Option<usize>, Vec<u8>), usize>,
    /// The words of the latest `o` and `g`.
    object: Vec<Vec<u8>>,
    groups: Vec<Vec<u8>>,
    /// Whether no face has come since the latest `g`.
    are_groups_new: bool,
    /// Whether an `o` came before the first face of the latest `g`. The groups then hold the objects, and outlast them.
    are_groups_outside: bool,
    /// Whether the last run is of the latest `o` and `g`.
    is_run_open: bool,
    /// Each run's first triangle, and its part.
    runs: Vec<(usize, u32)>,
}

impl PartTree {
    pub fn set_object(&mut self, text: &[u8]) {
        self.object = words_before_comment(text);
        self.is_run_open = false;
        self.are_groups_outside |= self.are_groups_new;
        if !self.are_groups_outside {
            self.groups.clear();
        }
    }

    pub fn set_groups(&mut self, text: &[u8]) {
        self.groups = words_before_comment(text);
        self.is_run_open = false;
        self.are_groups_new = true;
        self.are_groups_outside = false;
    }

    pub fn add_face(&mut self, first_triangle: usize) {
        if !self.is_run_open {
            let part = self.current_part();
            self.runs.push((first_triangle, part as u32));
        }
        self.is_run_open = true;
        self.are_groups_new = false;
    }

    /// Each word of a `g` is a group, and SketchUp and Maya write the outermost last. Other exporters mean one name
    /// with spaces, so the whole line names a part too.
    fn current_part(&mut self) -> usize {
        let (object, line) = (self.object.join(&b' '), self.groups.join(&b' '));
        let mut names = vec![object.clone()];
        if line != object {
            names.extend(self.groups.iter().rev().cloned());
            names.extend((self.groups.len() > 1).then_some(line));
        }
        if self.are_groups_outside {
            names.rotate_left(1);
        }
        names.retain(|name| !name.is_empty());
        let innermost = names.into_iter().fold(None, |parent, name| Some(self.part(parent, name)));
        innermost.unwrap_or_else(|| self.part(None, Vec::new()))
    }

    fn part(&mut self, parent: Option<usize>, name: Vec<u8>) -> usize {
        *self.known.entry((parent, name)).or_insert_with_key(|(_, name)| {
            self.parts.push(MeshPart { name: String::from_utf8_lossy(name).into_owned(), parent });
            self.parts.len() - 1
        })
    }

    /// Whether faces have come in two parts or more. It must be asked after each.
    pub fn is_divided(&self) -> bool {
        self.runs.first().map(|run| run.1) != self.runs.last().map(|run| run.1)
    }

    pub fn give_to(self, mesh: &mut Mesh) {
        if self.parts.iter().all(|part| part.name.is_empty()) {
            return;
        }
        if self.runs.iter().any(|&(_, part)| part != self.runs[0].1) {
            let ends = self.runs.iter().skip(1).map(|&(first, _)| first).chain([mesh.triangles.len()]);
            for (&(_, part), end) in self.runs.iter().zip(ends) {
                mesh.triangle_parts.resize(end, part);
            }
        }
        mesh.parts = self.parts;
    }
}

/// Only a lone `#` starts one, since names such as `Box #3` are common.
fn words_before_comment(text: &[u8]) -> Vec<Vec<u8>> {
    let words = text.split(|&byte| byte <= b' ').filter(|word| !word.is_empty());
    words.take_while(|word| word != b"#").map(<[u8]>::to_vec).collect()
}
