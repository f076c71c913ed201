//! State trees.

use std::sync::{Arc, Mutex};

use serde_json::{Value as Json, json};

use super::*;

/// Writes down each call, and ends as its input says.
struct Probe(Arc<Mutex<Vec<String>>>);

impl Probe {
    fn note(&self, context: &TaskContext, what: &str) {
        self.0.lock().unwrap().push(format!("{what}{}", context.text("tag").unwrap()));
    }
}

impl StateTask for Probe {
    fn enter(&mut self, context: &mut TaskContext) {
        self.note(context, "+");
    }

    fn tick(&mut self, context: &mut TaskContext) -> Status {
        self.note(context, "");
        assert!(
            context.set_output("twice", 2.0 * context.number("number").unwrap()) && !context.set_output("twice", true)
        );
        [Status::Running, Status::Succeeded, Status::Failed][context.number("ends").unwrap() as usize]
    }

    fn state_completed(&mut self, context: &mut TaskContext, status: Status) {
        self.note(context, if status == Status::Succeeded { "=" } else { "!" });
    }

    fn exit(&mut self, context: &mut TaskContext) {
        self.note(context, "-");
    }
}

struct Stage {
    scene: Scene,
    entity: NodeId,
    log: Arc<Mutex<Vec<String>>>,
}

impl Stage {
    fn new(tree: Json) -> Result<Self> {
        let (mut scene, log) = (stocked(), Arc::<Mutex<Vec<String>>>::default());
        let (for_task, for_evaluator) = (log.clone(), log.clone());
        for kind in [
            TaskKind::task("probe", move || Probe(for_task.clone())),
            TaskKind::evaluator("probe", move || Probe(for_evaluator.clone())),
        ] {
            scene.add_task_kind(
                kind.input_or("tag", "")
                    .input_or("ends", 0.0)
                    .input_or("number", 0.0)
                    .output("twice", ValueType::Number),
            );
        }
        scene.add_state_tree("tree", tree)?;
        Ok(Self {
            entity: scene.add(Node { behavior: Some(Behavior::new("tree").into()), ..Node::default() })?,
            scene,
            log,
        })
    }

    /// The calls that one tick makes.
    fn tick(&mut self) -> String {
        self.scene.tick(0.25).unwrap();
        std::mem::take(&mut *self.log.lock().unwrap()).join(" ")
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.scene
            .change(self.entity, |node| _ = node.behavior.as_mut().unwrap().data.insert(name.to_owned(), value.into()))
            .unwrap();
    }

    fn states(&self) -> String {
        self.scene.active_states(self.entity).join("/")
    }
}

fn probe(tag: &str, ends: impl Into<Json>) -> Json {
    json!({ "type": "probe", "name": tag, "inputs": { "tag": tag, "ends": ends.into() } })
}

#[test]
fn a_tick_runs_evaluators_then_tasks_then_transitions() {
    let work = json!({
        "name": "work", "tasks": [probe("b", "$b"), probe("c", "$c"), probe("d", 0)],
        "transitions": [{ "on": "success", "to": "@next" }, { "on": "failure", "to": "@failure" }],
    });
    let outer = json!({ "name": "outer", "tasks": [probe("a", 0)], "states": [work, { "name": "rest", "tasks": [probe("r", 1)] }] });
    let mut stage =
        Stage::new(json!({ "defaults": { "b": 0, "c": 0 }, "evaluators": [probe("E", 0)], "states": [outer] }))
            .unwrap();
    assert_eq!(stage.tick(), "+E E +a +b +c +d E a b c d");
    assert_eq!((stage.tick(), stage.states()), ("E a b c d".to_owned(), "outer/work".to_owned()));
    stage.set("b", 1.0);
    assert_eq!(stage.tick(), "E a b c d =d =c =b =a -d -c -b +r");
    // With no transition for it, a completed state leads back to the root.
    assert_eq!(stage.tick(), "E a r =r =a -r -a +a +b +c +d");
    stage.set("c", 2.0);
    assert_eq!(stage.tick(), "E a b c !d !c !b !a -d -c -b -a -E");
    assert_eq!((stage.tick(), stage.scene.behavior_status(stage.entity)), (String::new(), Some(Status::Failed)));
}

#[test]
fn selection_takes_the_first_leaf_whose_conditions_hold() {
    let when = |bound: f64| json!([["$fear", ">", bound]]);
    let alert = json!({ "name": "alert", "when": when(1.0), "states": [{ "name": "flee", "when": when(9.0) }, { "name": "hide", "when": when(5.0) }] });
    let transitions =
        json!([{ "on": "event", "event": "panic", "to": "flee" }, { "on": "event", "event": "think", "to": "@root" }]);
    let idle = json!({ "name": "idle", "transitions": [{ "on": "condition", "when": [["$clock.seconds", ">=", 1.5]], "to": "@success" }] });
    let tree = json!({ "defaults": { "fear": 3 }, "evaluators": [{ "type": "clock" }], "transitions": transitions, "states": [alert, idle] });
    let mut stage = Stage::new(tree).unwrap();
    let steps = [
        (3.0, "", "idle"),
        (6.0, "", "idle"),
        (6.0, "think", "alert/hide"),
        (6.0, "panic", "alert/hide"),
        (10.0, "", "alert/hide"),
        (10.0, "panic", "alert/flee"),
        (0.0, "think", "idle"),
        (0.0, "", ""),
    ];
    for (fear, event, expected) in steps {
        stage.set("fear", fear);
        stage.scene.send_event(stage.entity, event).unwrap();
        stage.tick();
        assert_eq!(stage.states(), expected, "{fear} {event}");
    }
    assert_eq!(stage.scene.behavior_status(stage.entity), Some(Status::Succeeded));
}

