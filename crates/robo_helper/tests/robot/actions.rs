use robo_helper::robot::Robot;
use serde_json::{Value, json};

fn run(robot: &mut Robot, tool: &str, object: &str) -> Result<String, String> {
    robot.run(tool, &json!({"object": object}))
}

fn refusal(robot: &mut Robot, tool: &str, args: Value) -> String {
    let before = robot.clone();
    let reason = robot.run(tool, &args).unwrap_err();
    assert_eq!(*robot, before, "a refusal changes nothing");
    reason
}

#[test]
fn it_meets_the_cat_once_and_then_plans_around_it() {
    let mut robot = Robot::new();
    run(&mut robot, "go_to", "blue block").unwrap();
    let drive = robot.last_drive();
    assert_eq!(drive[..4], [(1, 1), (2, 1), (3, 1), (2, 1)]);
    assert_eq!((drive.len(), drive.last()), (12, Some(&(6, 3))));
    for pair in drive.windows(2) {
        assert_eq!(
            pair[0].0.abs_diff(pair[1].0) + pair[0].1.abs_diff(pair[1].1),
            1
        );
        assert!(!robot.room().is_wall(pair[1]));
    }

    run(&mut robot, "go_to", "red block").unwrap();
    assert_eq!(robot.last_drive().len(), 9);
    assert_eq!(robot.obstacles_met(), [(4, 1)]);
    assert!(
        robot
            .run("look", &json!({}))
            .unwrap()
            .ends_with("so far: (4, 1).")
    );
}

#[test]
fn each_refusal_has_its_own_words() {
    let robot = &mut Robot::new();
    let red = json!({"object": "red block"});
    let blue = json!({"object": "blue block"});
    assert!(refusal(robot, "dance", json!({})).starts_with("Unknown tool 'dance'"));
    for args in [json!({}), json!({"object": 7}), json!(null), json!([])] {
        assert!(refusal(robot, "go_to", args).starts_with("go_to needs 'object'"));
    }
    assert!(refusal(robot, "put_in_bin", json!({})).starts_with("Not holding anything"));
    assert!(refusal(robot, "pick_up", red.clone()).starts_with("Not at the red block"));

    run(robot, "go_to", "red block").unwrap();
    run(robot, "pick_up", "red block").unwrap();
    run(robot, "go_to", "blue block").unwrap();
    assert!(refusal(robot, "pick_up", blue).starts_with("Already holding the red block"));

    robot.run("put_in_bin", &json!({})).unwrap();
    assert_eq!(robot.position(), robot.room().bin);
    for tool in ["go_to", "pick_up"] {
        assert_eq!(
            refusal(robot, tool, red.clone()),
            "The red block is already in the bin."
        );
    }
}
