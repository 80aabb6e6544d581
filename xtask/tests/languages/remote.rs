//! Right answers to Remote in other styles pass, and the requests on its page work by hand.

use super::Desk;
use grader::solution::SolutionSource;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Puts a worked answer in the learner's folder, after some edits to its files. Returns that folder.
fn write_answer(desk: &Desk, language: &str, edits: &[(&str, &str)]) -> PathBuf {
    desk.check(&format!("language remote {language}"));
    let (ending, comment) = match language {
        "python" => ("py", "#"),
        _ => ("ts", "//"),
    };
    let names = ["abacus", "web"].map(|stem| format!("{stem}.{ending}"));
    let mut texts = names.each_ref().map(|name| {
        let source = fs::read_to_string(xtask::root().join("solutions/remote").join(name));
        let source = SolutionSource::parse_with(&source.unwrap(), comment);
        source.unwrap().worked
    });
    for (old, new) in edits {
        let text = texts.iter_mut().find(|text| text.contains(old)).expect(old);
        *text = text.replace(old, new);
    }
    let folder = desk.0.path().join("practical-work/remote");
    for (name, text) in names.iter().zip(texts) {
        fs::write(folder.join(name), text).unwrap();
    }
    folder
}

fn assert_passes(language: &str, edits: &[(&str, &str)]) {
    let desk = Desk::new();
    write_answer(&desk, language, edits);
    let printed = desk.check("remote --seed 3");
    assert!(printed.contains("11/11 passed"), "{printed}");
}

