use super::*;
use crate::viewer::core::command::Command::{self, *};
use crate::viewer::tools::gizmo::ARM_LENGTH;

const COMMANDS: [Command; 16] = [
    AddNode, AddBox, Duplicate, Delete, Detach, Subdivide, Simplify, Convert, Scatter, Play, Play, Rewind, Undo, Undo,
    Redo, RecordPath,
];

fn random_edit(desk: &mut Desk, below: &mut impl FnMut(usize) -> usize) {
    let nodes: Vec<NodeId> = desk.scene().nodes().collect();
    let [node, other] = [(); 2].map(|()| nodes.get(below(nodes.len() + 1)).copied());
    desk.editor().selection = node.into_iter().collect();
    let somewhere = egui::pos2(400.0 + below(400) as f32, 400.0 + below(200) as f32);
    match below(8) {
        0 | 1 => {
            [SelectMode, [MoveTool, TurnTool, ScaleTool][below(3)], FrameSelection]
                .into_iter()
                .for_each(|own| desk.editor().run(own));
            let handle = desk.editor().screen.rect.unwrap().center() + egui::vec2(ARM_LENGTH as f32 - 4.0, 0.0);
            desk.drag(handle, somewhere);
            desk.editor().run(FirstCamera);
        }
        2 | 3 => {
            desk.editor().run([FoliageMode, SculptMode][below(2)]);
            desk.editor().brushes.is_inverted = below(3) == 0;
            desk.drag(somewhere, somewhere + egui::vec2(50.0, 20.0));
        }
        4 => {
            desk.editor().run(Attach);
            // A cycle is refused.
            _ = desk.editor().choose(other.map(Into::into));
        }
        _ => desk.editor().run(COMMANDS[below(COMMANDS.len())]),
    }
    desk.wait();
    if desk.editor().draft.is_some() {
        desk.editor().run([Accept, Accept, Cancel][below(3)]);
    }
}

#[test]
fn random_edits_are_all_undone_and_redone() {
    for seed in 1..=4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut below = |count: usize| random.usize(..count);
        let mut desk = Desk::new();
        let first = desk.contents();
        (0..70).for_each(|_| random_edit(&mut desk, &mut below));
        desk.editor().document.rewind().unwrap();
        let (last, mut steps) = (desk.contents(), 0);
        while desk.editor().can_run(Undo) {
            desk.editor().document.undo().unwrap();
            steps += 1;
        }
        assert!(steps > 15 && desk.contents() == first && !desk.editor().document.is_unsaved(), "{steps}");
        // Playing does not cost what has been undone.
        desk.editor().run(Play);
        desk.frames();
        (0..steps).for_each(|_| desk.editor().document.redo().unwrap());
        assert!(desk.contents() == last && last != first);
    }
}

#[test]
fn playing_is_no_unsaved_work_and_undo_passes_through_it() {
    let mut desk = Desk::new();
    let first = desk.contents();
    desk.click("Play");
    desk.click("Pause");
    assert!(desk.contents() != first && !desk.editor().document.is_unsaved() && !desk.editor().can_run(Undo));
    desk.click("Rewind");
    assert!(desk.contents() == first);

    desk.click("Play");
    desk.click("boulder");
    desk.drag_between(DVec3::ZERO, DVec3::X * 3.0);
    assert!(desk.editor().document.is_unsaved());
    desk.press(Modifiers::CTRL, Key::Z);
    assert!(desk.contents() == first && !desk.editor().document.is_playing);

    desk.click("Play");
    let file = desk.path("played.json");
    desk.editor().document.file = Some(file);
    desk.editor().run(Save);
    desk.editor().wait_for_saving();
    let saved = desk.contents();
    desk.click("Rewind");
    assert!(desk.contents() == saved && saved != first && !desk.editor().document.is_unsaved());
}
