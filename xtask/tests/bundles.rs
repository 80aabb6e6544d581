//! What a student reads in a bundle is true of that bundle.

use grader::Kit;
use std::fs;
use std::process::Command;
use xtask::{dist, root, source_files};

#[test]
fn a_bundles_pages_link_only_to_what_it_holds() {
    for lessons in [&[][..], &["20".to_string(), "client".to_string()]] {
        let out = tempfile::tempdir().unwrap();
        let archives = dist::run(&Kit::at(root()).unwrap(), out.path(), lessons, false).unwrap();
        let mut tar = Command::new("tar");
        tar.arg("-xzf").arg(archives.last().unwrap());
        testkit::run(tar.arg("--strip-components=1").current_dir(&out)).unwrap();
        let mut links = 0;
        for page in source_files(out.path()).unwrap() {
            if page.extension().is_none_or(|extension| extension != "md") {
                continue;
            }
            let page = out.path().join(page);
            for rest in fs::read_to_string(&page).unwrap().split("](").skip(1) {
                let address = rest.split([')', '#']).next().unwrap();
                if !address.contains(':') && address.contains('.') {
                    assert!(page.with_file_name(address).exists(), "{page:?}: {address}");
                    links += 1;
                }
            }
        }
        assert!(links > 30, "{links}");
        let readme = fs::read_to_string(out.path().join("README.md")).unwrap();
        assert!(readme.contains("check update"));
        assert_eq!(readme.contains("cd mcp-lab"), lessons.is_empty());
    }
}
