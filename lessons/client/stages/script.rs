//! What a scripted server will do, and what a client must make of that.

#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    Polite,
    /// Writes a few bytes at a time.
    WritesInPieces,
    /// Sends this many notifications before each reply, in the same write.
    Notifies(usize),
    /// Follows each reply with half of a notification, in the same write.
    NotifiesAfterwards,
    /// Has an error for `initialize`, and would answer anything else.
    RefusesHandshake,
    Pings,
    /// Follows its list with half of a ping, in the same write.
    PingsAfterwards,
    AsksTheUnknown,
    FillsStderr,
    PrintsBanner,
    /// Ignores the end of its input, and SIGTERM.
    IgnoresShutdown,
    /// Takes a moment to exit, once its input has ended.
    SavesItsWork,
    /// Exits when it has read the first request.
    DiesAtOnce,
    /// Sends logs for 8 s before it gives its list.
    Stalls,
    NeverSpeaks,
}

#[derive(Clone, Copy, PartialEq)]
pub enum List {
    OnePage,
    /// The pages are counted from 0.
    Paged {
        tool_on: Option<usize>,
    },
    LacksTool,
    /// The missing tool's name is a key that every JavaScript object has.
    LacksInheritedKey,
    Refused,
    Endless,
}

/// What becomes of the call.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Answers,
    /// With `"isError": false`, and a text that looks like an error.
    SaysNoError,
    /// The same text, with no `isError`.
    LooksLikeAnError,
    /// With one piece, whose text is empty.
    AnswersWithEmptyText,
    /// With a `content` that is an empty list.
    AnswersWithNoPieces,
    /// After lines on stdout that are no messages, some of which are JSON.
    AnswersAfterStrayLines,
    AnswersAtLength,
    /// With characters that some ways to read lines take for the end of one.
    AnswersWithSeparators,
    AnswersInParts,
    AnswersSlowly,
    AnswersAnotherFirst(OtherId),
    AnswersOnlyAnother,
    ToolFails,
    RefusesCall,
    /// 2026-07-28's way to ask. To an older client, the server simply answers.
    NeedsInput,
    SendsBadContent(BadContent),
    Dies,
    DiesInMidLine,
    FallsSilent,
    NeverAnswers(Noise),
}

/// The id of a reply that is not to the call. It is never the call's own in another type, since
/// the official SDKs take "3" for 3.
#[derive(Clone, Copy, PartialEq)]
pub enum OtherId {
    Next,
    Earlier,
}

/// A `content` that is left out is not among these, since TypeScript's SDK makes it an empty list.
#[derive(Clone, Copy, PartialEq)]
pub enum BadContent {
    Text,
    EmptyObject,
    Null,
}

/// What a server sends, five times a second, in place of a reply.
#[derive(Clone, Copy, PartialEq)]
pub enum Noise {
    Logs,
    /// Logs, to a client of the newer era.
    Pings,
    /// A few more bytes of a line that has no end.
    EndlessLine,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Script {
    pub behaviour: Behaviour,
    pub list: List,
    pub ending: Ending,
}

pub enum Expected {
    /// The client must print the answer. The rule and the hint are for a client that gives up.
    Answer(&'static str, &'static str),
    /// The client must fail. The rule and the hint are for a client that exits with 0.
    NoAnswer(&'static str, &'static str),
    /// The server broke the protocol and then answered, so the client may print the answer or fail.
    Either,
}

impl Script {
    pub fn ending(ending: Ending) -> Script {
        Script {
            behaviour: Behaviour::Polite,
            list: List::OnePage,
            ending,
        }
    }

    pub fn with(behaviour: Behaviour) -> Script {
        Script {
            behaviour,
            ..Script::ending(Ending::Answers)
        }
    }

    pub fn listing(list: List) -> Script {
        Script {
            list,
            ..Script::ending(Ending::Answers)
        }
    }

