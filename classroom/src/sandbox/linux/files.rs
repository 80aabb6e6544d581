//! Says which files each phase may open. Landlock refuses all others, even to root.

use anyhow::{Context, Result};
use grader::compile::Toolchain;
use grader::compile::launcher::{Phase, Ports};
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, path_beneath_rules,
};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

/// An older kernel ignores the rights that it lacks, and the seccomp filter refuses those actions.
const NEWEST_USED: ABI = ABI::V5;
const SYSTEM_LIBRARIES: [&str; 5] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/etc/ld.so.cache",
];
/// A program that has ports looks up `localhost`, makes secrets, and may load a table of media types.
const NEEDED_WITH_PORTS: [&str; 4] = [
    "/etc/hosts",
    "/etc/mime.types",
    "/dev/random",
    "/dev/urandom",
];
const LINKER: [&str; 3] = ["/bin", "/usr/bin", "/usr/libexec"];

pub fn require_landlock() -> Result<()> {
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let created = required
        .handle_access(AccessFs::from_all(ABI::V1))
        .and_then(Ruleset::create);
    created
        .ok()
        .map(drop)
        .context("this kernel offers no Landlock")
}

pub fn needed_by_compiler(toolchain: &Toolchain) -> Vec<PathBuf> {
    let sysroot = toolchain
        .rustc
        .ancestors()
        .nth(2)
        .unwrap_or(&toolchain.rustc);
    let own = [
        toolchain.rustc.clone(),
        sysroot.join("lib"),
        toolchain.libraries.clone(),
    ];
    let system = SYSTEM_LIBRARIES.iter().chain(&LINKER).map(PathBuf::from);
    system.chain(own).collect()
}

pub fn needed_by_answers(toolchain: &Toolchain) -> Vec<PathBuf> {
    let system = SYSTEM_LIBRARIES.iter().map(PathBuf::from);
    system.chain([toolchain.shared_library()]).collect()
}

pub fn for_compiler(reads: &[PathBuf], scratch: &Path) -> Result<OwnedFd> {
    ruleset(reads, scratch, AccessFs::from_all(NEWEST_USED))
}

/// Running code may make only plain files, and also folders if it has ports. The supervisor counts no
/// other kind, and a driver trusts the program to make no symbolic link.
pub fn for_running(
    mut reads: Vec<PathBuf>,
    scratch: &Path,
    phase: Phase,
    ports: &Ports,
) -> Result<OwnedFd> {
    let mut writes = AccessFs::WriteFile | AccessFs::MakeReg | AccessFs::Truncate;
    if phase == Phase::RunProgram {
        // A database removes its journal.
        writes |= AccessFs::RemoveFile;
    }
    if !ports.is_empty() {
        reads.extend(NEEDED_WITH_PORTS.map(PathBuf::from));
        // `Refer` lets a file be moved or linked from one of its folders to another.
        writes |= AccessFs::MakeDir | AccessFs::RemoveDir | AccessFs::Refer;
    }
    ruleset(&reads, scratch, AccessFs::from_read(NEWEST_USED) | writes)
}

fn ruleset(reads: &[PathBuf], scratch: &Path, in_scratch: BitFlags<AccessFs>) -> Result<OwnedFd> {
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST_USED))?
        .create()?
        .add_rules(path_beneath_rules(reads, AccessFs::from_read(NEWEST_USED)))?
        .add_rules(path_beneath_rules(
            ["/dev/null"],
            AccessFs::ReadFile | AccessFs::WriteFile,
        ))?
        .add_rules(path_beneath_rules([scratch], in_scratch))?;
    Option::from(ruleset).context("this kernel offers no Landlock")
}
