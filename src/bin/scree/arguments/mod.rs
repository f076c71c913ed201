//! The command line.

mod aiming;
mod dataset;
mod drawing;
mod lighting;
mod playing;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use scree::cache::Recipe;

use crate::survey::axes::Up;

pub use dataset::{Dataset, Layout, Space};
pub use drawing::Drawing;
pub use lighting::{Background, Lights};
pub use values::Shard;

/// Draws billions of triangles at a cost that follows the pixels.
///
/// FILE is a mesh file, a baked .scree or a scene .json. Without a command, FILE opens in the viewer.
#[derive(Parser)]
#[command(name = "scree", version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: View,
}

#[derive(Subcommand)]
pub enum Command {
    /// Opens a file in a window
    View(View),
    /// Draws one picture, without a window
    Render(Render),
    /// Draws views of every model, with depth, normals and cameras
    Dataset(Dataset),
    /// Times frames of files and folders, without a window
    Bench(Bench),
    /// Writes .scree files
    Bake(Bake),
    /// Copies a scene or a model, and all that it names, into one folder that opens anywhere
    Pack(Pack),
    /// Writes a static web site that shows a model or a scene. scripts/publish builds its viewer, and then runs this
    Publish(Publish),
    /// Prints counts and bounds, without a GPU and without baking
    Info(Info),
    /// Verifies baked files, scenes, mesh files, prefabs and the rules for them
    Check(Check),
    /// Checks on this machine's adapter that all ways of drawing agree, times them, and prints a report
    Doctor(Doctor),
    /// Prints the script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

/// The first word is the program's name.
pub fn parse(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<Command, clap::Error> {
    let mut definition = CommandLine::command();
    let matches = definition.try_get_matches_from_mut(words)?;
    let line = CommandLine::from_arg_matches(&matches)?;
    let mut command = line.command.unwrap_or(Command::View(line.view));
    if let Command::Dataset(Dataset { given, .. })
    | Command::Bench(Bench { given, .. })
    | Command::Publish(Publish { given, .. }) = &mut command
        && let Some((name, own)) = matches.subcommand()
    {
        *given = definition.find_subcommand(name).map(|definition| given_flags(definition, own)).unwrap_or_default();
    }
    Ok(command)
}

/// Those that the user gave, each as `--name` or `--name=value`, in an order that does not depend on the user's.
fn given_flags(definition: &clap::Command, matches: &ArgMatches) -> Vec<String> {
    let mut flags = Vec::new();
    for argument in definition.get_arguments() {
        let id = argument.get_id().as_str();
        let Some(name) = argument.get_long().filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine))
        else {
            continue;
        };
        match argument.get_action().takes_values() {
            true => flags
                .extend(matches.get_raw(id).into_iter().flatten().map(|value| format!("--{name}={}", value.display()))),
            false => flags.push(format!("--{name}")),
        }
    }
    flags.sort_by_key(|flag| flag.split('=').next().map(str::to_owned));
    flags
}

/// The flags of the commands that draw.
pub fn drawing_from(flags: &[&str]) -> Result<Drawing, clap::Error> {
    Ok(CommandLine::try_parse_from([&["scree"], flags].concat())?.view.drawing)
}

/// For flags that are the program's own, and so known to be right.
pub fn drawing_with(flags: &[&str]) -> Drawing {
    drawing_from(flags).unwrap_or_else(|error| error.exit())
}

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "scree", &mut script);
    script
}

#[derive(Args)]
pub struct View {
    /// What to show [default: the demo]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub drawing: Drawing,
}

#[derive(Args)]
pub struct Render {
    /// What to draw [default: the demo]
    pub file: Option<PathBuf>,
    /// The picture: .png, .jpg, .tif, or .exr in linear light
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    /// Look straight down, with this length of ground to a pixel, and write a world file beside the picture
    #[arg(long, value_name = "LENGTH", value_parser = values::positive, conflicts_with_all = ["size", "frames", "camera", "bookmark", "from", "eye", "target", "fov", "ortho_height", "near"])]
    pub orthophoto: Option<f64>,
    /// Draw the picture in tiles of about this side, to save the GPU's memory [default: only if it is too large for one frame]
    #[arg(long, value_name = "PX", value_parser = values::count, conflicts_with = "frames")]
    pub tile: Option<u32>,
    /// Also write the lines along which the first section cuts, as .svg or .dxf
    #[arg(long, value_name = "F.svg")]
    pub profile: Option<PathBuf>,
    /// Also write the scene's measurements and notes
    #[arg(long, value_name = "F.csv")]
    pub measurements: Option<PathBuf>,
    /// Play the camera's path and the scene's clips and behaviours for N frames, and keep the last
    #[arg(long, value_name = "N", value_parser = values::count)]
    pub frames: Option<u32>,
    /// Also write each pixel's distance along the camera's axis
    #[arg(long, value_name = "F.npy")]
    pub depth: Option<PathBuf>,
    /// Also write each pixel's instance
    #[arg(long, value_name = "F.npy")]
    pub ids: Option<PathBuf>,
    /// Also write, for each value of --ids, the names of its part and its parents
    #[arg(long, value_name = "F.json")]
    pub parts: Option<PathBuf>,
    /// Also write each pixel's normal in the world
    #[arg(long, value_name = "F.npy")]
    pub normals: Option<PathBuf>,
    /// Also write each pixel's linear base colour
    #[arg(long, value_name = "F.npy")]
    pub albedo: Option<PathBuf>,
    /// Also write each pixel's motion since the frame before, in pixels
    #[arg(long, value_name = "F.npy")]
    pub velocity: Option<PathBuf>,
    /// Also write the camera, as a data set's transforms.json
    #[arg(long, value_name = "F.json")]
    pub camera_out: Option<PathBuf>,
    /// Also write the frame's statistics
    #[arg(long, value_name = "F.json")]
    pub stats: Option<PathBuf>,
    #[command(flatten)]
    pub drawing: Drawing,
}

