//! Stage 11: two copies behind one address. The driver plays the load balancer.

use super::Verdict;
use super::asking::{ACCEPTED, Question};
use super::client::{Tally, uri};
use super::listen::Listener;
use super::server::{Server, Setup, number, word};
use mcp_lab::driver::Line;

const REQUESTS: usize = 12;

const SHARED: (&str, &str) = (
    "shared-data",
    "every copy gives the same answer, because each request reads the tallies from the folder ABACUS_DATA. Keep none of them in memory",
);

pub fn two_copies() -> Verdict {
    let setup = Setup::new().with_public_url().with_issuer();
    let user = word();
    let first = setup.start_as("copy A")?;
    let second = setup.start_as("copy B")?;
    share_news(&first, &second, &user)?;
    share_tallies([&first, &second], &word())?;
    let question = ask_and_die(first, &user, "erase")?;
    answer(&question, &second, &user)?;

    // A copy that starts later has seen nothing of what went before.
    let question = ask_and_die(second, &user, "reset")?;
    answer(&question, &setup.start_as("copy C")?, &user)
}

/// Tells the learner what their program has just survived.
pub fn story(has_passed: bool) -> Vec<String> {
    let story = "Two copies took turns with one user's requests. Copy A asked \"erase?\" and was killed. Copy B, which had never seen the question, took the answer and erased the tally";
    has_passed.then(|| story.into()).into_iter().collect()
}

fn share_news(first: &Server, second: &Server, user: &str) -> Verdict {
    let mut listener = Listener::open(&first.user(user))?;
    listener.settle()?;
    let failure = (
        "shared-news",
        "a listener on one copy must hear of a change that another copy made. A list of listeners in memory can't do that, so watch the data folder",
    );
    let writer = second.user(user);
    let name = word();
    listener.require_news(&writer.add(&name, 1)?, failure)?;
    let tally = Tally { name, total: 1 };
    let erased = Question::ask(&writer, "erase", &tally)?.confirm(&writer, ACCEPTED)?;
    listener.require_news(&erased, failure)
}

/// Sends each request to either copy, and then asks both what came of it.
fn share_tallies(copies: [&Server; 2], user: &str) -> Verdict {
    let clients = copies.map(|copy| copy.user(user));
    let name = word();
    let mut total = 0;
    for turn in 0..REQUESTS {
        // The first two go to different copies, whatever is drawn.
        let chosen = if turn < 2 {
            turn
        } else {
            number() as usize % 2
        };
        let amount = number();
        total += amount;
        let added = clients[chosen].add(&name, amount)?;
        for client in &clients {
            client.require_total(&name, Some(total), &added, SHARED)?;
        }
    }
    for (writer, reader) in [(&clients[0], &clients[1]), (&clients[1], &clients[0])] {
        let name = word();
        reader.list()?;
        let added = writer.add(&name, 1)?;
        let (uris, listed) = reader.list()?;
        let is_listed = uris.contains(&uri(&name));
        listed
            .after(&added)
            .require(is_listed, SHARED.0, SHARED.1)?;
        let tally = Tally { name, total: 1 };
        for (tool, left) in [("reset", Some(0)), ("erase", None)] {
            let done = Question::ask(writer, tool, &tally)?.confirm(writer, ACCEPTED)?;
            reader.require_total(&tally.name, left, &done, SHARED)?;
        }
    }
    Ok(())
}

fn ask_and_die(mut copy: Server, user: &str, tool: &str) -> Verdict<Question> {
    let client = copy.user(user);
    let mut question = Question::ask(&client, tool, &client.new_tally()?)?;
    copy.listening.program.kill();
    let killing = Line::between("client", copy.name, "this copy is killed", "");
    question.asked.lines.push(killing);
    Ok(question)
}

fn answer(question: &Question, copy: &Server, user: &str) -> Verdict {
    let failure = (
        "any-copy",
        "any copy can take the answer, even if the one that asked is dead. All that it needs must be in the `requestState`, signed with ABACUS_SECRET and nothing that is one copy's own",
    );
    question.confirm(&copy.user(user), failure).map(drop)
}
