//! Dependencies in git repositories, which the tests make, and the lock file.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use dinoc::project::Project;
use rayon::prelude::*;

use crate::sandbox::{Ran, Sandbox, by_path, run};

/// `app` and the repositories that it needs, with a cache of their own. Since that has no compiled `std`, the tests
/// look at what `dinoc types` infers: `base::value()` has another type in each commit.
struct World(Sandbox);

impl World {
    /// `base` has the tags `v1` (an `int`) and `v2` (a `str`), and its branch `main` is at `v2`.
    fn new() -> Self {
        let world = Self(Sandbox::new());
        world.publish("base", "", "pub fn value() { 1 }", "v1");
        world.publish("base", "", "pub fn value() { \"2\" }", "v2");
        world
    }

    fn publish(&self, name: &str, dependencies: &str, source: &str, tag: &str) {
        self.0.package(name, dependencies, "lib", source);
        self.commit(name, tag);
    }

    fn commit(&self, name: &str, tag: &str) {
        for arguments in ["init --initial-branch=main", "add .", "commit -m change", &format!("tag -fam tag {tag}")] {
            self.git(name, arguments);
        }
    }

    fn git(&self, folder: &str, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.args(arguments.split(' ')).current_dir(self.0.path(folder)).envs(self.0.git_environment());
        run(git).succeeds().stdout.trim().to_owned()
    }

    /// `keys` follow `git = …`.
    fn dependency(&self, name: &str, keys: &str) -> String {
        format!("{name} = {{ git = \"file://{}\"{keys} }}\n", self.0.path(name).display())
    }

    fn app(&self, dependencies: &str) -> &Self {
        self.0.package("app", dependencies, "lib", "pub fn got() { base::value() }");
        self
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command.current_dir(self.0.path("app/src")).env("DINO_CACHE_DIR", self.0.path("cache"));
        command.envs(self.0.git_environment());
        command
    }

    fn dinoc(&self, arguments: &str) -> Ran {
        run(self.command(arguments))
    }

    #[track_caller]
    fn gets(&self, ty: &str) -> Ran {
        self.dinoc("types").prints(&format!("fn got() -> {ty}\n"))
    }

    fn lock(&self) -> String {
        String::from_utf8(self.0.read("app/dino.lock")).unwrap()
    }

    fn cached(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path("cache/git")).into_iter().flatten().map(Result::unwrap);
        entries.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name().into_string().unwrap()).collect()
    }
}

#[test]
fn a_tag_a_branch_or_a_rev_is_pinned_at_its_commit() {
    let world = World::new();
    let (first, second) = (world.git("base", "rev-parse v1^{commit}"), world.git("base", "rev-parse main"));
    world.git("base", "branch old/é v1");
    for (keys, commit) in [
        (", tag = \"v1\"", &first),
        (", branch = \"main\"", &second),
        (", branch = \"old/é\"", &first),
        ("", &second),
        (&format!(", rev = \"{}\"", first[..8].to_uppercase()), &first),
        (&format!(", rev = \"{second}\""), &second),
    ] {
        world.app(&world.dependency("base", keys)).dinoc("update").succeeds();
        assert!(world.lock().ends_with(&format!("commit = \"{commit}\"\n")), "{keys}");
        assert_eq!(world.lock().matches("[[package]]").count(), 1);
    }
    assert_eq!(world.cached().len(), 2);
}

#[test]
fn a_second_build_needs_neither_the_repository_nor_git() {
    let world = World::new();
    world.0.write("base/src/lib.dino", "not committed");
    world.app("base = { git = \"../base\", tag = \"v1\" }").gets("int").says("Fetching tag `v1` of `../base`");
    let saved = format!("# ours\r\n{}", world.lock().replace('\n', "\r\n"));
    world.0.write("app/dino.lock", &saved);
    world.0.remove("base");
    let mut command = world.command("types --locked");
    command.env("PATH", "");
    run(command).prints("fn got() -> int\n");
    assert_eq!(world.gets("int").stderr, "");
    assert_eq!(world.lock(), saved);
}

#[test]
fn a_pin_holds_until_it_is_updated() {
    let world = World::new();
    world.publish("other", "", "", "v1");
    world.app(&(world.dependency("base", ", branch = \"main\"") + &world.dependency("other", ", tag = \"v1\"")));
    world.gets("str");
    let other = world.git("other", "rev-parse HEAD");
    world.publish("base", "", "pub fn value() { true }", "v3");
    world.publish("other", "", "// moved", "v1");
    world.0.remove("cache");
    world.dinoc("types --locked").prints("fn got() -> str\n");
    world.dinoc("update bsae").fails_with("manifest").says("did you mean `base`?");
    world.dinoc("update base").succeeds().says("Updated base from");
    world.gets("bool");
    assert!(world.lock().contains(&other));
    world.dinoc("update").succeeds().says("Updated other from");
    world.dinoc("update").succeeds().says("nothing to update");

    world.git("base", "tag -d v3");
    world.git("base", "reset --hard v1");
    world.git("base", "reflog expire --expire=now --all");
    world.git("base", "gc --prune=now");
    world.0.remove("cache");
    world.dinoc("check").fails_with("manifest").says("no longer has the commit").says("dinoc update");
}