#[derive(Args)]
pub struct Bench {
    /// Files, and folders to search [default: the demo]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    pub json: bool,
    /// Time eight generated scenes, from one scan to a million instances and a walking herd; they need no data
    #[arg(long)]
    pub suite: bool,
    /// Also write the results as CSV
    #[arg(long, value_name = "F.csv")]
    pub csv: Option<PathBuf>,
    /// Also write a report with plots and thumbnails
    #[arg(long, value_name = "F.html")]
    pub html: Option<PathBuf>,
    /// Show ratios against what an earlier run printed with --json
    #[arg(long, value_name = "F.json")]
    pub baseline: Option<PathBuf>,
    /// Also time each traversal, rasteriser and threshold between the rasterisers
    #[arg(long)]
    pub sweep: bool,
    /// Timed frames along the camera's path
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = values::count)]
    pub frames: u32,
    /// Frames at the first key before timing starts; more if streaming has not settled
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub warmup: u32,
    /// Take only every Nth input, starting at number I (0 to N-1)
    #[arg(long, value_name = "I/N", default_value = "0/1", value_parser = values::shard)]
    pub shard: Shard,
    #[command(flatten)]
    pub drawing: Drawing,
    /// The flags as they were typed.
    #[arg(skip)]
    pub given: Vec<String>,
}

#[derive(Args)]
pub struct Bake {
    /// Mesh files, and folders to search
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The .scree file for one input, or a folder for any number [default: beside each input]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Threads to bake on [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The most memory that the process may take, in MB. A file that needs more is refused [default: no limit]
    #[arg(long, value_name = "N", value_parser = values::count)]
    pub memory_mb: Option<u32>,
    /// Bake also what is up to date
    #[arg(long)]
    pub force: bool,
    /// Leave out an OBJ's objects and groups, which otherwise take a second bake
    #[arg(long)]
    pub whole_meshes: bool,
    /// Take only every Nth input, starting at number I (0 to N-1)
    #[arg(long, value_name = "I/N", default_value = "0/1", value_parser = values::shard)]
    pub shard: Shard,
    #[command(flatten)]
    pub baking: Baking,
}

#[derive(Args)]
pub struct Pack {
    /// A scene, a prefab or a model
    pub file: PathBuf,
    /// A folder that is new or empty. The scene file in it is named like it
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// The axis that points up in the models
    #[arg(long, default_value = "y", value_name = "AXIS", value_parser = values::up(), allow_hyphen_values = true)]
    pub up: Up,
}

#[derive(Args)]
pub struct Publish {
    /// What to show [default: the demo]
    pub file: Option<PathBuf>,
    /// The folder. An earlier site in it is replaced, and other files stay
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// The folder with the web viewer's scripts, as scripts/build-web makes it
    #[arg(long, value_name = "DIR")]
    pub viewer: PathBuf,
    /// The page's title [default: the file's name]
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    #[command(flatten)]
    pub drawing: Drawing,
    /// The flags as they were typed.
    #[arg(skip)]
    pub given: Vec<String>,
}

#[derive(Args)]
pub struct Info {
    /// What to describe [default: the demo]
    pub file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub baking: Baking,
}

#[derive(Args)]
pub struct Check {
    /// Files, and folders to search
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Also hold prefabs to these rules, whose folders count from each PATH. A .rules file that is found needs no flag
    #[arg(long, value_name = "F.rules")]
    pub rules: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Doctor {
    /// Part of the name of the graphics adapter to try
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// The size of the timed pictures [default: 1920x1080, or 960x540 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<scree::glam::UVec2>,
    /// Timed frames for each setting
    #[arg(long, value_name = "N", default_value_t = 9, value_parser = values::count)]
    pub frames: u32,
}

/// How mesh files are read and baked.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading and baking")]
pub struct Baking {
    /// The axis that points up in the models. `bake` takes only y and z
    #[arg(long, default_value = "y", value_name = "AXIS", value_parser = values::up(), allow_hyphen_values = true)]
    pub up: Up,
    /// Which of a glTF's scenes to read, from 0 [default: its own default]
    #[arg(long, value_name = "N")]
    pub gltf_scene: Option<usize>,
    /// The largest step that positions are rounded to, in the mesh's units [default: chosen from the mesh]
    #[arg(long, value_name = "STEP", value_parser = values::positive)]
    precision: Option<f64>,
    /// Keep every texel exactly; colour textures are otherwise stored as JPEG
    #[arg(long)]
    lossless_textures: bool,
    /// The most that one bake may take.
    #[arg(skip)]
    pub memory_bytes: Option<u64>,
    #[arg(skip)]
    pub least_triangles_for_levels: u64,
}

impl Baking {
    pub fn recipe(&self) -> Recipe {
        let mut recipe = Recipe::default();
        (recipe.import.scene, recipe.bake.precision) = (self.gltf_scene, self.precision);
        recipe.is_z_up = self.up == Up::Z;
        recipe.bake.lossless_textures = self.lossless_textures;
        recipe.bake.least_triangles_for_levels = self.least_triangles_for_levels;
        recipe.memory_bytes = self.memory_bytes;
        recipe
    }
}
