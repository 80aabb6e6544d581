//! The messages that show a program's failure reach the student's feedback.

use crate::support::*;

#[test]
#[ignore = "slow"]
fn feedback_draws_each_party_and_keeps_the_programs_text_as_text() {
    let folder = Folder::sandboxed();
    let refuses = "input()\nprint('{\"error\": \"<b>no</b>\"}')\n";
    folder.put("in/ada/sign_in.py", refuses);
    folder.grade("sign-in", "in");
    let page = folder.feedback("ada");
    assert_has(&page, "From user to client");
    assert_has(&page, "client to user: {&quot;error&quot;");
    assert_has(&page, "&lt;b&gt;no");
    assert!(!page.contains("<b>no"));
}
