//! Runs the program in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use scree::Mesh;
use serde_json::Value;

pub struct Folder {
    own: tempfile::TempDir,
    cache: PathBuf,
}

impl Folder {
    pub fn new() -> Self {
        let own = tempfile::tempdir().unwrap();
        Self { cache: own.path().join("cache"), own }
    }

    /// With a cache that such folders share, so that a large mesh is baked once for all tests. It starts empty in each run.
    pub fn with_shared_cache() -> Self {
        static CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
            let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shared-cache");
            _ = std::fs::remove_dir_all(&cache);
            cache
        });
        Self { cache: CACHE.clone(), ..Self::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.own.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The values of an `.npy` file, whose header must say this.
    pub fn array<T: bytemuck::Pod>(&self, name: &str, header: &str) -> Vec<T> {
        let bytes = self.read(name);
        let (front, values) = bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
        assert!(String::from_utf8_lossy(front).contains(header));
        bytemuck::pod_collect_to_vec(values)
    }

    /// The names in a folder, in order.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Any program, in this folder and with its cache.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.own.path()).env("SCREE_CACHE", &self.cache);
        command
    }

    /// The arguments are split at spaces.
    pub fn scree(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_scree"));
        command.args(arguments.split_whitespace());
        command
    }

    pub fn scree_on(&self, arguments: &str, file: &Path) -> Command {
        let mut command = self.scree(arguments);
        command.arg(file);
        command
    }
}

pub trait Run {
    /// Its standard output and standard error.
    fn ends_with(&mut self, status: i32) -> (String, String);

    #[track_caller]
    fn succeeds(&mut self) -> String {
        self.ends_with(0).0
    }

    #[track_caller]
    fn prints_json(&mut self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }

    /// With one line, which holds all of `expected`.
    #[track_caller]
    fn fails(&mut self, expected: &[&str]) {
        let (results, message) = self.ends_with(1);
        assert!(
            results.is_empty() && message.lines().count() == 1 && expected.iter().all(|part| message.contains(part)),
            "{message}"
        );
    }
}

impl Run for Command {
    #[track_caller]
    fn ends_with(&mut self, expected: i32) -> (String, String) {
        let Output { status, stdout, stderr } = self.output().unwrap();
        let [results, messages] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(status.code(), Some(expected), "{self:?}\n{results}{messages}");
        assert!(!results.contains("Validation"), "{results}");
        (results, messages)
    }
}

/// A rock of `8 * resolution * resolution` triangles as an OBJ file.
pub fn rock_obj(seed: u32, resolution: u32) -> String {
    let mesh = Mesh::rock(seed, resolution);
    let vertices = mesh.positions.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    vertices.chain(mesh.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1))).collect()
}