#[test]
fn locked_refuses_any_change_to_the_lock_file() {
    let world = World::new();
    world.app(&world.dependency("base", ", tag = \"v1\""));
    world.dinoc("build --locked").fails_with("manifest").says("does not pin tag `v1`");
    assert!(world.cached().is_empty() && !world.0.path("app/dino.lock").exists());
    world.dinoc("update").succeeds();
    let saved = world.lock();
    world.app(&world.dependency("base", ", tag = \"v2\"")).dinoc("test --locked").fails_with("manifest");
    world.app(&by_path(&["base"])).dinoc("check --locked").fails_with("manifest").says("out of date");
    assert_eq!(world.lock(), saved);
    world.gets("str");
    assert!(!world.lock().contains("base"));
}

#[test]
fn a_lock_file_that_cannot_be_read_is_named_and_kept() {
    let world = World::new();
    world.app(&world.dependency("base", "")).0.write("app/dino.lock", "version = 2\n");
    for command in ["check", "update"] {
        world.dinoc(command).fails_with("manifest").says("dino.lock` is of format 2").says("upgrade dinoc");
    }
    assert_eq!(world.lock(), "version = 2\n");
    world.0.write("app/dino.lock", "<<<<<<< HEAD\n");
    world.dinoc("check").fails_with("manifest").says("dino.lock` is malformed");
    world.dinoc("update").succeeds();
    assert!(world.lock().contains("version = 1\n"));
}

#[test]
fn conflicting_versions_name_both_requesters() {
    let world = World::new();
    world.publish("left", &world.dependency("base", ", tag = \"v1\""), "", "v1");
    world.0.package("right", &world.dependency("base", ", tag = \"v2\""), "lib", "");
    world.app(&(world.dependency("left", "") + &by_path(&["right"])));
    world
        .dinoc("check")
        .fails_with("manifest")
        .says("`left` requires tag `v1` of")
        .says("`right` requires tag `v2` of");
    assert!(!world.0.path("app/dino.lock").exists());
    // Two ways of naming one commit are no conflict.
    let rev = world.git("base", "rev-parse v1^{commit}");
    world.0.package("right", &format!("base = {{ git = \"../base\", rev = \"{rev}\" }}"), "lib", "");
    world.dinoc("update").succeeds();
}

#[test]
fn a_repository_may_hold_several_packages() {
    let world = World(Sandbox::diamond());
    fs::create_dir(world.0.path("mono")).unwrap();
    for name in ["base", "left", "right"] {
        fs::rename(world.0.path(name), world.0.path("mono").join(name)).unwrap();
    }
    world.commit("mono", "v1");
    let dinoc = |arguments| world.0.dinoc_with(arguments, |it| it.current_dir(world.0.path("app")));
    world.0.write("app/dino.toml", "[package]\nname = \"app\"\n");
    dinoc("add --git ../mono --tag v1").fails_with("manifest").says("has no `dino.toml`").says("`path`");
    dinoc("add --git ../mono --tag v1 --path left").succeeds();
    dinoc("add --git ../mono --tag v1 --path right").succeeds();
    dinoc("run --locked").prints("11 21\n");
}

#[test]
fn what_cannot_be_fetched_is_named_where_it_is_required() {
    let world = World::new();
    for (dependency, message) in [
        (world.dependency("base", ", tag = \"v10\""), "did you mean `v1`?"),
        (world.dependency("base", ", tag = \"main\""), "write `branch = \"main\"`"),
        (world.dependency("base", &format!(", rev = \"{}\"", "0".repeat(40))), "cannot find rev"),
        (world.dependency("gone", ""), "does not appear to be a git repository"),
        (world.dependency("base", ", tag = \"v1\", branch = \"main\""), "only one of"),
        (world.dependency("base", ", tag = \"--help\""), "cannot be a tag's name"),
        (world.dependency("base", ", path = \"../..\""), "is outside the repository"),
        ("base = { git = \"--version\" }".into(), "cannot be a repository's URL"),
        ("base = { path = \"../base\", tag = \"v1\" }".into(), "needs `git`"),
    ] {
        world.app(&dependency).dinoc("check").fails_with("manifest").says(message).says("dino.toml:6:");
        assert!(!world.0.path("app/dino.lock").exists());
    }
    let mut command = world.app(&world.dependency("base", "")).command("check");
    command.env("PATH", "");
    run(command).fails_with("io").says("cannot find the program `git`");
}

