//! The flags of `dataset`.

use std::path::PathBuf;

use clap::Args;
use scree::Output;

use super::drawing::Drawing;
use super::values::{self, Shard, choice};

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Sphere,
    Ring,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    World,
    Camera,
}

const SPACES: [(&str, Space); 2] = [("world", Space::World), ("camera", Space::Camera)];
const OUTPUTS: [(&str, Option<Output>); 5] = [
    ("rgba", None),
    ("depth", Some(Output::Depth)),
    ("normals", Some(Output::Normal)),
    ("albedo", Some(Output::Albedo)),
    ("ids", Some(Output::Instances)),
];
const AIMING_FLAGS: [&str; 5] = ["from", "bookmark", "camera", "eye", "target"];

#[derive(Args)]
pub struct Dataset {
    /// Files, and folders to search
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Each model gets a folder in here, named like its file
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Views of each model [default: 24; or 1 if a flag aims the camera, and more then circle from there]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub views: Option<u32>,
    /// Where the cameras stand
    #[arg(long, default_value = "sphere", value_parser = choice([("sphere", Layout::Sphere), ("ring", Layout::Ring)]), conflicts_with_all = AIMING_FLAGS)]
    pub layout: Layout,
    /// Put the cameras on a ring, this many degrees above the model's middle [default: 20 for a ring]
    #[arg(long, value_name = "DEGREES", value_parser = values::elevation, allow_hyphen_values = true, conflicts_with_all = AIMING_FLAGS)]
    pub elevation: Option<f64>,
    /// From the model's middle, in halves of its box's diagonal [default: where it just fits from every side]
    #[arg(long, value_name = "RADII", value_parser = values::positive, conflicts_with_all = AIMING_FLAGS)]
    pub distance: Option<f64>,
    /// Another number gives other places on the sphere or the ring
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u32,
    /// Take the views from a transforms.json
    #[arg(long, value_name = "F.json", conflicts_with_all = ["views", "layout", "elevation", "distance", "fov", "ortho", "ortho_height"], conflicts_with_all = AIMING_FLAGS)]
    pub cameras: Option<PathBuf>,
    /// Write cameras and depth as if each model were centred, and its longest side 1
    #[arg(long)]
    pub normalize: bool,
    /// What to write for each view. The picture always is
    #[arg(long, value_name = "LIST", default_value = "rgba,depth,normals", value_delimiter = ',', value_parser = choice(OUTPUTS))]
    outputs: Vec<Option<Output>>,
    /// The axes of the normals
    #[arg(long, value_name = "SPACE", default_value = "world", value_parser = choice(SPACES))]
    pub normal_space: Space,
    /// What the light stands still in [default: camera in the studio, else world]
    #[arg(long, value_name = "SPACE", value_parser = choice(SPACES))]
    pub light: Option<Space>,
    /// Give up on a model that takes longer to load, or to draw one view of
    #[arg(long, value_name = "SECONDS", default_value_t = 900.0, value_parser = values::positive)]
    pub timeout: f64,
    /// Refuse a model whose bake needs more, in MB [default: a quarter of the machine's]
    #[arg(long, value_name = "N", value_parser = values::count)]
    pub memory_mb: Option<u32>,
    /// Draw also what is complete
    #[arg(long)]
    pub force: bool,
    /// Take only every Nth input, starting at number I (0 to N-1)
    #[arg(long, value_name = "I/N", default_value = "0/1", value_parser = values::shard)]
    pub shard: Shard,
    #[command(flatten)]
    pub drawing: Drawing,
    /// The flags as they were typed.
    #[arg(skip)]
    pub given: Vec<String>,
}

impl Dataset {
    /// Those that go beside each picture.
    pub fn arrays(&self) -> Vec<Output> {
        OUTPUTS.iter().filter(|(_, own)| self.outputs.contains(own)).filter_map(|&(_, own)| own).collect()
    }

    /// The flags that the files depend on. A camera file counts by its contents instead.
    pub fn telling_flags(&self) -> Vec<String> {
        const OF_THE_RUN: [&str; 8] =
            ["output", "cameras", "timeout", "memory-mb", "force", "shard", "adapter", "no-cache"];
        let is_telling = |flag: &&String| !flag[2..].split('=').next().is_some_and(|name| OF_THE_RUN.contains(&name));
        self.given.iter().filter(is_telling).cloned().collect()
    }
}
