use super::*;
use crate::viewer::core::bindings::{Bindings, Chord, Section};
use crate::viewer::core::command::Command;

fn loaded(contents: impl AsRef<[u8]>) -> Bindings {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("keys.ini"), contents).unwrap();
    Bindings::load(&folder.path().join("keys.ini"))
}

fn command(bindings: &Bindings, section: Section, modifiers: Modifiers, key: Key) -> Option<Command> {
    bindings.command(section, Chord::new(key, modifiers).unwrap())
}

#[test]
fn a_modes_bindings_come_before_the_viewers() {
    let bindings = loaded("");
    assert_eq!(bindings.problems, [""; 0]);
    let found = [Section::Viewer, Section::Modelling, Section::Foliage]
        .map(|own| command(&bindings, own, Modifiers::NONE, Key::X));
    assert_eq!(found, [None, Some(Command::Extrude), Some(Command::InvertBrush)]);
    assert_eq!(command(&bindings, Section::Foliage, Modifiers::CTRL, Key::Z), Some(Command::Undo));
    assert_eq!(command(&bindings, Section::Viewer, Modifiers::SHIFT, Key::Plus), Some(Command::LessDetail));
    assert_eq!(command(&bindings, Section::Viewer, Modifiers::SHIFT, Key::R), None);
}

#[test]
fn the_way_a_file_is_written_makes_no_difference() {
    let plain = "[Viewer]\n+KeyBindings=(Key=\"F\",bCtrlDown=True,CommandName=\"FrameSelection\")\n\
        -KeyBindings=(Key=\"F\",CommandName=\"FrameSelection\")\n[Foliage]\n+KeyBindings=(Key=\";\",CommandName=\"Scatter\")\n";
    let expected = loaded(plain);
    let found =
        [Modifiers::CTRL, Modifiers::NONE].map(|modifiers| command(&expected, Section::Viewer, modifiers, Key::F));
    assert!(found == [Some(Command::FrameSelection), None] && expected.problems.is_empty());
    assert_eq!(command(&expected, Section::Foliage, Modifiers::NONE, Key::Semicolon), Some(Command::Scatter));
    let others = [
        plain.to_uppercase().into_bytes(),
        plain.to_lowercase().replace('\n', " ; why (\"\r\n# more\r\n").into_bytes(),
        format!("\u{feff}{}", plain.replace('=', " =\t").replace('(', "( ").replace('[', " [ ").replace('\n', "\r"))
            .into_bytes(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    assert!(others.into_iter().all(|other| loaded(other) == expected));
}

#[test]
fn problems_name_their_lines_and_the_rest_loads() {
    let lines = [
        ("+KeyBindings=(Key=\"G\",CommandName=\"Undo\")", "conflict: G was bound to MoveTool"),
        ("+KeyBindings=(Key=\"J\",CommandName=\"FrameSelecton\")", "did you mean \"FrameSelection\""),
        ("+KeyBindings=(Key=\"Jump\",CommandName=\"Undo\")", "unknown key \"Jump\""),
        ("+KeyBindings=(Key=\"J\",bCtrlDown=Maybe,CommandName=\"Undo\")", "True or False"),
        ("+KeyBindings=(Key=\"J\",CommandName=\"Undo\"", "parentheses"),
        ("-KeyBindings=(Key=\"J\",CommandName=\"Undo\")", "J is not bound to Undo"),
        ("[Veiwer]", "unknown section"),
    ];
    let rest =
        "\n+KeyBindings=(Key=P,CommandName=Quit)\n[viewer]\n+KeyBindings=(Key=SpaceBar,bAltDown=true,CommandName=Redo)";
    let bindings = loaded(lines.map(|(line, _)| line).join("\n") + rest);
    assert_eq!(bindings.problems.len(), lines.len());
    for ((problem, (_, cause)), number) in bindings.problems.iter().zip(lines).zip(1..) {
        assert!(problem.contains(&format!("keys.ini: line {number}: ")) && problem.contains(cause), "{problem}");
    }
    let found = [(Modifiers::NONE, Key::G), (Modifiers::NONE, Key::P), (Modifiers::ALT, Key::Space)];
    let found = found.map(|(modifiers, key)| command(&bindings, Section::Viewer, modifiers, key));
    assert_eq!(found, [Some(Command::Undo), None, Some(Command::Redo)]);
}

#[test]
fn the_help_overlay_rebinds_a_key_and_keeps_the_users_lines() {
    let mut desk = Desk::new();
    let file = desk.editor().config.bindings_file();
    crate::saving::replace(&file, b"; mine\n[Foliage]").unwrap();
    desk.press(Modifiers::NONE, Key::F1);
    desk.click("Ctrl+O");
    desk.press(Modifiers::NONE, Key::G);
    assert!(desk.harness.query_by_label("Ctrl+O").is_none() && desk.editor().dialog.is_none());
    desk.press(Modifiers::NONE, Key::G);
    assert!(desk.editor().dialog.is_some());
    let again = Bindings::load(&file);
    assert!(again == desk.editor().bindings && again.problems.is_empty() && again.of(Command::MoveTool).count() == 0);
    assert!(std::fs::read_to_string(file).unwrap().starts_with("; mine\n[Foliage]\n"));
}

#[test]
fn a_key_that_was_free_in_the_first_release_is_taken_without_a_conflict() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("keys.ini");
    std::fs::write(&file, "+KeyBindings=(Key=\"M\",CommandName=\"MoveTool\")").unwrap();
    let bindings = Bindings::load(&file);
    assert_eq!(command(&bindings, Section::Viewer, Modifiers::NONE, Key::M), Some(Command::MoveTool));
    assert_eq!(bindings.problems, [""; 0]);
}