#[test]
fn inputs_bind_to_evaluators_and_to_earlier_tasks() {
    let doubling = |name: &str, number: Json| json!({ "type": "probe", "name": name, "inputs": { "number": number } });
    let tasks = json!([doubling("b", json!("$a.twice")), { "type": "move", "inputs": { "to": [100, 0, 0], "speed": "$b.twice" } }]);
    let mut stage = Stage::new(json!({ "evaluators": [doubling("a", json!(3))], "tasks": tasks })).unwrap();
    stage.tick();
    assert_near(place_of(&stage.scene, stage.entity), DVec3::X * 3.0);

    let state =
        |tasks: Json| json!({ "tasks": [doubling("above", json!(1))], "states": [{ "name": "s", "tasks": tasks }] });
    for (tree, expected) in [
        (
            state(json!([doubling("a", json!("$b.twice")), doubling("b", json!(1))])),
            r#"state "s": task 0: input "number": no evaluator or earlier task of this state is named "b""#,
        ),
        (state(json!([doubling("a", json!("$above.twice"))])), r#"is named "above""#),
        (
            state(json!([doubling("a", json!(1)), doubling("b", json!("$a.twise"))])),
            r#"task 1: input "number": no output is named "twise"; did you mean "twice"?"#,
        ),
        (state(json!([doubling("a", json!("$self"))])), "it needs a number, and is bound to a node"),
        (state(json!([{ "type": "wait" }])), r#"input "seconds": it needs a number, and is not bound"#),
        (state(json!([{ "type": "wiat" }])), r#"did you mean "wait"?"#),
        (
            json!({ "transitions": [{ "on": "success", "to": "nowhere" }] }),
            r#"transition 0: no state is named "nowhere""#,
        ),
        (
            json!({ "states": [{ "name": "s", "when": [["$self", "<", 1]] }] }),
            "condition 0: it compares a node with a number",
        ),
        (json!({ "requires": { "goal": "place" } }), r#"requires the place "goal""#),
    ] {
        assert_fails(Stage::new(tree), expected);
    }
}

#[test]
fn built_in_tasks_fetch_and_carry() {
    let state = |name: &str, task: &str, inputs: Json| {
        let transitions = json!([{ "on": "success", "to": "@next" }, { "on": "failure", "to": "@failure" }]);
        json!({ "name": name, "tasks": [{ "type": task, "inputs": inputs }], "transitions": transitions })
    };
    let states = json!([
        state("wait", "wait", json!({ "seconds": 0.3 })),
        state("turn", "look_at", json!({ "target": "$ball", "speed": 180 })),
        state("go", "move", json!({ "to": [3, 0, 0], "speed": 3 })),
        state("reach", "reach", json!({ "node": "$hand", "target": "$ball", "seconds": 0.4 })),
        state("take", "attach", json!({ "node": "$ball", "to": "$hand" })),
        state("carry", "follow_path", json!({ "path": [[3, 0, 0], [3, 0, 2], [3, 2, 2]], "speed": 2 })),
        state("drop", "detach", json!({ "node": "$ball" })),
        { "name": "done" },
    ]);
    let mut scene = stocked();
    scene.add_state_tree("fetch", json!({ "requires": { "ball": "node", "hand": "node" }, "states": states })).unwrap();
    let [near, far] = [4.5, 9.0].map(|x| {
        let (robot, ball) = (scene.add(Node::default()).unwrap(), scene.add(Node::default().at(DVec3::X * x)).unwrap());
        let hand = [0.0, 1.0, 1.0]
            .into_iter()
            .fold(robot, |parent, y| scene.add_child(parent, "", Node::default().at(DVec3::Y * y)).unwrap());
        scene
            .change(robot, |node| {
                node.behavior = Some(Behavior::new("fetch").with("ball", ball).with("hand", hand).into())
            })
            .unwrap();
        (robot, ball)
    });
    let mut history: Vec<(String, u32)> = Vec::new();
    for tick in 1..=50 {
        scene.tick(0.1).unwrap();
        let state = scene.active_states(near.0)[0].to_owned();
        history.extend(history.last().is_none_or(|last| last.0 != state).then_some((state, tick)));
    }
    assert_eq!(history.iter().map(|(_, tick)| *tick).collect::<Vec<_>>(), [1, 3, 8, 18, 22, 23, 43, 44], "{history:?}");
    assert_near(place_of(&scene, near.1), point(4.5, 2.0, 2.0));
    assert_near(scene.world_transform(near.0).unwrap().rotation * DVec3::NEG_Z, DVec3::X);
    assert_eq!((scene.parent(near.1), scene.behavior_status(far.0)), (None, Some(Status::Failed)));
}

#[test]
fn tasks_fail_on_static_and_removed_nodes() {
    let tasks = json!([{ "type": "move", "inputs": { "to": "$goal" } }]);
    let tree = json!({ "defaults": { "goal": { "node": null } }, "tasks": tasks, "transitions": [{ "on": "failure", "to": "@failure" }] });
    for is_static in [false, true] {
        let mut stage = Stage::new(tree.clone()).unwrap();
        let goal = stage.scene.add(Node::default().at(DVec3::X)).unwrap();
        stage.set("goal", goal);
        stage.tick();
        if is_static {
            stage.scene.change(stage.entity, |node| node.mobility = Mobility::Static)
        } else {
            stage.scene.remove(goal)
        }
        .unwrap();
        stage.tick();
        assert_eq!(
            (place_of(&stage.scene, stage.entity).x, stage.scene.behavior_status(stage.entity)),
            (0.25, Some(Status::Failed))
        );
    }
}
