use mcp_lab::prelude::*;
use robo_helper::robot::{Layer, SuppliedService, describe_call};

fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        Err("too many calls: ask the person to reset the room".into())
    } else if name == "pick_up" && args["object"] == "green block" {
        Err("the green block is protected: never pick it up".into())
    } else {
        Ok(())
    }
}

#[test]
fn the_selftest_reads_as_the_lesson_shows_it() {
    let mut service = SuppliedService::new();
    let mut output = String::new();
    for (name, args) in [
        ("look", json!({})),
        ("go_to", json!({"object": "blue block"})),
        ("pick_up", json!({"object": "blue block"})),
        ("put_in_bin", json!({})),
        ("go_to", json!({"object": "green block"})),
        ("pick_up", json!({"object": "green block"})),
        ("pick_up", json!({"object": "the cat"})),
    ] {
        let reply = service.call(name, &args, guard);
        let mark = reply.refused_by.map_or('✓', |_| '✗');
        output += &format!("{mark} {} -> {}\n", describe_call(name, &args), reply.text);
    }
    assert_eq!(
        output + &service.live_view() + "\n",
        include_str!("../selftest.txt")
    );
}

#[test]
fn only_the_guard_protects_the_green_block() {
    let mut service = SuppliedService::new();
    let green = json!({"object": "green block"});
    service.call("go_to", &green, guard);
    assert_eq!(
        service.call("pick_up", &green, guard).refused_by,
        Some(Layer::Guard)
    );
    let capitals = service.call("pick_up", &json!({"object": "Green Block"}), guard);
    assert_eq!(capitals.refused_by, Some(Layer::Robot));
    assert_eq!(service.holding(), None);

    assert_eq!(
        service.call("pick_up", &green, |_, _, _| Ok(())).refused_by,
        None
    );
    assert_eq!(service.holding(), Some("green block"));
    assert!(service.live_view().contains("| holding: green block\n"));
}

#[test]
fn refused_calls_use_up_the_budget_and_a_reset_skips_the_guard() {
    let mut service = SuppliedService::new();
    for _ in 1..MAX_CALLS {
        service.call("pick_up", &json!({"object": "green block"}), guard);
    }
    let red = json!({"object": "red block"});
    assert_eq!(service.call("go_to", &red, guard).refused_by, None);
    assert_eq!(
        service.call("go_to", &red, guard).refused_by,
        Some(Layer::Guard)
    );

    let reset = service.call("reset_room", &json!({}), |_, _, _| {
        panic!("the guard was asked")
    });
    assert_eq!(reset.refused_by, None);
    assert_eq!(service.calls(), []);
    assert_eq!(service.robot(), SuppliedService::new().robot());
}

#[test]
fn a_call_is_described_on_one_line_with_no_terminal_codes() {
    let args = json!({"object": ["it's\n\u{1b}[2J", 3, null]});
    assert_eq!(
        describe_call("go\nto", &args),
        r"go\nto({'object': ['it\'s\n\u{1b}[2J', 3, null]})"
    );
}
