//! The viewer in a real window, on an X server of its own, driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::program::{Folder, Run, rock_obj};

const PATIENCE: Duration = Duration::from_secs(120);
const MIDDLE: [i32; 2] = [400, 300];
/// In the help overlay of an 800 by 600 window.
const SAVE_KEY_BUTTON: [i32; 2] = [365, 285];

/// Ends with the test, also one that fails.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[track_caller]
fn until<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(state) => assert!(start.elapsed() < PATIENCE, "{state}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

struct Desktop {
    viewer: Option<Process>,
    window: String,
    display: String,
    _server: Process,
}

impl Desktop {
    fn new() -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset".split(' ')).stdout(Stdio::piped());
        let mut server = Process(server.stderr(Stdio::null()).spawn().expect("Xvfb is needed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { viewer: None, window: String::new(), display: format!(":{number}"), _server: server }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let output = Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.expect("xdotool is needed").stdout).trim().to_owned()
    }

    fn start(&mut self, folder: &Folder, file: &str) {
        let mut viewer = folder.scree(&format!("{file} --size 800x600 --no-shadows"));
        viewer.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        self.viewer = Some(Process(viewer.env("SCREE_CONFIG", folder.path("config")).spawn().unwrap()));
        let found = || Some(self.xdotool("search --onlyvisible --name Scree$")).filter(|window| !window.is_empty());
        self.window = until(|| found().ok_or("there is no window".to_owned()));
        self.xdotool(&format!("windowfocus --sync {}", self.window));
        self.expect_title(&format!("{file} - Scree"));
    }

    fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.window))
    }

    #[track_caller]
    fn expect_title(&self, expected: &str) {
        until(|| {
            Some(self.title())
                .filter(|title| title != expected)
                .map_or(Ok(()), |title| Err(format!("{title:?} is not {expected:?}")))
        });
    }

    /// The processor time that the viewer has used, in ticks.
    fn busy_time(&self) -> String {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.viewer.as_ref().unwrap().0.id())).unwrap();
        status.split(' ').skip(13).take(2).collect::<Vec<_>>().join(" ")
    }

    /// Does something, and waits until the viewer has stopped drawing.
    #[track_caller]
    fn act(&self, arguments: &str) {
        self.xdotool(arguments);
        until(|| {
            let before = self.busy_time();
            std::thread::sleep(Duration::from_millis(450));
            if self.busy_time() == before { Ok(()) } else { Err("the viewer never rests".to_owned()) }
        });
    }

    fn point(&self, [x, y]: [i32; 2]) {
        self.act(&format!("mousemove --window {} {x} {y}", self.window));
    }

    fn click(&self, place: [i32; 2]) {
        self.point(place);
        self.act("click 1");
    }

    fn quit(&mut self) {
        self.xdotool("key ctrl+q");
        let viewer = &mut self.viewer.as_mut().unwrap().0;
        assert!(until(|| viewer.try_wait().unwrap().ok_or("the viewer has not ended".to_owned())).success());
    }
}

#[test]
fn a_user_opens_picks_moves_undoes_rebinds_saves_and_reopens() {
    let (folder, mut desktop) = (Folder::new(), Desktop::new());
    folder.write("rock.obj", rock_obj(1, 8));
    // A unit is 50 pixels.
    let camera = json!({ "ortho_height": 12, "path": [{ "eye": [0, 0, 9], "target": [0, 0, 0] }] });
    let nodes =
        json!([{ "name": "near", "mesh": "rock" }, { "name": "far", "mesh": "rock", "translation": [-3, 0, 0] }]);
    folder.write("a.json", json!({ "meshes": { "rock": "rock.obj" }, "nodes": nodes, "camera": camera }).to_string());
    folder.write("config/key-bindings.ini", "[Viewer]\n+KeyBindings=(Key=\"F7\",CommandName=\"RestartDevice\")\n");
    let moved = [MIDDLE[0] + 200, MIDDLE[1] - 100];

    desktop.start(&folder, "rock.obj");
    for action in ["key ctrl+o", "type a.json", "key Return", "key h"] {
        desktop.act(action);
    }
    desktop.expect_title("a.json - Scree");
    for (place, title) in
        [([250, 300], "a.json - far - Scree"), (moved, "a.json - Scree"), (MIDDLE, "a.json - near - Scree")]
    {
        desktop.click(place);
        desktop.expect_title(title);
    }
    desktop.act("mousedown 1");
    desktop.point(moved);
    for (action, mark) in [("mouseup 1", "*"), ("key ctrl+z", ""), ("key ctrl+y", "*"), ("key F1", "*")] {
        desktop.act(action);
        desktop.expect_title(&format!("a.json{mark} - near - Scree"));
    }
    desktop.click(SAVE_KEY_BUTTON);
    for action in ["key F6", "key F1", "key ctrl+s"] {
        desktop.act(action);
    }
    assert_eq!(desktop.title(), "a.json* - near - Scree");
    desktop.act("key F6");
    desktop.expect_title("a.json - near - Scree");
    desktop.quit();
    let saved: [f64; 3] = serde_json::from_value(folder.json("a.json")["nodes"][0]["translation"].clone()).unwrap();
    assert!(
        saved.into_iter().zip([4.0, 2.0, 0.0]).all(|(found, expected)| (found - expected).abs() < 1e-6),
        "{saved:?}"
    );

    // It also gets over a lost device, and keeps the new key.
    desktop.start(&folder, "a.json");
    desktop.act("key h");
    desktop.act("key F7");
    desktop.click(moved);
    desktop.expect_title("a.json - near - Scree");
    desktop.act("key Delete");
    desktop.expect_title("a.json* - Scree");
    desktop.act("key F6");
    desktop.expect_title("a.json - Scree");
    desktop.quit();
    assert_eq!(folder.scree("info a.json --json").prints_json()["triangles"], 512);
}