#[test]
fn a_dependency_reads_nothing_outside_its_repository() {
    let world = World::new();
    let absolute = format!("base = {{ path = \"{}\" }}", world.0.path("base").display());
    for dependency in [&*absolute, "base = { path = \"../../../../base\" }", "base = { git = \"../../../../base\" }"] {
        world.publish("left", dependency, "", "v1");
        world.app(&world.dependency("left", "")).dinoc("update").fails_with("manifest").says("outside the repository");
    }
    symlink(world.0.path("base/src/lib.dino"), world.0.path("left/src/outer.dino")).unwrap();
    symlink("lib.dino", world.0.path("left/src/inner.dino")).unwrap();
    world.publish("left", "", "", "v1");
    world.dinoc("update").succeeds();
    let sources = world.0.path("cache/git").join(world.git("left", "rev-parse HEAD")).join("tree/src");
    assert!(sources.join("inner.dino").exists() && !sources.join("outer.dino").exists());
}

#[test]
fn a_hook_of_the_users_repository_can_fetch() {
    let world = World::new();
    let mut command = world.app(&world.dependency("base", ", tag = \"v1\"")).command("update");
    command.env("GIT_DIR", world.0.path("base/.git")).env("GIT_INDEX_FILE", world.0.path("base/.git/index"));
    run(command).succeeds();
    assert_eq!(world.git("base", "status --porcelain"), "");
}

#[test]
fn fetches_may_run_at_once_be_killed_or_be_damaged_afterwards() {
    let world = World::new();
    let commit = world.git("base", "rev-parse HEAD");
    world.app(&world.dependency("base", ""));
    // This `git` kills the `dinoc` that has called it, once the files are written.
    let script = "#!/bin/sh\nPATH=${PATH#*:} git \"$@\" || exit\ncase $* in *read-tree*) kill -9 $PPID;; esac\n";
    world.0.write("bin/git", script);
    fs::set_permissions(world.0.path("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = world.command("update");
    command.env("PATH", format!("{}:{}", world.0.path("bin").display(), std::env::var("PATH").unwrap()));
    assert_eq!(run(command).status, None);
    assert!(matches!(&world.cached()[..], [left] if *left != commit) && !world.0.path("app/dino.lock").exists());

    let updates: Vec<_> = (0..6).map(|_| world.command("update --quiet").spawn().unwrap()).collect();
    assert!(updates.into_par_iter().all(|mut update| update.wait().unwrap().success()));
    assert_eq!(world.cached(), [&*commit]);

    world.0.write(&format!("cache/git/{commit}/tree/src/lib.dino"), "pub fn value() { 'x' }");
    world.gets("str").says("Fetching");
}

#[test]
fn a_tool_that_loads_a_project_fetches_and_writes_nothing() {
    let world = World::new();
    let report = Project::load(&world.app(&world.dependency("base", "")).0.path("app")).err().unwrap();
    assert!(report.diagnostics[0].message.ends_with("has not been fetched"));
    assert!(!world.0.path("app/dino.lock").exists());
}

#[test]
fn the_users_settings_do_not_change_a_checkout() {
    let (world, source) = (World::new(), "// $Id$\npub fn value() { 1 }\n");
    symlink("lib.dino", world.0.path("base/src/link.dino")).unwrap();
    world.0.write("base/.gitattributes", "*.dino text filter=shout\n");
    world.0.write("base/.gitmodules", "[submodule \"inner\"]\npath = inner\nurl = ../inner\n");
    world.publish("base/inner", "", "", "v1");
    world.publish("base", "", source, "v3");
    let settings = "[submodule]\nrecurse = true\nactive = .\n[core]\nsymlinks = false\neol = crlf\n\
        [filter \"shout\"]\nsmudge = tr a-z A-Z\n";
    let commit = world.git("base", "rev-parse HEAD");
    world.0.write("home/.gitconfig", settings);
    world.0.write("home/.config/git/attributes", "* ident\n");
    let mut command = world.app(&world.dependency("base", "")).command("update");
    command.env("HOME", world.0.path("home")).env("XDG_CONFIG_HOME", world.0.path("home/.config"));
    command.env("GIT_CONFIG_GLOBAL", world.0.path("home/.gitconfig"));
    command.env("GIT_CONFIG_PARAMETERS", "'core.autocrlf=true'");
    run(command).succeeds();
    assert!(world.0.path(&format!("cache/git/{commit}/tree/src/link.dino")).is_symlink());
    assert_eq!(world.0.read(&format!("cache/git/{commit}/tree/src/lib.dino")), source.as_bytes());
}

#[test]
fn a_name_is_never_read_as_a_revision_nor_a_rev_as_a_name() {
    let world = World::new();
    let first = world.git("base", "rev-parse v1^{commit}");
    world.git("base", "tag refs/heads/tagged");
    let described = format!("nope-g{}", &first[..8]);
    for (key, name) in [("branch", &*described), ("tag", &described), ("branch", "tagged")] {
        world.app(&world.dependency("base", &format!(", {key} = \"{name}\"")));
        world.dinoc("update").fails_with("manifest").says(&format!("cannot find {key} `{name}`"));
    }
    world.git("base", &format!("branch {} main", &first[..8]));
    world.app(&world.dependency("base", &format!(", rev = \"{}\"", &first[..8]))).gets("int");
}
