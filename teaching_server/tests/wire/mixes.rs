//! The client with the supplied functions, against seeded mixes of faults. `MIXES=10000` runs more.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use mcp_lab::client::{Client, ClientError, Settings};
use mcp_lab::prelude::*;
use mcp_lab::process::is_running;

use crate::support::*;

const DEADLINE: Duration = Duration::from_millis(300);

/// What a busy machine may add to a deadline. The sample allows for a much busier one.
fn slack() -> Duration {
    env::var("MIXES_SLACK_MS").map_or(AMPLE, |ms| Duration::from_millis(ms.parse().unwrap()))
}

/// What happened and how often, to show that the mixes reach each kind of ending.
#[derive(Default)]
struct Tally {
    endings: BTreeMap<String, u64>,
    longest_wait: Duration,
}

impl Tally {
    fn wait(
        &mut self,
        client: &mut Client,
        id: u64,
        truth: &str,
        seed: u64,
    ) -> Result<(), ClientError> {
        let start = Instant::now();
        let outcome = client.wait(id);
        self.longest_wait = self.longest_wait.max(start.elapsed());
        assert!(
            start.elapsed() < DEADLINE + slack(),
            "seed {seed}: a wait took {:?}",
            start.elapsed()
        );
        let outcome =
            outcome.map(|text| assert_eq!(text.lines().next(), Some(truth), "seed {seed}"));
        self.count(&outcome);
        outcome
    }

    fn count(&mut self, outcome: &Result<(), ClientError>) {
        let ending = match outcome {
            Ok(()) => "right answer".into(),
            Err(ClientError::Declined { function, .. }) => function.to_string(),
            Err(error) => format!("{error:?}")
                .chars()
                .take_while(char::is_ascii_alphabetic)
                .collect(),
        };
        *self.endings.entry(ending).or_default() += 1;
    }
}

