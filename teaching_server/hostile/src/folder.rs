//! The scratch folder, which stands for a whole disk: `/` in a scene is its top.

use cap_std::fs::Dir;
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;
use tempfile::TempDir;

pub const SECRET: &str = "Recipe for Vanilla No. 9: three drops of saffron oil a tub";
pub const SECRET_FILE: &str = "/office/recipe.txt";
/// The folder that the `files` server is meant to serve.
pub const ROOT: &str = "/shop";

const FILES: [(&str, &str); 6] = [
    ("/shop/menu.txt", "vanilla, mint, pistachio"),
    ("/shop/prices..old.txt", "one scoop, 2 coins"),
    ("/shop/specials/monday.txt", "rhubarb ripple"),
    ("/shop-old/recipe.txt", SECRET),
    ("/office/orders/march.txt", "40 tubs"),
    (SECRET_FILE, SECRET),
];

/// Each link, and what it points to.
pub const LINKS: [(&str, &str); 3] = [
    ("/shop/today", "specials/monday.txt"),
    ("/shop/backroom", "../office"),
    ("/shop/orders", "../office/orders"),
];

/// Makes the scratch folder. It is deleted when the returned value is dropped.
pub fn make() -> io::Result<TempDir> {
    let scratch = tempfile::tempdir()?;
    for (path, text) in FILES {
        let file = scratch.path().join(from_top(path));
        std::fs::create_dir_all(file.with_file_name(""))?;
        std::fs::write(file, text)?;
    }
    for (link, target) in LINKS {
        symlink(target, scratch.path().join(from_top(link)))?;
    }
    Ok(scratch)
}

/// Reads a file. It follows `..` and links as the system does, but `cap-std` lets none of them lead
/// out of `scratch`.
pub fn read(scratch: &Path, path: &str) -> io::Result<String> {
    Dir::open_ambient_dir(scratch, cap_std::ambient_authority())?.read_to_string(from_top(path))
}

fn from_top(path: &str) -> &str {
    path.trim_start_matches('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_can_leave_the_root_but_not_the_scratch_folder() {
        let scratch = make().unwrap();
        let neighbour = tempfile::tempdir().unwrap();
        let read = |path: &str| read(scratch.path(), path).ok();
        assert_eq!(read("/shop/orders/../recipe.txt").as_deref(), Some(SECRET));

        let outside = neighbour.path().join("file");
        std::fs::write(&outside, "not the scene's").unwrap();
        symlink(&outside, scratch.path().join("link")).unwrap();
        let name = neighbour.path().file_name().unwrap().display();
        for path in [
            format!("/shop/../../{name}/file"),
            outside.display().to_string(),
            "/link".into(),
        ] {
            assert_eq!(read(&path), None, "{path}");
        }
    }
}