#[test]
fn a_reviewer_picks_a_part_measures_cuts_undoes_saves_and_reopens() {
    let (folder, mut desktop) = (Folder::new(), Desktop::new());
    // Two by two across, and ending at the origin's z. A unit is 50 pixels.
    let block = |name: &str, left: i32| {
        let corner = |n: i32| format!("v {} {} {}\n", left + n % 2 * 2, n / 2 % 2 * 2 - 1, n / 4 - 1);
        let faces = "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
        format!("{}g {name}\n{faces}", String::from_iter((0..8).map(corner)))
    };
    folder.write("blocks.obj", block("left", -4) + &block("right", 2));
    let camera = json!({ "ortho_height": 12, "path": [{ "eye": [0, 0, 9], "target": [0, 0, 0] }] });
    let scene = json!({ "meshes": { "m": "blocks.obj" }, "nodes": [{ "mesh": "m", "parts": [] }], "camera": camera });
    folder.write("a.json", scene.to_string());
    folder.write("config/key-bindings.ini", "+KeyBindings=(Key=\"F8\",CommandName=\"CutLevel\")\n");
    let (left, right) = ([250, 300], [550, 300]);

    desktop.start(&folder, "a.json");
    desktop.act("key h");
    desktop.click(right);
    desktop.expect_title("a.json - right - Scree");
    for (action, mark) in [("key shift+h", "*"), ("key ctrl+z", "")] {
        desktop.act(action);
        assert!(desktop.title().starts_with(&format!("a.json{mark} - ")), "{}", desktop.title());
    }
    desktop.act("key Escape m");
    desktop.click(left);
    desktop.click(right);
    for (action, mark) in [("key F8", "*"), ("key ctrl+z", "*"), ("key ctrl+z", ""), ("key ctrl+y ctrl+y", "*")] {
        desktop.act(action);
        desktop.expect_title(&format!("a.json{mark} - Scree"));
    }
    // The plane's middle handle.
    desktop.act("mousedown 1");
    desktop.point([550, 275]);
    desktop.act("mouseup 1");
    // A pan by a unit to the right, which the file is to keep.
    desktop.point([400, 500]);
    desktop.act("mousedown 3");
    desktop.point([450, 500]);
    desktop.act("mouseup 3 key ctrl+s");
    desktop.expect_title("a.json - Scree");
    desktop.quit();
    let saved = folder.json("a.json");
    let points: [[f64; 3]; 2] = serde_json::from_value(saved["measurements"][0]["points"].clone()).unwrap();
    let height = saved["sections"][0]["translation"][1].as_f64().unwrap();
    let found = points.as_flattened().iter().chain([&height]);
    // The plane began at the centre of the pixel that was clicked, which is 0.01 below its corner.
    assert!(found.zip([-3.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.49]).all(|(a, b)| (a - b).abs() < 1e-3), "{saved}");

    desktop.start(&folder, "a.json");
    desktop.act("key h");
    for (place, title) in [([340, 290], "a.json - left - Scree"), ([340, 260], "a.json - Scree")] {
        desktop.click(place);
        desktop.expect_title(title);
    }
    desktop.quit();
}
