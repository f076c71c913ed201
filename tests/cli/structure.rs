//! No source files import each other in a circle, apart from a folder's `mod.rs` and the files below it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::Visit;

type Module = Vec<String>;

/// What one file names, as it is written.
#[derive(Default)]
struct Names {
    paths: Vec<Vec<String>>,
    /// From the last name of each `use` to its whole path.
    imports: BTreeMap<String, Vec<String>>,
    children: Vec<String>,
}

impl Names {
    fn add_use(&mut self, mut path: Vec<String>, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.add_use(path, &step.tree);
            }
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_use(path.clone(), item)),
            syn::UseTree::Glob(_) => self.paths.push(path),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.extend((ident != "self").then(|| ident.to_string()));
                self.imports.insert(path[path.len() - 1].clone(), path.clone());
                self.paths.push(path);
            }
        }
    }
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.content.is_none() && item.ident != "tests" && item.ident != "testing" {
            self.children.push(item.ident.to_string());
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<Module, Names>);

impl Crate {
    fn read(root: &Path) -> Self {
        let (mut files, mut pending) = (BTreeMap::new(), vec![(Module::new(), root.to_owned())]);
        while let Some((module, file)) = pending.pop() {
            let mut names = Names::default();
            names.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
            for child in &names.children {
                let (own, in_folder) =
                    (file.with_file_name(format!("{child}.rs")), file.with_file_name(child).join("mod.rs"));
                pending.push((
                    [&module[..], std::slice::from_ref(child)].concat(),
                    if own.exists() { own } else { in_folder },
                ));
            }
            files.insert(module, names);
        }
        Self(files)
    }

    /// The file that a path leads to. A name that an ancestor only passes on is followed to where it comes from.
    fn target(&self, importer: &Module, from: &Module, path: &[String]) -> Option<Module> {
        let mut at = from.clone();
        for (index, name) in path.iter().enumerate() {
            match name.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0[&at].children.contains(name) => at.push(name.clone()),
                _ => {
                    let passed_on =
                        self.0[&at].imports.get(name).filter(|whole| importer.starts_with(&at) && whole[0] != *name);
                    return match passed_on {
                        Some(whole) => self.target(importer, &at, &[whole, &path[index + 1..]].concat()),
                        None => (index > 0).then_some(at),
                    };
                }
            }
        }
        Some(at)
    }

    /// The files that are on a circle, or between two.
    fn circles(&self) -> Vec<String> {
        let imported_by = |(module, names): (&Module, &Names)| {
            let targets = names.paths.iter().filter_map(|path| self.target(module, module, path));
            (module.clone(), targets.filter(|target| !module.starts_with(target)).collect())
        };
        let mut edges: BTreeMap<Module, BTreeSet<Module>> = self.0.iter().map(imported_by).collect();
        loop {
            let (left, imported): (BTreeSet<_>, BTreeSet<_>) =
                (edges.keys().cloned().collect(), edges.values().flatten().cloned().collect());
            edges.retain(|module, targets| imported.contains(module) && !targets.is_disjoint(&left));
            if edges.len() == left.len() {
                let line = |(module, targets): (&Module, &BTreeSet<Module>)| {
                    format!(
                        "{} uses {:?}",
                        module.join("/"),
                        targets.intersection(&left).map(|target| target.join("/")).collect::<Vec<_>>()
                    )
                };
                return edges.iter().map(line).collect();
            }
        }
    }
}

#[test]
fn imports_run_one_way() {
    for root in ["src/lib.rs", "src/bin/scree/main.rs"] {
        let circles = Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root)).circles();
        assert!(circles.is_empty(), "{root}:\n{}", circles.join("\n"));
    }
}

#[test]
fn a_circle_through_a_parents_names_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let circles = |second: &str| {
        for (name, text) in [
            ("lib.rs", "mod a; mod b; pub use a::A; struct Own;"),
            ("a.rs", "struct A(super::b::B);"),
            ("b.rs", second),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Crate::read(&folder.path().join("lib.rs")).circles().len()
    };
    assert_eq!([circles("use crate::Own;"), circles("use crate::{A, Own};")], [0, 2]);
}