#[test]
#[ignore = "slow"]
fn a_server_that_streams_every_result_and_encrypts_its_state_passes() {
    let edits = [
        (
            "exchange.reply(200, rpc.reply(call.request.id, await answer(call)));",
            "const result = await answer(call); startStream(exchange); sendEvent(exchange, rpc.reply(call.request.id, result));",
        ),
        // An event may have a comment, a name, an id, several lines of data, and CRLF.
        (
            "`data: ${JSON.stringify(message)}\\n\\n`",
            r"`: hello\r\nevent: message\r\nid: 1\r\ndata:${JSON.stringify(message, null, 1).replaceAll('\n', '\r\ndata:')}\r\n\r\n`",
        ),
        (
            r#""Content-Type": "text/event-stream""#,
            r#""content-type": "Text/Event-Stream; charset=utf-8""#,
        ),
        (
            "error.code === -32601 ? 404 : 400",
            "error.code === -32601 ? 404 : error.message.startsWith('no such') ? 200 : 400",
        ),
        (
            "return exchange.reply(403);",
            "return exchange.reply(exchange.header('Origin') ? 403 : 421, { error: 'no' });",
        ),
        (
            "`Bearer resource_metadata=",
            "`Basic realm=\"a, b\", bearer realm=abacus , Resource_Metadata=",
        ),
        (
            "rpc.text(\"The user chose to keep it.\")",
            "{ ...rpc.text('Kept.'), isError: true }",
        ),
        (
            "import { createHmac,",
            "import { createCipheriv, createDecipheriv, createHash, randomBytes, createHmac,",
        ),
        ("requestState: stateFor(", "requestState: seal("),
        ("requireState(call, typeof", "unseal(call, typeof"),
        (
            "function missingCapability(",
            r#"const KEY = createHash("sha256").update(settings.SECRET).digest();
            const about = (call: Call) => Buffer.from(JSON.stringify([call.user, call.params.name, call.args]));
            function seal(call: Call, expiry: string): string {
              const nonce = randomBytes(12);
              const cipher = createCipheriv("aes-256-gcm", KEY, nonce).setAAD(about(call));
              return Buffer.concat([nonce, cipher.update(expiry), cipher.final(), cipher.getAuthTag()]).toString("base64");
            }
            function unseal(call: Call, state: string): void {
              try {
                const bytes = Buffer.from(state, "base64");
                const cipher = createDecipheriv("aes-256-gcm", KEY, bytes.subarray(0, 12)).setAAD(about(call));
                const expiry = cipher.setAuthTag(bytes.subarray(-16)).update(bytes.subarray(12, -16));
                cipher.final();
                if (Date.now() < Number(expiry.toString())) return;
              } catch {}
              throw new RpcError(-32000, "bad state");
            }
            function missingCapability("#,
        ),
    ];
    assert_passes("typescript", &edits);
}

#[test]
#[ignore = "slow"]
fn a_server_that_asks_again_and_nests_its_state_in_base64_passes() {
    let edits = [
        ("\"sure\"", "\"é \" + call.params[\"name\"]"),
        ("leeway=60", "leeway=0"),
        ("time.sleep(0.05)", "time.sleep(0.4)"),
        ("HTTP/1.1 {status} ", "HTTP/1.0 {status} Fine"),
        // This rounds up, and so honours a state for up to a second too long.
        (
            "str(int(time.time()) + settings.STATE_SECONDS)",
            "str(int(time.time()) + 1 + settings.STATE_SECONDS)",
        ),
        (
            "\"requestState\": state_for(call, expiry)",
            "\"requestState\": base64.b64encode(json.dumps(state_for(call, expiry)).encode()).decode()",
        ),
        (
            "    require_state(call, call.params[\"requestState\"])\n",
            "    try:\n        require_state(call, json.loads(base64.b64decode(call.params['requestState'])))\n    except (RpcError, ValueError, TypeError):\n        return question(call)\n",
        ),
        // A listener that wants nothing is told so, and its stream ends.
        (
            "    last_comment = time.monotonic()\n    while is_open:",
            "    last_comment = time.monotonic()\n    while is_open and is_wanted:",
        ),
    ];
    assert_passes("python", &edits);
}

/// The worked answer in TypeScript, started as a learner would start it. Dropping this kills it.
struct ByHand {
    server: Child,
    folder: PathBuf,
    port: u16,
}

impl ByHand {
    fn start(folder: &Path, secret: &str) -> ByHand {
        let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = free.local_addr().unwrap().port();
        drop(free);
        let mut node = Command::new(testkit::node_22().unwrap());
        node.arg("abacus.ts").current_dir(folder);
        node.env("PORT", port.to_string())
            .env("ABACUS_SECRET", secret);
        let mut server = node.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.as_mut().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().starts_with("Listening"));
        let folder = folder.into();
        ByHand {
            server,
            folder,
            port,
        }
    }

    /// Sends the request in one of the starter's files, after `edit`, and returns the response.
    fn curl(&self, name: &str, edit: impl Fn(String) -> String) -> String {
        let text = edit(fs::read_to_string(self.folder.join(name)).unwrap());
        let file = self.folder.join("edited.curl");
        fs::write(&file, text.replace(":8000/", &format!(":{}/", self.port))).unwrap();
        let mut curl = Command::new(testkit::system_program(&["curl"], "curl").unwrap());
        let output = curl.args(["--noproxy", "*", "-K"]).arg(file).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }
}

impl Drop for ByHand {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

#[test]
#[ignore = "needs Node and curl"]
fn a_question_outlives_its_process_by_hand_as_the_page_says() {
    let desk = Desk::new();
    let folder = write_answer(&desk, "typescript", &[]);
    let first = ByHand::start(&folder, "one secret");
    let counted = first.curl("count.curl", |text| text.replace("\"to\":30", "\"to\":2"));
    assert_eq!(counted.matches("data: ").count(), 3, "{counted}");
    let asked = first.curl("erase.curl", |text| text);
    let rest = asked.split_once("\"requestState\":\"").expect(&asked).1;
    let state = rest.split_once('"').unwrap().0;
    drop(first);

    let answer = |text: String| {
        let text = text
            .replace("\ndata =", "\n#")
            .replace("# data =", "data =");
        text.replace("STATE", state)
    };
    let refused = ByHand::start(&folder, "another secret").curl("erase.curl", answer);
    assert!(refused.contains("-32602"), "{refused}");
    let erased = ByHand::start(&folder, "one secret").curl("erase.curl", answer);
    assert!(erased.contains("Done."), "{erased}");
}
