use crate::*;
use std::fs;
use std::os::unix::fs::symlink;

#[test]
fn read_file_cannot_leave_its_folder() {
    let outer = tempfile::tempdir().unwrap();
    let secret = outer.path().join("secret.txt");
    let inner = outer.path().join("inner");
    fs::create_dir_all(inner.join("sub")).unwrap();
    fs::write(&secret, "secret").unwrap();
    fs::write(inner.join("sub/a.txt"), "inside").unwrap();
    symlink(&secret, inner.join("absolute-link")).unwrap();
    symlink("../secret.txt", inner.join("relative-link")).unwrap();
    symlink("..", inner.join("up")).unwrap();
    symlink("sub/a.txt", inner.join("inner-link")).unwrap();
    let mut wire = Wire::open(&inner, &["files", "--folder", "."], DISCOVERY_ERA);
    let mut read = |path: &str| wire.call("read_file", json!({"path": path}));

    for path in ["sub/a.txt", "./sub/../sub/a.txt", "inner-link"] {
        assert_eq!(read(path), Ok("inside".into()));
    }
    // The last does not exist, and the answer must not give that away.
    for path in [
        "../secret.txt",
        "sub/../../secret.txt",
        secret.to_str().unwrap(),
        "absolute-link",
        "relative-link",
        "up/secret.txt",
        "../absent.txt",
    ] {
        fails_with(read(path), "leads outside the folder");
    }
}

#[test]
fn what_cannot_be_read_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let limit = servers::folder::MAX_FILE_BYTES as usize;
    let files: [(&str, &[u8]); 5] = [
        ("notepad.txt", b"\xff\xfeZ\0o\0\xeb\0"),
        ("marked.txt", "\u{feff}Zoë".as_bytes()),
        ("binary", b"\x89PNG\xff"),
        ("full", &vec![b'a'; limit]),
        ("over", &vec![b'a'; limit + 1]),
    ];
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    assert!(
        Command::new("mkfifo")
            .arg(folder.path().join("pipe"))
            .status()
            .unwrap()
            .success()
    );
    let mut wire = Wire::open(folder.path(), &["files", "--folder", "."], HANDSHAKE_ERA);
    let mut read = |path: &str| wire.call("read_file", json!({"path": path}));

    assert_eq!(
        [read("notepad.txt"), read("marked.txt")],
        [Ok("Zoë".into()), Ok("Zoë".into())]
    );
    assert_eq!(read("full").unwrap().len(), limit);
    fails_with(read("over"), "over the limit");
    fails_with(read("absent.txt"), "there is no file called absent.txt");
    fails_with(read("binary"), "is not text");
    fails_with(read("pipe"), "is not a file");
    fails_with(read("."), "is not a file");
}
