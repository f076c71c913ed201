use super::*;
use crate::arguments::{self, Command};

#[test]
fn a_run_goes_on_after_a_lost_device() {
    let folder = tempfile::tempdir().unwrap();
    let [model, output] = ["a.obj", "out"].map(|name| folder.path().join(name));
    std::fs::write(&model, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let flags = "--size 8x8 --from front --view albedo --no-shadows".split(' ');
    let words = ["scree", "dataset", model.to_str().unwrap(), "-o", output.to_str().unwrap()].into_iter().chain(flags);
    let Ok(Command::Dataset(arguments)) = arguments::parse(words) else { panic!("the flags are wrong") };
    let mut run = Run::new(&arguments).unwrap();
    run.gpu.device.destroy();
    run.all(&Progress::default()).unwrap();
    let picture = image::open(output.join("a.obj/rgba/0000.png")).unwrap().into_rgba8();
    assert_eq!([picture[(1, 6)][3], picture[(6, 1)][3]], [255, 0]);
}

#[test]
fn a_slow_view_is_given_up() {
    let endless = |progress: &Progress| -> Result<()> {
        loop {
            progress.report(0.0)?;
            std::thread::yield_now();
        }
    };
    assert_eq!(within(Duration::from_millis(10), endless).unwrap_err().to_string(), "a view took over 0.01 s");
}