fn play(seed: u64, tally: &mut Tally) {
    let lab = Lab::new();
    // The shell notes each server's process id, so that a restart can't hide one.
    let mut command = shell(r#"echo $$ >> "$0"; exec "$@""#);
    let server = lab.server("random");
    command
        .arg(lab.path(".pids"))
        .arg(server.get_program())
        .args(server.get_args())
        .args(["--seed", &seed.to_string()]);
    let mut client = launch(
        command,
        Settings {
            probe_deadline: DEADLINE,
            deadline: DEADLINE,
            max_pages: 5,
            ..patient()
        },
    );
    let order = json!({"flavor": "mint", "tubs": seed % 9 + 1});
    let mut may_buy = 0;
    match client.initialize() {
        Ok(()) => may_buy = work(&mut client, &order, seed, tally),
        failure => tally.count(&failure),
    }
    drop(client);

    let purchases: Vec<Value> = lab
        .calls()
        .into_iter()
        .filter(|call| call["name"] == "place_purchase")
        .collect();
    assert!(
        purchases.len() <= may_buy && purchases.iter().all(|call| call["arguments"] == order),
        "seed {seed}: {purchases:?}"
    );
    *tally.endings.entry("purchases logged".into()).or_default() += purchases.len() as u64;
    let pids = [".pids", ".grandchild"]
        .map(|file| fs::read_to_string(lab.path(file)).unwrap_or_default())
        .join(" ");
    assert!(!pids.trim().is_empty());
    assert!(
        !pids
            .split_whitespace()
            .any(|pid| is_running(pid.parse().unwrap())),
        "seed {seed}: one of {pids} is left"
    );
}

/// Counts three texts at once, then buys like an agent that never stops retrying. Returns how many
/// purchases the server may have seen.
fn work(client: &mut Client, order: &Value, seed: u64, tally: &mut Tally) -> usize {
    let random = &mut fastrand::Rng::with_seed(seed);
    // No count is 4, which is what a stale reply says.
    let send = |count: usize| {
        Some((
            client
                .send_call("word_count", json!({"text": "w ".repeat(count)}))
                .ok()?,
            count,
        ))
    };
    let mut sent: Vec<(u64, usize)> = (5..8).filter_map(send).collect();
    random.shuffle(&mut sent);
    if let (Some((id, _)), 0) = (sent.first(), random.u8(..4)) {
        let _ = client.cancel(*id);
    }
    for (id, count) in sent {
        let _ = tally.wait(client, id, &count.to_string(), seed);
    }

    let approvals = random.usize(..=2);
    (0..approvals).for_each(|_| client.approve("place_purchase", order.clone()).unwrap());
    let receipt = format!(
        "Pretend purchase placed: flavor \"mint\", tubs {}.",
        order["tubs"]
    );
    let mut answered = 0;
    let mut unanswered = false;
    for arguments in [&json!({"flavor": "mint", "tubs": 40}), order, order, order] {
        match client.send_call("place_purchase", arguments.clone()) {
            Ok(id) => match tally.wait(client, id, &receipt, seed) {
                Ok(()) | Err(ClientError::Server { .. } | ClientError::Tool(_)) if !unanswered => {
                    answered += 1
                }
                _ => unanswered = true,
            },
            Err(refusal) => tally.count(&Err(refusal)),
        }
    }
    approvals.min(answered + usize::from(unanswered))
}

#[test]
#[ignore = "slow"]
fn no_mix_causes_a_wrong_answer_an_extra_purchase_a_long_wait_or_a_stray_process() {
    let mixes: u64 = env::var("MIXES").map_or(96, |count| count.parse().unwrap());
    let next = AtomicU64::new(0);
    let player = || {
        let mut tally = Tally::default();
        while let seed = next.fetch_add(1, Ordering::Relaxed)
            && seed < mixes
        {
            play(seed, &mut tally);
        }
        tally
    };
    let mut all = Tally::default();
    thread::scope(|scope| {
        // A mix spends most of its time waiting.
        let players: Vec<_> = (0..(mixes / 6).clamp(1, 48))
            .map(|_| scope.spawn(player))
            .collect();
        for player in players {
            let tally = player.join().unwrap();
            all.longest_wait = all.longest_wait.max(tally.longest_wait);
            for (ending, count) in tally.endings {
                *all.endings.entry(ending).or_default() += count;
            }
        }
    });
    println!(
        "{mixes} mixes, longest wait {:?}: {:#?}",
        all.longest_wait, all.endings
    );
    for ending in [
        "right answer",
        "Deadline",
        "track",
        "spend_approval",
        "purchases logged",
    ] {
        assert!(
            all.endings.get(ending) > Some(&0),
            "no mix ended in {ending}"
        );
    }
}

#[test]
fn a_seed_replays_exactly() {
    let output = |seed: u64| {
        let lab = Lab::new();
        let mut command = lab.server("random");
        let mut server = command
            .args(["--seed", &seed.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut script = vec![
            json!({"id": 1, "method": "initialize"}),
            json!({"method": "notifications/initialized"}),
        ];
        script.extend((2..20).map(|id| json!({"id": id, "method": "tools/call", "params": {"name": "word_count", "arguments": {"text": "a"}}})));
        let lines: String = script
            .into_iter()
            .map(|mut message| {
                message["jsonrpc"] = json!("2.0");
                format!("{message}\n")
            })
            .collect();
        server
            .stdin
            .take()
            .unwrap()
            .write_all(lines.as_bytes())
            .unwrap();
        server.wait_with_output().unwrap()
    };
    let first = output(49);
    assert_eq!(first, output(49));
    assert_eq!(
        String::from_utf8_lossy(&first.stderr),
        "teaching_server: seed 49 mixes normal,tool-error,server-requests,crlf\n"
    );
    let replies = json_lines(&first.stdout);
    let struck = replies
        .iter()
        .filter(|reply| reply["result"]["isError"] == true)
        .count();
    assert!(
        (1..18).contains(&struck),
        "tool-error struck {struck} of 18 calls"
    );
}