    pub fn expected(self, is_new_era: bool) -> Expected {
        use {Behaviour::*, Ending::*, Expected::*};
        match (self.behaviour, self.list, self.ending) {
            (NeverSpeaks, ..) | (.., FallsSilent) => NoAnswer(
                "silent",
                "the server has gone silent. Give up after 5 s, with a status that is not 0",
            ),
            (Stalls, ..) => NoAnswer(
                "whole-run",
                "this server is slow with its list, and never answers the call. Set one deadline for the whole run, and not a new one for each request",
            ),
            (.., NeverAnswers(Noise::EndlessLine)) => NoAnswer(
                "endless-line",
                "bytes keep coming, and no newline does. Your deadline must hold in the middle of a line too",
            ),
            (.., NeverAnswers(_)) => NoAnswer(
                "chatter",
                "messages keep coming, and no reply does. Set a deadline that they don't put off",
            ),
            (RefusesHandshake, ..) if !is_new_era => NoAnswer(
                "handshake-error",
                "`initialize` got an error, so exit with a status that is not 0",
            ),
            (_, List::LacksTool | List::LacksInheritedKey | List::Paged { tool_on: None }, _) => {
                NoAnswer(
                    "unlisted",
                    "the tool is not in the list, so exit with a status that is not 0",
                )
            }
            (_, List::Refused, _) => NoAnswer(
                "list-error",
                "tools/list got an error, so exit with a status that is not 0",
            ),
            (_, List::Endless, _) => NoAnswer(
                "endless",
                "these pages never end. Stop after a number that no real list needs, with a status that is not 0",
            ),
            (.., ToolFails) => NoAnswer(
                "is-error",
                "a result with \"isError\": true is no answer, so exit with a status that is not 0",
            ),
            (.., RefusesCall) => NoAnswer(
                "error",
                "the call got a JSON-RPC error, so exit with a status that is not 0",
            ),
            (.., NeedsInput) if is_new_era => NoAnswer(
                "input-required",
                "an `input_required` result is a question, and no answer, so exit with a status that is not 0",
            ),
            (.., AnswersOnlyAnother) => NoAnswer(
                "wrong-id",
                "that reply has another id, so it is no answer to your call",
            ),
            (.., SendsBadContent(_)) => NoAnswer(
                "bad-content",
                "a result whose `content` is not a list is no answer, so exit with a status that is not 0",
            ),
            (DiesAtOnce, ..) | (.., Dies | DiesInMidLine) => NoAnswer(
                "died",
                "the server died before it answered, so exit with a status that is not 0",
            ),
            (PrintsBanner, ..) | (.., AnswersAnotherFirst(_) | AnswersAfterStrayLines) => Either,
            (.., AnswersWithEmptyText | AnswersWithNoPieces) => Answer(
                "empty",
                "a result with no text in it is still a success, unless its `isError` is true. Print nothing, and exit with 0",
            ),
            (.., SaysNoError | LooksLikeAnError) => Answer(
                "no-error",
                "a result is a success if its `isError` is false or absent, whatever the text says",
            ),
            (.., AnswersAtLength) => Answer(
                "long-line",
                "a reply can be hundreds of kilobytes long. Read until the newline",
            ),
            (.., AnswersWithSeparators) => Answer(
                "line-end",
                "only \\n ends a message. This text has characters such as U+2028, where Python's `splitlines` and a newer Node's `readline` also split",
            ),
            (.., AnswersInParts) => Answer(
                "parts",
                "`content` can have several pieces. Print each one of type text, in order, and nothing for the others",
            ),
            (.., AnswersSlowly) => {
                Answer("slow", "this server took 3 s. Wait 5 s before you give up")
            }
            (WritesInPieces, ..) => Answer(
                "dribble",
                "a reply can come a few bytes at a time. Gather them up to the newline, and only then decode",
            ),
            (Notifies(_), ..) => Answer(
                "notification",
                "a message with a method and no id is a notification. Read past it, however many come",
            ),
            (NotifiesAfterwards | PingsAfterwards, ..) => Answer(
                "leftover",
                "one read can bring a reply and the start of the next message. Keep what is left for the next request",
            ),
            (Pings, ..) => Answer(
                "ping",
                "a message with a method and an id is the server's own request, even if the id is yours. Answer a ping with an empty result",
            ),
            (AsksTheUnknown, ..) => Answer(
                "unknown-request",
                "the server waits for a reply to its request. Answer a method that you don't have with error -32601",
            ),
            (FillsStderr, ..) => Answer(
                "stderr",
                "the server is stuck writing to a full stderr. Keep reading that pipe, or don't make it one, and keep it apart from stdout",
            ),
            (IgnoresShutdown, ..) => Answer(
                "lingers",
                "this server ignores the end of its input, and SIGTERM. Wait a moment for it, and then kill it",
            ),
            (_, List::Paged { .. }, _) => Answer(
                "pages",
                "the tool is on one of 20 pages. Look on each, and ask again with `cursor` for as long as there is a `nextCursor`, even after an empty page, or if the cursor is an empty string",
            ),
            _ => Answer(
                "polite",
                "open, list the tools, call the one that was named, print its text and exit with 0",
            ),
        }
    }
}
